"""The Nash kernel: a pure equilibrium if any will do, else Lemke-Howson paths, always checked.

The column player's payoffs are held transposed, `[column, row]`, so that each player's own actions
come first and the two sides share their code.
"""

import numpy as np

from games.compilation import inlined, kernel, objmode, rare_path
from games.compilation.interrupts import heed_interrupts
from games.precision import ACCEPTED
from games.storage.flat import Floats
from solvers.stage.kernels.certificate import (
    extremes,
    fine_check,
    is_clearly_fine,
    normalise,
    replies,
    scale,
    unscale,
    unscale_regret,
)
from solvers.stage.kernels.pivoting import (
    NONE,
    POLYTOPE,
    Arithmetic,
    Tableau,
    Workspace,
    as_strategy,
    float_arithmetic,
    new_workspace,
    precise_pivot_limit,
    precise_tableau,
    reach_marked_basis,
)
from solvers.stage.kernels.pure import best_pure_equilibrium
from solvers.stage.kernels.windows import Strategies, refine_equilibrium

ANY_LABEL = -1
FLOAT_ROUNDS = 12

type Four = tuple[float, float, float, float]
type Found = tuple[float, float, float, float, bool]
"""Both values, both regrets, and whether those are clearly fine."""
_NOT_FOUND = (np.nan, np.nan, np.nan, np.nan, False)


@inlined
def transpose(matrix: Floats, copy: Floats) -> None:
    """A view would do, but the kernel would then be compiled for each layout, and run slower."""
    for row in range(matrix.shape[0]):
        for column in range(matrix.shape[1]):
            copy[column, row] = matrix[row, column]


@kernel
def solve_nash(
    row_payoffs: Floats,
    column_payoffs: Floats,
    label: int,
    workspace: Workspace,
    row_strategy: Floats,
    column_strategy: Floats,
) -> tuple[float, float, float]:
    """Write an equilibrium, and return both values and the regret. Payoffs are finite."""
    if label == ANY_LABEL:
        row, column = best_pure_equilibrium(
            row_payoffs, column_payoffs, row_strategy, column_strategy
        )
        if row != NONE:
            return row_payoffs[row, column], column_payoffs[column, row], 0.0
    first, second, ranges = _scaled_tableaux(row_payoffs, column_payoffs, workspace)
    found = _search(first, second, label, row_strategy, column_strategy)
    answer = _checked_closely(
        row_payoffs, column_payoffs, found, ranges, workspace.unit, row_strategy, column_strategy
    )
    if np.isnan(answer[2]):
        return _refine(row_payoffs, column_payoffs, label, row_strategy, column_strategy)
    return answer


@kernel
def solve_nash_on_support(
    row_payoffs: Floats,
    column_payoffs: Floats,
    workspace: Workspace,
    row_strategy: Floats,
    column_strategy: Floats,
) -> tuple[float, float, float]:
    """Like `solve_nash`, on the actions that the strategies now play. NaN if that is not possible."""
    first, second, ranges = _scaled_tableaux(row_payoffs, column_payoffs, workspace)
    found = _certified(first, second, row_strategy, column_strategy)
    if np.isnan(found[0]):
        for tableau, own, other in (
            (first, row_strategy, column_strategy),
            (second, column_strategy, row_strategy),
        ):
            for action in range(len(other)):
                tableau.marks[action] = other[action] > 0
            for action in range(len(own)):
                tableau.marks[len(other) + action] = own[action] == 0
            reach_marked_basis(tableau, float_arithmetic(0))
        first.read_point(False, column_strategy)
        second.read_point(False, row_strategy)
        found = _certified(first, second, row_strategy, column_strategy)
    return _checked_closely(
        row_payoffs, column_payoffs, found, ranges, workspace.unit, row_strategy, column_strategy
    )


@inlined
def _scaled_tableaux(
    row_payoffs: Floats, column_payoffs: Floats, workspace: Workspace
) -> tuple[Tableau, Tableau, Four]:
    rows, columns = row_payoffs.shape
    first = workspace.tableau(0, rows, columns, POLYTOPE)
    second = workspace.tableau(1, columns, rows, POLYTOPE)
    ranges = extremes(row_payoffs) + extremes(column_payoffs)
    scale(row_payoffs, ranges[0], ranges[1], first.payoffs)
    scale(column_payoffs, ranges[2], ranges[3], second.payoffs)
    return first, second, ranges


@inlined
def _certified(
    first: Tableau, second: Tableau, row_strategy: Floats, column_strategy: Floats
) -> Found:
    """Normalise both strategies, and check them on the scaled payoffs. NaN if they fail."""
    if normalise(row_strategy) and normalise(column_strategy):
        row_value, row_best, row_variance = replies(first.payoffs, row_strategy, column_strategy)
        column_value, column_best, column_variance = replies(
            second.payoffs, column_strategy, row_strategy
        )
        row_regret, column_regret = row_best - row_value, column_best - column_value
        if row_regret <= ACCEPTED and column_regret <= ACCEPTED:
            regret, variance = max(row_regret, column_regret), min(row_variance, column_variance)
            is_fine = is_clearly_fine(regret, variance)
            return row_value, column_value, row_regret, column_regret, is_fine
    return _NOT_FOUND


@inlined
def _checked_closely(
    row_payoffs: Floats,
    column_payoffs: Floats,
    found: Found,
    ranges: Four,
    unit: float,
    x: Floats,
    y: Floats,
) -> tuple[float, float, float]:
    """Both values and the regret in the payoffs' own units, or NaN if the finer check fails."""
    if not found[4]:
        row_value, row_regret = fine_check(row_payoffs, x, y, unit)
        column_value, column_regret = fine_check(column_payoffs, y, x, unit)
        if np.isnan(found[0] + row_regret + column_regret):
            return _NOT_FOUND[:3]
        return row_value, column_value, max(row_regret, column_regret)
    row_low, row_high, column_low, column_high = ranges
    regret = unscale_regret(found[2], row_low, row_high)
    regret = max(regret, unscale_regret(found[3], column_low, column_high))
    return unscale(found[0], row_low, row_high), unscale(found[1], column_low, column_high), regret


@inlined
def _search(
    first: Tableau, second: Tableau, label: int, row_strategy: Floats, column_strategy: Floats
) -> Found:
    """The end of the first path that passes the check on the scaled payoffs, if there is one."""
    rows, columns = first.payoffs.shape
    n_labels = rows + columns if label == ANY_LABEL else 1
    # Paths can be exponentially long, so the work has a bound: about half a minute.
    budget = min(10**7, 5 * 10**10 // (rows * columns), 1 << min(rows + columns + 8, 60))
    for attempt in range(FLOAT_ROUNDS * n_labels):
        sweep, start = attempt // n_labels, max(label, 0) + attempt % n_labels
        # Most games have a short path from some label (Codenotti, De Rossi and Pagan 2008).
        limit = min(16 * 4**sweep, budget) if label == ANY_LABEL else budget
        pivots = _follow_path(first, second, start, float_arithmetic(sweep), limit)
        budget -= pivots
        heed_interrupts(budget * rows * columns, pivots * rows * columns)
        if pivots == limit:
            continue
        for nudged in (False, True):
            first.read_point(nudged, column_strategy)
            second.read_point(nudged, row_strategy)
            found = _certified(first, second, row_strategy, column_strategy)
            if not np.isnan(found[0]):
                return found
    return _NOT_FOUND


@inlined
def _follow_path(
    first: Tableau, second: Tableau, label: int, arithmetic: Arithmetic, pivot_limit: int
) -> int:
    """Drop `label` and pivot until it is picked up again. Return the number of pivots before that."""
    if pivot_limit == 0:
        return 0
    first.load(arithmetic)
    second.load(arithmetic)
    rows = len(first.basic)
    # A row's probability is a variable of the second tableau, and a column's of the first.
    here, there = (second, first) if label < rows else (first, second)
    entering = label if label < rows else label - rows
    ends = (entering, entering + len(here.basic))  # the label's variable here, and its slack there
    for pivots in range(pivot_limit):
        heed_interrupts(pivots * first.payoffs.size, first.payoffs.size)
        leaving = here.enter(here.column_of(entering), arithmetic)
        if leaving == NONE or leaving == ends[pivots % 2]:
            return pivots
        # The same action's slack in the other tableau, or the other way round.
        is_slack = leaving >= len(here.nonbasic)
        entering = leaving - len(here.nonbasic) if is_slack else leaving + len(here.basic)
        here, there = there, here
    return pivot_limit


@kernel
def _solve_window(
    A: Floats, B: Floats, label: int, workspace: Workspace, x: Floats, y: Floats
) -> None:
    first, second, _ = _scaled_tableaux(A, B, workspace)
    _search(first, second, label, x, y)


@rare_path
def _refine(A: Floats, B: Floats, label: int, x: Floats, y: Floats) -> tuple[float, float, float]:
    with objmode(first="float64", second="float64", regret="float64"):
        first, second, regret = _refine_nash(A, B, label, x, y)
    return first, second, regret


def _refine_nash(
    A: Floats, B: Floats, label: int, x: Floats, y: Floats
) -> tuple[float, float, float]:
    def in_floats(window: Floats) -> Strategies:
        found = np.zeros_like(x), np.zeros_like(y)
        _solve_window(window[0], window[1].T.copy(), label, new_workspace(*A.shape), *found)
        return found

    def in_decimals(arithmetic: Arithmetic) -> Strategies:
        first, second = precise_tableau(A, POLYTOPE), precise_tableau(B, POLYTOPE)
        _follow_path(first, second, max(label, 0), arithmetic, precise_pivot_limit(first))
        rows, columns = np.empty(len(x), object), np.empty(len(y), object)
        first.read_point(False, columns)
        second.read_point(False, rows)
        return as_strategy(rows), as_strategy(columns)

    first, second, *regrets = refine_equilibrium(np.array([A, B.T]), (x, y), in_floats, in_decimals)
    return first, second, max(regrets)
