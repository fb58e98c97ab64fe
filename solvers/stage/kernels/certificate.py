"""Scaling payoffs to [0, 1], and the checks that every stage solution has to pass.

One check is on that scale. The other is on the scale of the payoffs that the strategies meet, which
is far finer beside a huge penalty that nobody incurs.
"""

import numpy as np

from games.compilation import inlined, kernel, lanes
from games.compilation.lanes import WIDTH
from games.precision import ACCEPTED, DUST, LEAST_CHANCE, ROUNDING
from games.storage.flat import Floats


@inlined
def extremes(payoffs: Floats) -> tuple[float, float]:
    """The least is NaN if any payoff is not finite."""
    low = high = fill = lanes.all_of(payoffs[0, 0])
    zeros = lanes.all_of(0.0)
    for first in range(0, payoffs.size, WIDTH):
        entries = lanes.read_some(payoffs, first, payoffs.size - first, fill)
        low, high = lanes.smaller(low, entries), lanes.larger(high, entries)
        zeros = zeros + entries * 0.0
    return lanes.least(low) + lanes.total(zeros), lanes.greatest(high)


@inlined
def scale(payoffs: Floats, low: float, high: float, scaled: Floats) -> None:
    """Map `low` to 0 and `high` to 1. Absolute tolerances mean nothing on any other scale."""
    # A power of two is exact, and keeps the range and its reciprocal from overflowing.
    largest = max(-low, high)
    unit = 0.25 if largest > 2.0**1000 else 2.0**500 if largest < 2.0**-600 else 1.0
    factor = 1 / (high * unit - low * unit) if high > low else 0.0
    for first in range(0, payoffs.size, WIDTH):
        left = payoffs.size - first
        entries = (lanes.read_some(payoffs, first, left, low) * unit - low * unit) * factor
        lanes.write_some(scaled, first, left, entries)


@inlined
def unscale(share: float, low: float, high: float) -> float:
    """The payoff that lies this share of the way from `low` to `high`."""
    return min(max((1 - share) * low + share * high, low), high)


@inlined
def unscale_regret(share: float, low: float, high: float) -> float:
    return max(share, 0.0) * (0.5 * high - 0.5 * low) * 2


@inlined
def normalise(weights: Floats) -> bool:
    """Turn weights into a true probability vector, clearing rounding dust; False if none is left."""
    total = 0.0
    for i in range(len(weights)):
        weights[i] = weights[i] if weights[i] > DUST else 0.0
        total += weights[i]
    if not 0 < total < np.inf:
        return False
    for i in range(len(weights)):
        weights[i] /= total
    return True


@inlined
def replies(payoffs: Floats, own: Floats, other: Floats) -> tuple[float, float, float]:
    """Against `other`: what `own` earns, what the best row earns, and the variance of the first."""
    earned, best, squares, width = 0.0, -np.inf, lanes.all_of(0.0), len(other)
    for row in range(len(own)):
        terms = lanes.all_of(0.0)
        for first in range(0, width, WIDTH):
            entries = lanes.read_some(payoffs, row * width + first, width - first, 0.0)
            weighted = entries * lanes.read_some(other, first, width - first, 0.0)
            terms, squares = terms + weighted, squares + weighted * entries * own[row]
        payoff = lanes.total(terms)
        earned, best = earned + own[row] * payoff, max(best, payoff)
    return earned, best, lanes.total(squares) - earned * earned


@inlined
def is_clearly_fine(regret: float, variance: float) -> bool:
    """Whether scaled payoffs already show an answer to pass the finer check, as they nearly always do."""
    return regret + ROUNDING <= ACCEPTED * variance


@kernel
def fine_check(payoffs: Floats, own: Floats, other: Floats, unit: float) -> tuple[float, float]:
    """What `own` earns and its regret, from the payoffs as they are; NaN if it is no best reply.

    Sizes are distances from the likeliest payoff, and halved so that they cannot overflow.
    """
    centre = payoffs[likeliest(own), likeliest(other)]
    earned = met = regret = 0.0
    for row in range(len(own)):
        surplus, distance = _around(centre, payoffs[row], other)
        earned, met = earned + own[row] * surplus, met + own[row] * distance
    low, high = extremes(payoffs)
    for row in range(len(own)):
        surplus, distance = _around(centre, payoffs[row], other)
        if surplus - earned > allowance(0.5 * max(met + distance, unit), centre, low, high):
            return np.nan, np.nan
        regret = max(regret, surplus - earned)
    return min(max(centre + earned + earned, low), high), 2 * regret


@inlined
def allowance(met: float, centre: float, low: float, high: float) -> float:
    """The gain that may remain, where the payoffs met lie this far from `centre` on average."""
    return ACCEPTED * met + ROUNDING * abs(centre) + LEAST_CHANCE * max(-low, high, 1.0)


@inlined
def likeliest(strategy: Floats) -> int:
    found = 0
    for action in range(1, len(strategy)):
        found = action if strategy[action] > strategy[found] else found
    return found


@inlined
def _around(centre: float, payoffs: Floats, chances: Floats) -> tuple[float, float]:
    """Half the mean surplus over `centre`, and half the mean distance from it."""
    surplus = distance = 0.0
    for action in range(len(chances)):
        term = chances[action] * (0.5 * payoffs[action] - 0.5 * centre)
        surplus, distance = surplus + term, distance + abs(term)
    return surplus, distance


@inlined
def least_earned(payoffs: Floats, own: Floats) -> float:
    """What `own` earns against the worst column."""
    worst, width = lanes.all_of(np.inf), payoffs.shape[1]
    for first in range(0, width, WIDTH):
        earned = lanes.all_of(0.0)
        for row in range(len(own)):
            earned = (
                earned
                + lanes.read_some(payoffs, row * width + first, width - first, payoffs[row, 0])
                * own[row]
            )
        worst = lanes.smaller(worst, earned)
    return lanes.least(worst)


_scale = kernel(scale)


def scaled(payoffs: Floats) -> Floats:
    """One player's payoffs, of any shape, on the scale from 0 to 1."""
    result = np.empty((1, payoffs.size))
    _scale(np.array(payoffs).reshape(1, -1), payoffs.min(), payoffs.max(), result)
    return result.reshape(payoffs.shape)


def checked_reply(payoffs: Floats, own: Floats, other: Floats) -> tuple[float, float] | None:
    """What `own` earns and its regret, if it passes both checks as a reply to `other`."""
    earnings = scaled(payoffs) @ other
    value, regret = fine_check(np.array(payoffs, order="C"), own.copy(), other.copy(), 0.0)
    return (value, regret) if earnings.max() - own @ earnings <= ACCEPTED and regret >= 0 else None
