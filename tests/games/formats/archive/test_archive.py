import datetime
import zipfile
from fractions import Fraction

import numpy as np
import pytest

import games
from games.formats.archive import contents
from tests.archives import parts_of, rewrite
from tests.oracles import ragged_game, random_policies


@pytest.fixture
def path(tmp_path):
    games.save(games.inventory(2), tmp_path / "game.npz")
    return tmp_path / "game.npz"


def test_all_of_a_game_comes_back(path):
    game = games.windy_gridworld()
    games.save(game, path)
    back = games.load(path)
    assert (back.name, back.board, back.disturbances, back.players) == (
        game.name,
        game.board,
        game.disturbances,
        game.players,
    )
    assert all(
        map(np.array_equal, (*back.outcomes, back.shared_laws), (*game.outcomes, game.shared_laws))
    )


def test_labels_keep_their_types(path):
    labels = (
        1,
        "1",
        1.5,
        (1, (None, True)),
        frozenset({2}),
        b"x",
        Fraction(1, 3),
        datetime.date(2027, 1, 2),
    )
    games.save(games.mdp(np.zeros((8, 1)), np.eye(8)[:, None], discount=0, states=labels), path)
    assert repr(games.load(path).states) == repr(labels)
    with pytest.raises(ValueError, match="cannot be stored without its class"):
        games.save(games.mdp([[0]], [[[1]]], discount=0, states=[object()]), path)
    assert games.load(path).states == labels


def test_a_policy_comes_back_and_fits_its_game(path):
    game = ragged_game(0)
    policy = game.policy(1, random_policies(game, 0)[1])
    games.save(policy, path)
    assert game.policy(1, games.load(path)) == policy


def test_damage_is_refused_by_cause(path):
    whole, (facts, arrays) = path.read_bytes(), parts_of(path)
    for content, message in [
        (whole[:-30], "truncated"),
        (b"", "truncated"),
        (b"state,a_1", "no markov-games archive"),
        (whole[:70] + b"!!" + whole[72:], "corrupt"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ValueError, match=message):
            games.load(path)
    for changed_facts, changed_arrays, message in [
        ({"version": 3}, {}, "format version 3.*upgrade"),
        ({"states": 10**15}, {}, "corrupt.*legal_counts"),
        ({}, {"next_state": arrays["next_state"] + 1}, "a next state is out of range"),
        ({}, {"legal_actions": arrays["legal_actions"][::-1]}, "out of order"),
        ({}, {"outcome_counts": arrays["outcome_counts"] * 10**8}, "corrupt.*probability"),
        ({}, {"rewards": arrays["rewards"].astype(object)}, "corrupt.*rewards is object"),
    ]:
        with pytest.raises(ValueError, match=message):
            games.load(rewrite(path, facts | changed_facts, arrays | changed_arrays))
    with pytest.raises(ValueError, match="max_bytes=999"):
        games.load(path, max_bytes=999)


def test_a_header_cannot_claim_more_than_its_array_holds(path):
    facts, arrays = parts_of(path)
    del arrays["legal_counts"]
    rewrite(path, facts | {"states": 10**15}, arrays)
    header = {"descr": "<i8", "fortran_order": False, "shape": (1, 10**15)}
    with zipfile.ZipFile(path, "a") as parts, parts.open("legal_counts.npy", "w") as part:
        np.lib.format.write_array_header_1_0(part, header)
    with pytest.raises(ValueError, match="legal_counts has the wrong size"):
        games.load(path)


def test_a_fault_of_ours_is_not_blamed_on_the_file(path, monkeypatch):
    monkeypatch.setattr(contents, "ragged_layout", None)
    with pytest.raises(TypeError):
        games.load(path)


def test_no_changed_byte_gives_another_game_or_another_kind_of_error(path):
    whole, frame = path.read_bytes(), games.to_frame(games.load(path))
    for place in range(0, len(whole), 3):
        path.write_bytes(
            whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]
        )
        try:
            game = games.load(path)
        except ValueError:
            continue
        assert games.to_frame(game).equals(frame)


def test_no_changed_fact_gives_another_kind_of_error(path):
    facts, arrays = parts_of(path)
    for name in facts.keys() - {"name"}:
        for value in (-1, "x", [[]], {"x": 1}, [1, 2, 3, 4, 5]):
            try:
                game = games.load(rewrite(path, facts | {name: value}, arrays))
            except ValueError:
                continue
            assert game.n_states == 3


def test_a_failed_write_leaves_the_old_file(path, monkeypatch):
    def no_room(*_, **__):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(np.lib.format, "write_array", no_room)
    with pytest.raises(OSError, match=r"No space left.*game.npz"):
        games.save(games.chicken(), path)
    assert [one.read_bytes() for one in path.parent.iterdir()] == [before]
