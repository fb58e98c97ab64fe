"""Equilibria that need no pivoting. They compare payoffs exactly, so their regret is zero.

Ties are shared evenly. A learner starts on a constant table, and would never get anywhere if the
answer there were always its first action.
"""

import numpy as np

from games.storage import Floats
from solvers.compilation import inlined
from solvers.stage.certificate import normalise
from solvers.stage.pivoting import NONE


@inlined
def share_among(scores: Floats, wanted: float, strategy: Floats) -> None:
    """Play uniformly over the actions with the wanted score."""
    ties = 0
    for action in range(len(scores)):
        ties += scores[action] == wanted
    share = 1 / ties
    for action in range(len(scores)):
        strategy[action] = share * (scores[action] == wanted)


@inlined
def saddle_point(payoffs: Floats, rows: Floats, columns: Floats) -> float:
    """Write the strategies of a zero-sum game's saddle points and return their value, or NaN."""
    for column in range(len(columns)):
        columns[column] = -np.inf
    floor, ceiling = -np.inf, np.inf
    for row in range(len(rows)):
        worst = np.inf
        for column in range(len(columns)):
            worst = min(worst, payoffs[row, column])
            columns[column] = max(columns[column], payoffs[row, column])
        rows[row], floor = worst, max(floor, worst)
    for column in range(len(columns)):
        ceiling = min(ceiling, columns[column])
    if floor != ceiling:
        return np.nan
    share_among(rows, floor, rows)
    share_among(columns, floor, columns)
    return floor


@inlined
def best_pure_equilibrium(
    row_payoffs: Floats,
    column_payoffs: Floats,
    row_scaled: Floats,
    column_scaled: Floats,
    rows: Floats,
    columns: Floats,
) -> tuple[int, int]:
    """Find the pure equilibrium with the highest sum of scaled payoffs, or NONE.

    Each matrix has its player's own actions first. The strategies written mix that equilibrium with
    those that pay the same and are interchangeable with it.
    """
    _best_payoffs(row_payoffs, columns)
    _best_payoffs(column_payoffs, rows)
    best_row, best_column, best_sum = NONE, NONE, -np.inf
    for row in range(len(rows)):
        for column in range(len(columns)):
            if (
                row_payoffs[row, column] == columns[column]
                and column_payoffs[column, row] == rows[row]
            ):
                total = row_scaled[row, column] + column_scaled[column, row]
                if total > best_sum:
                    best_row, best_column, best_sum = row, column, total
    if best_row == NONE:
        return NONE, NONE

    row_value, column_value = columns[best_column], rows[best_row]
    for row in range(len(rows)):
        rows[row] = (
            rows[row] == column_payoffs[best_column, row] == column_value
            and row_payoffs[row, best_column] == row_value
        )
    for column in range(len(columns)):
        tied = columns[column] == row_value
        for row in range(len(rows) if tied else 0):
            if rows[row] and (
                row_payoffs[row, column] != row_value or column_payoffs[column, row] != column_value
            ):
                tied = False
        columns[column] = tied
    normalise(rows)
    normalise(columns)
    return best_row, best_column


@inlined
def _best_payoffs(payoffs: Floats, best: Floats) -> None:
    """For each action of the other player, the most that this one can earn."""
    for other in range(len(best)):
        best[other] = payoffs[0, other]
    for own in range(1, len(payoffs)):
        for other in range(len(best)):
            best[other] = max(best[other], payoffs[own, other])
