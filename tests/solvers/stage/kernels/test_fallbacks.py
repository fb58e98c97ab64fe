"""The paths that ordinary input almost never takes, forced by spoiling what comes before them."""

import numpy as np
import pytest

import solvers
from solvers.stage.kernels import lemke_howson, mediator, simplex, windows
from solvers.stage.kernels.incentives import Incentives
from solvers.stage.kernels.objectives import WELFARE
from solvers.stage.kernels.support import remember_support, solve_on_support
from tests.solvers.stage.families import FAMILIES, is_equilibrium


@pytest.fixture
def without_floats(monkeypatch):
    monkeypatch.setattr(windows, "windows", lambda *_: ())


def hard_games():
    rng = np.random.default_rng(0)
    return [family(rng, (2, 4, 5)) for family in FAMILIES.values() for _ in range(8)]


def test_minimax_in_decimals(without_floats, monkeypatch):
    for A, _ in hard_games():
        simplex.refine_minimax(A, x := np.zeros(4), y := np.zeros(5))
        assert is_equilibrium(A, -A, (x, y))

    monkeypatch.setattr(simplex, "precise_pivot_limit", lambda _: 1)
    with pytest.raises(solvers.SolverError, match="no certified equilibrium"):
        simplex.refine_minimax(np.eye(4, 5) + np.eye(4, 5, 1), np.zeros(4), np.zeros(5))


def test_lemke_howson_in_decimals(without_floats):
    for number, (A, B) in enumerate(hard_games()):
        lemke_howson._refine_nash(A, B.T, number % 9, x := np.zeros(4), y := np.zeros(5))
        assert is_equilibrium(A, B, (x, y))


@pytest.mark.parametrize("family", FAMILIES)
def test_a_remembered_support_is_used_only_where_it_is_right(family):
    rng, used = np.random.default_rng(0), 0
    support, x = np.zeros(6, np.int32), np.empty(3)
    for A, other in zip(*(FAMILIES[family](rng, (150, 3, 4)) for _ in range(2))):
        remember_support(A, *solvers.minimax(A).strategies, support)
        A[rng.integers(3), rng.integers(4)] = other[0, 0]
        value = solve_on_support(A, support, 0.0, x)
        if not np.isnan(value):
            used += 1
            solution = solvers.minimax(A)
            assert is_equilibrium(A, -A, (x, solution.strategies[1]))
            assert value == pytest.approx(solution.value, rel=1e-15, abs=1e-9 * np.ptp(A))
    assert used > 0


def test_a_correlated_program_in_decimals():
    """In chicken no pure equilibrium is the best, and the optimum is known."""
    game = Incentives(np.array([[6.0, 2, 7, 0], [6, 7, 2, 0]]), np.array([2, 2]), False)
    found = mediator.best_correlated(game, WELFARE, solve=lambda _: np.eye(4)[0])
    assert found == pytest.approx([0.5, 0.25, 0.25, 0])
