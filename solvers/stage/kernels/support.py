"""Re-solving a zero-sum game that has changed a little, on the support of its last solution.

Nearly all of a learner's stage games are solved on at most three rows and three columns, and keep
those for many updates. There the strategies have a closed form, and checking them reads only them.
A support holds three rows and then three columns; where there are fewer, the first is repeated.
"""

import numpy as np

from games.compilation import block, inlined
from games.precision import ACCEPTED, NOISE, TINY
from games.storage.flat import Floats, Integers
from solvers.stage.kernels.pure import share_among

SUPPORT_SIZE = 6


@inlined
def remember_support(payoffs: Floats, rows: Floats, columns: Floats, support: Integers) -> None:
    _first_three(rows, block(support, 0, (3,)))
    _first_three(columns, block(support, 3, (3,)))
    corner = payoffs[support[0], support[3]]
    if payoffs[support[1], support[3]] == corner == payoffs[support[0], support[4]]:
        support[1] = support[0]  # these are tied saddle points


@inlined
def solve_on_support(payoffs: Floats, support: Integers, unit: float, strategy: Floats) -> float:
    """Write the row player's strategy and return the value, or NaN if the support will not do."""
    if support[0] == support[1]:
        return _at_saddle(payoffs, support[0], support[3], strategy)
    r0, r1, r2, c0, c1, c2 = support[0], support[1], support[2], support[3], support[4], support[5]
    # Measuring from one corner keeps a large common offset out of the rounding.
    corner = payoffs[r0, c0]
    down1, down2 = payoffs[r1, c0] - corner, payoffs[r2, c0] - corner
    right1, right2 = payoffs[r0, c1] - corner, payoffs[r0, c2] - corner
    # Each player's weights make the other indifferent: two equations, with the matrix [[a, b], [c, d]].
    a, b = payoffs[r1, c1] - corner - down1 - right1, payoffs[r1, c2] - corner - down1 - right2
    c, d = payoffs[r2, c1] - corner - down2 - right1, payoffs[r2, c2] - corner - down2 - right2
    d += r2 == r0
    if b * c == a * d:
        return np.nan
    share = 1 / (b * c - a * d)
    x1, x2 = (d * right1 - c * right2) * share, (a * right2 - b * right1) * share
    y1, y2 = (d * down1 - b * down2) * share, (a * down2 - c * down1) * share
    x0, y0, value = 1 - x1 - x2, 1 - y1 - y2, y1 * right1 + y2 * right2

    slack = NOISE * max(abs(down1), abs(right1))  # these two lie within the payoff range
    holds = (min(x0, x1, y0, y1) > 0) & (min(x2, y2) >= 0) & (slack > TINY)
    holds &= slack <= ACCEPTED * max(unit, abs(corner + value)) < np.inf  # no penalty has set it
    for column in range(payoffs.shape[1]):
        earned = x0 * (payoffs[r0, column] - corner) + x1 * (payoffs[r1, column] - corner)
        holds &= earned + x2 * (payoffs[r2, column] - corner) >= value - slack
    for row in range(payoffs.shape[0]):
        earned = y0 * (payoffs[row, c0] - corner) + y1 * (payoffs[row, c1] - corner)
        holds &= earned + y2 * (payoffs[row, c2] - corner) <= value + slack
        strategy[row] = 0.0
    strategy[r2], strategy[r1], strategy[r0] = x2, x1, x0
    return corner + value if holds else np.nan


@inlined
def _at_saddle(payoffs: Floats, row: int, column: int, strategy: Floats) -> float:
    value, holds, ties = payoffs[row, column], True, 0
    for other in range(payoffs.shape[1]):
        holds &= payoffs[row, other] >= value
    for other in range(len(strategy)):
        holds &= payoffs[other, column] <= value
        ties += payoffs[other, column] == value
        strategy[other] = other == row
    if holds and ties > 1:  # all the rows that secure as much share evenly
        for other in range(len(strategy)):
            worst = value
            for reply in range(payoffs.shape[1]):
                worst = min(worst, payoffs[other, reply])
            strategy[other] = worst
        share_among(strategy, value, strategy)
    return value if holds else np.nan


@inlined
def _first_three(strategy: Floats, places: Integers) -> None:
    found = 0
    for action in range(len(strategy)):
        if strategy[action] > 0 and found < 3:
            places[found], found = action, found + 1
    for spare in range(found, 3):
        places[spare] = places[0]
