import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import games
import solvers
from tests.oracles import best_values, policy_values


def is_pure_equilibrium(game, joint):
    deviations = (
        (*joint[:p], one, *joint[p + 1 :]) for p, own in enumerate(game.actions) for one in own
    )
    return max(map(game.payoff, deviations)) <= game.payoff(joint) + 1e-10


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.sampled_from([0, 0.5, 0.9]))
def test_the_pure_equilibria_among_states_are_the_optimal_policies(seed, discount):
    rng = np.random.default_rng(seed)
    moves = np.eye(3)[rng.integers(3, size=(3, 3, 2))].mean(axis=2)
    mdp = games.mdp(rng.integers(3, size=(3, 3)), moves, discount=discount, initial=[1, 0, 0])
    view = solvers.states_as_players(mdp, weights=rng.dirichlet([5, 5, 5]))
    optimum = best_values(mdp, [None], 0)
    for joint in itertools.product(*view.actions):
        values = policy_values(mdp, [{state: {action: 1} for state, action in enumerate(joint)}])
        assert is_pure_equilibrium(view, joint) == np.allclose(values, optimum)


def test_fictitious_play_among_states_solves_the_location_problem():
    mdp = games.dynamic_location()
    found = solvers.sampled_fictitious_play(solvers.states_as_players(mdp), iterations=15)
    policy = dict(zip(mdp.states, found.joint_action))
    assert solvers.evaluate(mdp, policy).start_values == pytest.approx(-1483.765751, abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_it_ends_in_an_equilibrium_however_short(seed):
    table = np.random.default_rng(seed).random((3, 4, 2, 5))
    game = solvers.IdenticalInterestGame([range(n) for n in table.shape], table.__getitem__)
    found = solvers.sampled_fictitious_play(game, iterations=1, seed=seed)
    assert is_pure_equilibrium(game, found.joint_action)
    assert found.payoff == table[found.joint_action]


@pytest.mark.parametrize("sample_size", [1, lambda iteration: iteration])
def test_the_frequencies_settle_on_one_meeting_place(sample_size):
    game = solvers.IdenticalInterestGame(["abc"] * 2, lambda joint: joint[0] == joint[1])
    found = solvers.sampled_fictitious_play(game, iterations=1000, sample_size=sample_size)
    first, second = found.frequencies
    assert sum(first.values()) == pytest.approx(1)
    assert all(abs(first.get(place, 0) - second.get(place, 0)) < 0.1 for place in "abc")


def test_bad_input_is_named():
    with pytest.raises(ValueError, match=r"the payoff of \('a',\) is nan"):
        solvers.sampled_fictitious_play(solvers.IdenticalInterestGame(["a"], lambda _: np.nan))
    with pytest.raises(ValueError, match="needs an MDP"):
        solvers.states_as_players(games.chicken())
    with pytest.raises(ValueError, match=r"weights must be positive, but state \(1, 2\) has 0"):
        solvers.states_as_players(games.dynamic_location(), weights={(1, 1): 1})
