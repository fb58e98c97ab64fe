"""The minimax kernel: a saddle point if there is one, else the simplex method, always checked."""

import numpy as np

from games.compilation import block, inlined, kernel, objmode, rare_path
from games.compilation.interrupts import heed_interrupts
from games.precision import ACCEPTED
from games.storage.flat import Floats
from solvers.stage.kernels.certificate import (
    extremes,
    fine_check,
    is_clearly_fine,
    least_earned,
    normalise,
    replies,
    scale,
    scaled,
    unscale,
    unscale_regret,
)
from solvers.stage.kernels.pivoting import (
    NONE,
    PROGRAM,
    Arithmetic,
    Tableau,
    Workspace,
    as_strategy,
    float_arithmetic,
    new_workspace,
    precise_pivot_limit,
    precise_tableau,
)
from solvers.stage.kernels.pure import saddle_point
from solvers.stage.kernels.windows import Strategies, refine_equilibrium

FLOAT_ATTEMPTS = 6


@inlined
def minimax_in_place(
    payoffs: Floats, workspace: Workspace, row_strategy: Floats, column_strategy: Floats
) -> tuple[float, float]:
    """Write both optimal strategies, and return the value and the regret; NaN unless all is finite."""
    (rows, columns), (low, high) = payoffs.shape, extremes(payoffs)
    if np.isnan(low):
        return low, low
    value = saddle_point(payoffs, row_strategy, column_strategy)
    if not np.isnan(value):
        return value, 0.0
    tableau = workspace.tableau(0, rows, columns, PROGRAM)
    scale(payoffs, low, high, tableau.payoffs)
    share, regret, variance = _solve_scaled(tableau, row_strategy, column_strategy)
    if is_clearly_fine(regret, variance):
        return unscale(share, low, high), unscale_regret(regret, low, high)
    return _look_closer(payoffs, regret <= ACCEPTED, workspace, row_strategy, column_strategy)


# Compiled once, for all that do not mind a call.
solve_minimax = kernel(minimax_in_place)


@inlined
def maximise(tableau: Tableau, arithmetic: Arithmetic, pivot_limit: int) -> None:
    """Maximise the sum of the tableau's variables."""
    tableau.load(arithmetic)
    for pivots in range(pivot_limit):
        heed_interrupts(pivots * tableau.payoffs.size, tableau.payoffs.size)
        entering = tableau.steepest_column(arithmetic)
        if entering == NONE or tableau.enter(entering, arithmetic) == NONE:
            return


@inlined
def maximise_in_floats(tableau: Tableau, attempt: int) -> None:
    """Each attempt takes another path."""
    maximise(tableau, float_arithmetic(attempt), 50 * len(tableau.marks))


def refine_minimax(payoffs: Floats, x: Floats, y: Floats) -> tuple[float, float]:
    """Put certified strategies in the place of these, and return the value and the regret."""

    def in_floats(window: Floats) -> Strategies:
        tableau = new_workspace(len(x), len(y)).tableau(0, len(x), len(y), PROGRAM)
        tableau.payoffs[:], found = scaled(window[0]), (np.empty_like(x), np.empty_like(y))
        _solve_window(tableau, *found)
        return found

    def in_decimals(arithmetic: Arithmetic) -> Strategies:
        tableau = precise_tableau(payoffs, PROGRAM)
        maximise(tableau, arithmetic, precise_pivot_limit(tableau))
        prices, point = np.empty(len(x), object), np.empty(len(y), object)
        tableau.read_prices(prices)
        tableau.read_point(False, point)
        return as_strategy(prices), as_strategy(point)

    both = np.array([payoffs, -payoffs])
    value, _, *regrets = refine_equilibrium(both, (x, y), in_floats, in_decimals)
    return value, sum(regrets)


@inlined
def _solve_scaled(tableau: Tableau, rows: Floats, columns: Floats) -> tuple[float, float, float]:
    """The value, what the two gain by deviating (infinite if no attempt is close), and the variance."""
    for attempt in range(FLOAT_ATTEMPTS):
        maximise_in_floats(tableau, attempt)
        for nudged in (False, True):
            tableau.read_prices(rows)
            tableau.read_point(nudged, columns)
            if normalise(rows) and normalise(columns):
                earned, ceiling, variance = replies(tableau.payoffs, rows, columns)
                regret = ceiling - least_earned(tableau.payoffs, rows)
                if regret <= ACCEPTED:
                    return earned, regret, variance
    return 0.0, np.inf, 0.0


_solve_window = kernel(_solve_scaled)


@kernel
def _look_closer(
    payoffs: Floats, is_close: bool, workspace: Workspace, x: Floats, y: Floats
) -> tuple[float, float]:
    losses = block(workspace.spare, 0, (len(y), len(x)))
    for row in range(len(x)):
        for column in range(len(y)):
            losses[column, row] = -payoffs[row, column]
    value, regret = fine_check(payoffs, x, y, workspace.unit)
    regret += fine_check(losses, y, x, workspace.unit)[1]
    return (value, regret) if is_close and regret >= 0 else _refine(payoffs, x, y)


@rare_path
def _refine(payoffs: Floats, x: Floats, y: Floats) -> tuple[float, float]:
    with objmode(value="float64", regret="float64"):
        value, regret = refine_minimax(payoffs, x, y)
    return value, regret
