"""The paths that ordinary input almost never takes, forced by spoiling what comes before them."""

import numpy as np
import pytest
from numba.core.caching import NullCache

import solvers
from solvers.compilation import kernel
from solvers.stage import correlation, lemke_howson, simplex
from solvers.stage.incentives import Incentives
from solvers.stage.pivoting import POLYTOPE, workspace
from solvers.stage.support import remember_support, solve_on_support
from tests.solvers.stage.families import FAMILIES, is_equilibrium


def without_floats(monkeypatch, module, name, attempts):
    """The kernel compiled afresh, with no floating-point attempts."""
    monkeypatch.setattr(module, attempts, 0)
    function = kernel(getattr(module, name))
    function._cache = NullCache()
    return function


def hard_games():
    rng = np.random.default_rng(0)
    return [family(rng, (2, 4, 5)) for family in FAMILIES.values() for _ in range(8)]


def test_minimax_in_fractions_from_compiled_code(monkeypatch):
    solve = without_floats(monkeypatch, simplex, "minimax_in_place", "FLOAT_ATTEMPTS")
    x, y = np.empty(4), np.empty(5)
    for A, _ in hard_games():
        solve(A, workspace(4, 5), x, y)
        assert is_equilibrium(A, -A, (x, y))

    monkeypatch.setattr(simplex, "exact_pivot_limit", lambda _: 1)
    with pytest.raises(solvers.SolverError, match="no certified minimax"):
        solve(np.eye(4, 5) + np.eye(4, 5, 1), workspace(4, 5), x, y)


def test_lemke_howson_in_fractions_from_compiled_code(monkeypatch):
    solve = without_floats(monkeypatch, lemke_howson, "_search", "FLOAT_ROUNDS")
    x, y, room = np.empty(4), np.empty(5), workspace(4, 5)
    first, second = room.tableau(0, 4, 5, POLYTOPE), room.tableau(1, 5, 4, POLYTOPE)
    for number, (A, B) in enumerate(hard_games()):
        for tableau, payoffs in ((first, A), (second, B.T)):
            tableau.payoffs[:] = (payoffs - payoffs.min()) / (np.ptp(payoffs) or 1)
        solve(first, second, number % 9, x, y)
        assert is_equilibrium(A, B, (x, y))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_remembered_support_is_used_only_where_it_is_right(family):
    rng, used = np.random.default_rng(0), 0
    support, x = np.zeros(6, np.int32), np.empty(3)
    for A, other in zip(*(FAMILIES[family](rng, (150, 3, 4)) for _ in range(2))):
        remember_support(A, *solvers.minimax(A).strategies, support)
        A[rng.integers(3), rng.integers(4)] = other[0, 0]
        value = solve_on_support(A, support, x)
        if not np.isnan(value):
            used += 1
            solution = solvers.minimax(A)
            assert is_equilibrium(A, -A, (x, solution.strategies[1]))
            assert value == pytest.approx(solution.value, rel=1e-15, abs=1e-9 * np.ptp(A))
    assert used > 0


def test_a_correlated_program_in_fractions():
    """Chicken: no pure equilibrium is the best, and the known optimum is 5.25 each."""
    payoffs = np.array([[6, 2, 7, 0], [6, 7, 2, 0]]) / 7
    game, aims = Incentives(payoffs, np.array([2, 2]), False), payoffs.mean(axis=0)[None]
    tableau, point = correlation._program(game, aims, workspace(8, 5)), np.empty(5)
    simplex.run_simplex(tableau, 0, exactly=True)
    tableau.read_point(False, point)
    assert point == pytest.approx([0.5, 0.25, 0.25, 0, 0.75])
