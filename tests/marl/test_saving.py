from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import games
import marl
from marl.calls import typeable_algorithms
from marl.learners.memory import learned_arrays
from tests.archives import parts_of, rewrite
from tests.oracles import ragged_game

FIXTURES = Path(__file__).parents[1] / "fixtures" / "format-1"
GAMES = {"sfpl": games.inventory(3), "tit_for_tat": games.repeated_game()}


def started(name):
    """The matches of the fixtures, as they were when they were saved."""
    traced = {"trace_decay": 0.5} if name.endswith("sarsa") else {}
    game = GAMES.get(name) or games.random_game(3, (2, 3))
    return marl.train(game, getattr(marl, name)(**traced), steps=150, seed=7, episode_length=20)


def everything(match):
    return {name: found.array.tolist() for name, found in learned_arrays(match, "match")}


@pytest.mark.parametrize("name", typeable_algorithms())
def test_a_resumed_match_equals_an_unbroken_one(name, tmp_path):
    match = started(name)
    marl.save(match, tmp_path / "match.npz")
    resumed = marl.load(tmp_path / "match.npz").run(500)
    assert everything(resumed) == everything(match.run(500))
    assert (resumed.policies, resumed.steps) == (match.policies, 650)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("match-*.npz")), ids=lambda path: path.stem)
def test_a_match_of_format_1_opens_whole_and_goes_on(path):
    match, (_, stored) = marl.load(path), parts_of(path)
    kept = {name: array.tolist() for name, array in stored.items() if name.startswith("match.")}
    assert everything(match).items() >= kept.items()
    assert match.run(10).steps == 160


def test_the_other_kinds_of_format_1():
    game = games.load(FIXTURES / "game.npz")
    assert game.outcomes_of(0, [1]) == [(0.25, 1, (-7,)), (0.5, 0, (1,)), (0.25, 0, (1,))]
    assert dict(games.load(FIXTURES / "policy.npz")) == {0: {3: 1}, 1: {0: 1}, 2: {0: 1}, 3: {0: 1}}
    assert marl.Learner(game, marl.q_learning()).restore(
        FIXTURES / "learner.npz"
    ).values.tolist() == [0, 5, 0, 0]


def test_options_scripts_and_a_watch_for_stability_are_kept(tmp_path):
    game = ragged_game(0)
    learner = marl.q_learning(
        step_size=np.float64(0.01),
        initial_values=lambda seat: 3,
        exploration=marl.linear_decay(1, 0.1, steps=99),
    )
    players = [learner, marl.scripted(lambda state, player: game.legal_actions(state)[1][-1])]
    match = marl.train(game, players, steps=100, until_stable=500)
    marl.save(match, tmp_path / "match.npz")
    resumed = marl.load(tmp_path / "match.npz").run(10**6, until_stable=500)
    assert everything(resumed) == everything(match.run(10**6, until_stable=500))


class Counter(NamedTuple):
    turns: np.ndarray

    def act(self, state):
        return self.turns[0] % 2

    def observe(self, step):
        self.turns[0] += 1


class Forgetful:
    act, observe = Counter.act, Counter.observe

    def __init__(self, seat):
        self.turns = [0]


def test_a_users_agent_is_stored_as_arrays_and_never_as_code(tmp_path):
    def counter(seat):
        return Counter(np.zeros(1, int))

    marl.save(marl.train(games.chicken(), counter, steps=3), path := tmp_path / "match.npz")
    assert marl.load(path, counter).agents[1].turns == [3]
    with pytest.raises(ValueError, match="not built in; pass players again"):
        marl.load(path)
    with pytest.raises(ValueError, match=r"Forgetful, cannot be stored; give it a method learned"):
        marl.save(marl.Match(games.chicken(), Forgetful), path)


@pytest.mark.parametrize("name", ["minimax_sarsa", "optimistic_vi", "sfpl"])
def test_no_index_is_taken_on_trust(name, tmp_path):
    facts, arrays = parts_of(FIXTURES / f"match-{name}.npz")
    for key, array in arrays.items():
        if key.startswith("match.") and array.dtype.kind == "i":
            with pytest.raises(ValueError, match=f"{key} is out of range"):
                marl.load(rewrite(tmp_path / "m.npz", facts, arrays | {key: array * 0 - 2}))
    with pytest.raises(ValueError, match="is no number"):
        marl.load(
            rewrite(tmp_path / "m.npz", facts | {"algorithms": ["sfpl(backups=exit())"]}, arrays)
        )
