"""Re-solving a zero-sum game that has changed a little, on the support of its last solution.

Nearly all of a learner's stage games are solved on at most two rows and two columns, and keep
those for many updates. There the strategies have a closed form, and checking them reads only them.
"""

import numpy as np

from games.storage import Floats, Integers
from solvers.compilation import inlined
from solvers.stage.certificate import ACCEPTED
from solvers.stage.pivoting import NONE


@inlined
def remember_support(rows: Floats, columns: Floats, support: Integers) -> None:
    """Write the first and last row, then column, that the strategies play."""
    support[0], support[1] = _ends(rows)
    support[2], support[3] = _ends(columns)


@inlined
def solve_on_support(payoffs: Floats, support: Integers, strategy: Floats) -> float:
    """Write the row player's strategy and return the value, or NaN if the support will not do.

    It will not if another row ties, so that ties are always left to be shared evenly.
    """
    top, bottom, left, right = support[0], support[1], support[2], support[3]
    # Measuring from one corner keeps a large common offset out of the rounding.
    corner = payoffs[top, left]
    b, c, d = (
        payoffs[top, right] - corner,
        payoffs[bottom, left] - corner,
        payoffs[bottom, right] - corner,
    )
    if top == bottom or left == right:
        bottom, right, on_bottom, on_right, slack = top, left, 0.0, 0.0, 0.0
    else:
        total = b + c - d
        slack = 1e-3 * ACCEPTED * max(abs(b), abs(c))  # these two lie within the payoff range
        between = (0 < b < total and 0 < c < total) or (total < b < 0 and total < c < 0)
        if not (between and slack > 1e-300 and abs(total) < np.inf):
            return np.nan
        on_bottom, on_right = b / total, c / total
    value, holds = on_right * (payoffs[top, right] - corner), True

    for column in range(payoffs.shape[1]):
        upper, lower = payoffs[top, column] - corner, payoffs[bottom, column] - corner
        holds &= (1 - on_bottom) * upper + on_bottom * lower >= value - slack
    for row in range(payoffs.shape[0]):
        first, second = payoffs[row, left] - corner, payoffs[row, right] - corner
        earned = (1 - on_right) * first + on_right * second
        holds &= earned <= value + slack if row == top or row == bottom else earned < value
        strategy[row] = 0.0
    strategy[bottom], strategy[top] = on_bottom, 1 - on_bottom
    return corner + value if holds else np.nan


@inlined
def _ends(strategy: Floats) -> tuple[int, int]:
    first = last = NONE
    for action in range(len(strategy)):
        if strategy[action] > 0:
            first, last = action if first == NONE else first, action
    return first, last
