"""Huge penalties beside ordinary payoffs."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import games
import marl
import solvers

seeds, penalties = st.integers(0, 10**6), st.sampled_from([1e6, 1e9, 1e12, 1e30, 1e300])


def with_forbidden(payoffs, penalty, rng):
    """One more row and column, at any place. Whoever plays that one pays the penalty."""
    row, column = rng.integers(np.add(payoffs.shape[1:], 1))
    wider = np.insert(np.insert(payoffs, row, rng.random(), axis=1), column, rng.random(), axis=2)
    wider[0, row], wider[1, :, column] = -penalty, -penalty
    return wider, column


def exact_gain(payoffs, own, other):
    payoffs, own, other = (np.vectorize(Fraction)(one) for one in (payoffs, own, other))
    earnings = payoffs @ (other / other.sum())
    return earnings.max() - earnings @ (own / own.sum())


@settings(max_examples=25)
@given(seeds, penalties, st.sampled_from([0, 1e3]))
def test_a_forbidden_action_changes_no_answer(seed, penalty, offset):
    rng = np.random.default_rng(seed)
    A, B = plain = rng.random((2, *rng.integers(2, 5, 2))) + offset
    wider, column = with_forbidden(plain, penalty, rng)
    zero_sum = np.delete(wider[0], column, axis=1)
    assert solvers.minimax(zero_sum).value == pytest.approx(solvers.minimax(A).value, abs=1e-8)
    assert -solvers.minimax(-zero_sum.T).value == pytest.approx(solvers.minimax(A).value, abs=1e-8)
    equilibria = [pytest.approx(one.values, abs=1e-7) for one in solvers.all_nash(A, B)]
    for label in (None, 0, len(A) + 1):
        assert solvers.nash(*wider, label=label).values in equilibria
    for solver in (solvers.best_nash, solvers.correlated):
        assert sum(solver(*wider).values) == pytest.approx(sum(solver(A, B).values), abs=1e-6)
    led = solvers.stackelberg(A, B).values[0]
    assert solvers.stackelberg(*wider).values[0] == pytest.approx(
        led, abs=1e-3 if penalty < 1e9 else 1e-6
    )


@given(seeds, penalties)
def test_scattered_penalties_leave_no_ordinary_gain(seed, penalty):
    rng = np.random.default_rng(seed)
    A, B = payoffs = rng.random((2, 4, 5))
    payoffs[:, 1:, 1:][rng.random((2, 3, 4)) < 0.3] = -penalty  # each keeps one safe action
    for first, second, (x, y) in [
        (A, -A, solvers.minimax(A).strategies),
        (A, B, solvers.nash(A, B, label=seed % 9).strategies),
    ]:
        assert max(exact_gain(first, x, y), exact_gain(second.T, y, x)) < 1e-7


def test_learners_solve_their_stages_beside_a_penalty():
    game = games.matrix_game([[3, -1], [-2, 1], [-1e12, -1e12]])
    for algorithm in (marl.minimax_q, marl.nash_q, marl.correlated_q):
        policy = marl.train(game, algorithm(exploration=1), steps=200).policies[0]
        assert np.asarray(policy)[0] == pytest.approx([3 / 7, 4 / 7, 0], abs=1e-8)
