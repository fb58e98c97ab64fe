"""`python -m tests.solvers.core.test_exact 10000` checks that many games instead of a share."""

import math
import sys
from collections import Counter
from fractions import Fraction
from functools import partial

import numpy as np
import pytest

import solvers
from tests.solvers.core import exact

CRITERIA = ("total", "total", "discounted", "average", "horizon")


def check(seed):
    """Assert that no error exceeds its bound. Return the solution, or None if it is rightly refused."""
    kind, n_players = CRITERIA[seed % 5], 1 + seed // 5 % 2
    discount = [0.5, 0.99, 1 - 1e-9, 1][seed // 10 % (3 + (kind != "discounted"))]
    game = exact.nasty_game(seed, n_players, 1 if kind == "total" else discount)
    rows = exact.rows_of(game)
    if kind == "horizon":
        return check_horizon(game, rows, np.random.default_rng(seed).normal(size=game.n_states))
    is_average = kind == "average"
    worth = (
        exact.average_values if is_average else partial(exact.total_values, discount=game.discount)
    )
    low = exact.optimal_values(rows, worth)
    high = exact.optimal_values(rows, worth, math.inf) if n_players == 2 else low
    try:
        solution = solvers.solve(game, criterion="average" if is_average else None)
    except solvers.SolverError as error:
        is_unbounded = isinstance(error, solvers.UnboundedError) and math.inf in map(abs, low)
        if low == high and not is_unbounded:
            raise
        return None
    values, gaps = (list(map(Fraction, one)) for one in (solution.values[0], solution.gaps))
    assert all(a - gap <= value <= b + gap for a, b, value, gap in zip(low, high, values, gaps))
    for sign, policy in zip((1, -1), solution.policies):
        secured = exact.optimal_values(exact.keeping_to(rows, policy, sign), worth, sign * math.inf)
        assert all(abs(one - value) <= gap / 2 for one, value, gap in zip(secured, values, gaps))
    return solution


def check_horizon(game, rows, terminal):
    both = [terminal, -terminal][: game.n_players]
    solution = solvers.solve(game, horizon=4, terminal_values=both)
    plays = [[rows] * 4] + [
        [exact.keeping_to(rows, step.policies[player], sign) for step in solution.steps]
        for player, sign in enumerate((1, -1)[: game.n_players])
    ]
    for play in plays:
        right = exact.horizon_values(play, game.discount, terminal)
        errors = [abs(one - Fraction(value)) for one, value in zip(right, solution.values[0])]
        assert all(error <= gap / 2 for error, gap in zip(errors, solution.gaps))
    return solution


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_no_error_exceeds_its_bound(first):
    solutions = list(filter(None, map(check, range(first, first + 100))))
    assert len(solutions) > 60
    # A bound of infinity would hold too.
    shares = np.concatenate([one.gaps / abs(one.values[0]).clip(1e-30) for one in solutions])
    assert np.quantile(shares, 0.95) < 1e-9


@pytest.mark.parametrize("seed", [5306, 9670])
def test_a_slow_loop_that_gains_less_than_the_values_round_by_is_unbounded(seed):
    assert check(seed) is None


if __name__ == "__main__":
    seeds = range(int(sys.argv[1]))
    print(Counter("solved" if check(seed) else "unbounded" for seed in seeds))
