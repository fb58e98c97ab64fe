"""Equilibria that need no pivoting. They compare payoffs exactly, so their regret is zero.

Ties are shared evenly. A learner starts on a constant table, and would never get anywhere if the
answer there were always its first action.
"""

import numpy as np

from games.compilation import inlined, lanes
from games.compilation.lanes import WIDTH
from games.storage.flat import Floats
from solvers.stage.kernels.certificate import extremes, normalise
from solvers.stage.kernels.pivoting import NONE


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
def share_among_best(scores: Floats, strategy: Floats) -> float:
    """Play uniformly over the actions with the highest score, and return it."""
    best = largest(scores)
    share_among(scores, best, strategy)
    return best


@inlined
def largest(scores: Floats) -> float:
    best = scores[0]
    for action in range(1, len(scores)):
        best = max(best, scores[action])
    return best


@inlined
def saddle_point(payoffs: Floats, rows: Floats, columns: Floats) -> float:
    """Write the strategies of a zero-sum game's saddle points and return their value, or NaN."""
    width = payoffs.shape[1]
    for row in range(len(rows)):
        worst = lanes.all_of(np.inf)
        for first in range(0, width, WIDTH):
            worst = lanes.smaller(
                worst, lanes.read_some(payoffs, row * width + first, width - first, np.inf)
            )
        rows[row] = lanes.least(worst)
    ceiling, floor = np.inf, largest(rows)
    for first in range(0, width, WIDTH):
        ceiling = min(ceiling, lanes.least(_best_in_columns(payoffs, first)))
    if floor != ceiling:
        return np.nan
    _best_payoffs(payoffs, columns)
    share_among(rows, floor, rows)
    share_among(columns, floor, columns)
    return floor


@inlined
def best_pure_equilibrium(
    row_payoffs: Floats,
    column_payoffs: Floats,
    rows: Floats,
    columns: Floats,
) -> tuple[int, int]:
    """Find the pure equilibrium with the highest sum of scaled payoffs, or NONE.

    Each matrix has its player's own actions first. The strategies written mix that equilibrium with
    those that pay the same and are interchangeable with it.
    """
    _best_payoffs(row_payoffs, columns)
    _best_payoffs(column_payoffs, rows)
    best_row, best_column, row_span, column_span = NONE, NONE, np.nan, np.nan
    for row in range(len(rows)):
        for column in range(len(columns)):
            # Both regrets are 0 just if their sum is, and one rare branch is well predicted.
            row_regret = columns[column] - row_payoffs[row, column]
            if row_regret + (rows[row] - column_payoffs[column, row]) != 0:
                continue
            if best_row != NONE:
                row_gain = _half_difference(columns[column], columns[best_column])
                column_gain = _half_difference(rows[row], rows[best_row])
                if min(row_gain, column_gain) < 0 < max(row_gain, column_gain):
                    if np.isnan(row_span):  # only now do the scales matter
                        row_span, column_span = _half_span(row_payoffs), _half_span(column_payoffs)
                    row_gain, column_gain = row_gain / row_span, column_gain / column_span
                if row_gain + column_gain <= 0:
                    continue
            best_row, best_column = row, column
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
def _half_difference(first: float, second: float) -> float:
    return 0.5 * first - 0.5 * second  # the whole could overflow


@inlined
def _half_span(payoffs: Floats) -> float:
    low, high = extremes(payoffs)
    return _half_difference(high, low)


@inlined
def _best_payoffs(payoffs: Floats, best: Floats) -> None:
    """For each action of the other player, the most that this one can earn."""
    for first in range(0, len(best), WIDTH):
        lanes.write_some(best, first, len(best) - first, _best_in_columns(payoffs, first))


@inlined
def _best_in_columns(payoffs: Floats, first: int) -> lanes.Lanes:
    best, width = lanes.all_of(-np.inf), payoffs.shape[1]
    for row in range(len(payoffs)):
        best = lanes.larger(
            best, lanes.read_some(payoffs, row * width + first, width - first, np.inf)
        )
    return best
