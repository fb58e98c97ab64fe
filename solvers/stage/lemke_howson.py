"""The Nash kernel: a pure equilibrium if any will do, else Lemke-Howson paths, always checked.

The column player's payoffs are held transposed, `[column, row]`, so that each player's own actions
come first and the two sides share their code.
"""

import numpy as np

from games.storage import Floats
from solvers.compilation import gateway, inlined, kernel, objmode
from solvers.errors import SolverError
from solvers.stage.certificate import (
    ACCEPTED,
    extremes,
    normalise,
    replies,
    scale,
    unscale,
    unscale_regret,
)
from solvers.stage.pivoting import (
    EXACT,
    NONE,
    POLYTOPE,
    Arithmetic,
    Tableau,
    Workspace,
    exact_pivot_limit,
    exact_tableau,
    float_arithmetic,
    reach_marked_basis,
)
from solvers.stage.pure import best_pure_equilibrium

ANY_LABEL = -1
FLOAT_ROUNDS = 12

type Four = tuple[float, float, float, float]
_NOT_FOUND = (np.nan, np.nan, np.nan, np.nan)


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
    room: Workspace,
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
    first, second, ranges = _scaled_tableaux(row_payoffs, column_payoffs, room)
    return _unscaled(_search(first, second, label, row_strategy, column_strategy), ranges)


@kernel
def solve_nash_on_support(
    row_payoffs: Floats,
    column_payoffs: Floats,
    room: Workspace,
    row_strategy: Floats,
    column_strategy: Floats,
) -> tuple[float, float, float]:
    """Like `solve_nash`, on the actions that the strategies now play. NaN if that is not possible."""
    first, second, ranges = _scaled_tableaux(row_payoffs, column_payoffs, room)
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
    return _NOT_FOUND[:3] if np.isnan(found[0]) else _unscaled(found, ranges)


@inlined
def _scaled_tableaux(
    row_payoffs: Floats, column_payoffs: Floats, room: Workspace
) -> tuple[Tableau, Tableau, Four]:
    rows, columns = row_payoffs.shape
    first, second = (
        room.tableau(0, rows, columns, POLYTOPE),
        room.tableau(1, columns, rows, POLYTOPE),
    )
    ranges = extremes(row_payoffs) + extremes(column_payoffs)
    scale(row_payoffs, ranges[0], ranges[1], first.payoffs)
    scale(column_payoffs, ranges[2], ranges[3], second.payoffs)
    return first, second, ranges


@inlined
def _certified(
    first: Tableau, second: Tableau, row_strategy: Floats, column_strategy: Floats
) -> Four:
    """Normalise both strategies. Return both scaled values and regrets, or NaN if they fail."""
    if normalise(row_strategy) and normalise(column_strategy):
        row_value, row_best = replies(first.payoffs, row_strategy, column_strategy)
        column_value, column_best = replies(second.payoffs, column_strategy, row_strategy)
        if row_best - row_value <= ACCEPTED and column_best - column_value <= ACCEPTED:
            return row_value, column_value, row_best - row_value, column_best - column_value
    return _NOT_FOUND


@inlined
def _unscaled(found: Four, ranges: Four) -> tuple[float, float, float]:
    row_low, row_high, column_low, column_high = ranges
    return (
        unscale(found[0], row_low, row_high),
        unscale(found[1], column_low, column_high),
        max(
            unscale_regret(found[2], row_low, row_high),
            unscale_regret(found[3], column_low, column_high),
        ),
    )


@inlined
def _search(
    first: Tableau, second: Tableau, label: int, row_strategy: Floats, column_strategy: Floats
) -> Four:
    """Both scaled values and regrets of the first path that ends in a certified equilibrium."""
    rows, columns = first.payoffs.shape
    n_labels = rows + columns if label == ANY_LABEL else 1
    # Paths can be exponentially long, so the work has a bound: about half a minute.
    budget = min(10**7, 5 * 10**10 // (rows * columns), 1 << min(rows + columns + 8, 60))
    for attempt in range(FLOAT_ROUNDS * n_labels + 1):
        sweep, start = attempt // n_labels, max(label, 0) + attempt % n_labels
        if sweep < FLOAT_ROUNDS:
            # Most games have a short path from some label (Codenotti, De Rossi and Pagan 2008).
            limit = min(16 * 4**sweep, budget) if label == ANY_LABEL else budget
            pivots = _follow_path(first, second, start, float_arithmetic(sweep), limit)
            budget -= pivots
            if pivots == limit:
                continue
        else:
            _follow_exactly(first, second, start)
        for nudged in (False, True):
            first.read_point(nudged, column_strategy)
            second.read_point(nudged, row_strategy)
            found = _certified(first, second, row_strategy, column_strategy)
            if not np.isnan(found[0]):
                return found
    raise SolverError("no certified Nash equilibrium was found within the pivot limit")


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
        leaving = here.enter(here.column_of(entering), arithmetic)
        if leaving == NONE or leaving == ends[pivots % 2]:
            return pivots
        # The same action's slack in the other tableau, or the other way round.
        is_slack = leaving >= len(here.nonbasic)
        entering = leaving - len(here.nonbasic) if is_slack else leaving + len(here.basic)
        here, there = there, here
    return pivot_limit


@gateway
def _follow_exactly(first: Tableau, second: Tableau, label: int) -> None:
    with objmode():
        _follow_in_fractions(first, second, label)


def _follow_in_fractions(first: Tableau, second: Tableau, label: int) -> None:
    exact_first, exact_second = exact_tableau(first), exact_tableau(second)
    limit = max(exact_pivot_limit(first.payoffs), 1)
    _follow_path(exact_first, exact_second, label, EXACT, limit)
    exact_first.copy_to(first)
    exact_second.copy_to(second)
