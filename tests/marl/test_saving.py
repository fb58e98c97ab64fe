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

FORMATS = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))
FORMAT_1 = FORMATS[0]
GAMES = {"sfpl": games.inventory(3), "tit_for_tat": games.repeated_game()}
# Arrays that are always written before they are read, and so need no saving.
WORKING_ROOM = {"scratch", "workspace", "other_strategy", "others_strategy", "payoffs", "earnings"}


def started(name):
    """The matches of the fixtures, as they were when they were saved."""
    traced = {"trace_decay": 0.5} if name.endswith("sarsa") else {}
    game = GAMES.get(name) or games.random_game(3, (2, 3))
    return marl.train(game, getattr(marl, name)(**traced), steps=150, seed=7, episode_length=20)


def shown(match):
    """What a user can see, which owes nothing to the list of arrays that saving goes by."""
    values = [None if own is None else own.tolist() for own in match.values]
    policies = [own.probabilities.tolist() for own in match.policies]
    return match.steps, match.episodes, match.state, match.total_rewards.tolist(), values, policies


def arrays_in(part, path=""):
    """Every array in an agent but its working room, whether or not `learned()` names it."""
    if isinstance(part, np.ndarray):
        yield path, part.tolist()
    elif isinstance(part, tuple):
        for name, inner in zip(getattr(part, "_fields", range(len(part))), part):
            if name not in WORKING_ROOM:
                yield from arrays_in(inner, f"{path}.{name}")


def future(match):
    """An array that was not restored makes play or learning differ, if only for a while."""
    return [shown(match.run(steps)) for steps in (0, 1, 4, 15, 80, 400)]


@pytest.mark.parametrize("name", typeable_algorithms())
def test_a_resumed_match_equals_an_unbroken_one(name, tmp_path):
    match = started(name)
    marl.save(match, tmp_path / "match.npz")
    resumed = marl.load(tmp_path / "match.npz")
    assert dict(arrays_in(resumed.agents)) == dict(arrays_in(match.agents))
    assert future(resumed) == future(match)
    assert match.steps == 650


@pytest.mark.parametrize(
    "path",
    [path for folder in FORMATS for path in sorted(folder.glob("match-*.npz"))],
    ids=lambda path: f"{path.parent.name}-{path.stem}",
)
def test_a_match_of_each_format_opens_whole_and_goes_on(path):
    match, (_, stored) = marl.load(path), parts_of(path)
    kept = {name: array.tolist() for name, array in stored.items() if name.startswith("match.")}
    loaded = {name: found.array.tolist() for name, found in learned_arrays(match, "match")}
    assert loaded.items() >= kept.items()
    assert match.run(10).steps == 160


def test_the_players_of_format_1_can_be_passed_again():
    path, step_size = FORMAT_1 / "match-wolf_phc.npz", marl.visit_decay(0.5, start=0.5, delay=20)
    for players in (marl.wolf_phc(), marl.wolf_phc(step_size=step_size)):
        assert shown(marl.load(path, players)) == shown(marl.load(path))
    with pytest.raises(ValueError, match="its players are"):
        marl.load(path, marl.wolf_phc(step_size=0.1))


def test_algorithms_are_stored_as_data(tmp_path):
    players = [
        marl.q_learning(exploration=marl.boltzmann(marl.exponential_decay(2, 0.1, steps=50))),
        marl.sarsa(exploration=marl.boltzmann(3), step_size=marl.visit_decay(0.7, end=0.01)),
    ]
    marl.save(marl.Match(games.chicken(), players), path := tmp_path / "match.npz")
    assert repr(marl.load(path).recipes) == repr(marl.load(path, players).recipes) == repr(players)
    facts, arrays = parts_of(path)
    stored = facts["algorithms"][1]["options"]["exploration"]
    assert stored == {"name": "boltzmann", "options": {"temperature": 3}}

    unsound = [
        {"name": "sarsa", "options": {"step": 1}},
        {"name": "exit", "options": {}},
        "sarsa()",
    ]
    changes = [{"algorithms": [one] * 2} for one in unsound]
    for change in [*changes, {"algorithms": 1}, {"watch": [1]}, {"episode_length": "x"}]:
        with pytest.raises(ValueError, match="it is corrupt"):
            marl.load(rewrite(path, facts | change, arrays))


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_the_other_kinds_of_each_format(folder):
    game = games.load(folder / "game.npz")
    assert game.outcomes_of(0, [1]) == [(0.25, 1, (-7,)), (0.5, 0, (1,)), (0.25, 0, (1,))]
    assert dict(games.load(folder / "policy.npz")) == {0: {3: 1}, 1: {0: 1}, 2: {0: 1}, 3: {0: 1}}
    learner = marl.Learner(game, marl.q_learning()).restore(folder / "learner.npz")
    assert learner.values.tolist() == [0, 5, 0, 0]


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
    assert shown(resumed) == shown(match.run(10**6, until_stable=500))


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
    facts, arrays = parts_of(FORMAT_1 / f"match-{name}.npz")
    for key, array in arrays.items():
        if key.startswith("match.") and array.dtype.kind == "i":
            with pytest.raises(ValueError, match=f"{key} is out of range"):
                marl.load(rewrite(tmp_path / "m.npz", facts, arrays | {key: array * 0 - 2}))
    with pytest.raises(ValueError, match="is no number"):
        marl.load(
            rewrite(tmp_path / "m.npz", facts | {"algorithms": ["sfpl(backups=exit())"]}, arrays)
        )
