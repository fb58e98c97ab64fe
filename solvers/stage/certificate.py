"""Scaling payoffs to [0, 1], and the check that every stage solution has to pass on that scale."""

import numpy as np

from games.storage import Floats
from solvers.compilation import inlined, kernel

TOLERANCE = 1e-9
"""The most regret that an answer may have, as a share of the player's payoff range."""

# The rest of the tolerance covers rounding in the scaling and in the check itself.
ACCEPTED = 0.99 * TOLERANCE


@inlined
def extremes(payoffs: Floats) -> tuple[float, float]:
    low = high = payoffs[0, 0]
    for row in range(payoffs.shape[0]):
        for column in range(payoffs.shape[1]):
            low = min(low, payoffs[row, column])
            high = max(high, payoffs[row, column])
    return low, high


@inlined
def scale(payoffs: Floats, low: float, high: float, scaled: Floats) -> None:
    """Map `low` to 0 and `high` to 1. Absolute tolerances mean nothing on any other scale."""
    # A power of two is exact, and keeps the range and its reciprocal from overflowing.
    largest = max(-low, high)
    unit = 0.25 if largest > 1e300 else 2.0**500 if largest < 1e-200 else 1.0
    factor = 1 / (high * unit - low * unit) if high > low else 0.0
    for row in range(payoffs.shape[0]):
        for column in range(payoffs.shape[1]):
            scaled[row, column] = (payoffs[row, column] * unit - low * unit) * factor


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
        weights[i] = weights[i] if weights[i] > 1e-15 else 0.0
        total += weights[i]
    for i in range(len(weights)):
        weights[i] /= total
    return 0 < total < np.inf


@inlined
def replies(payoffs: Floats, own: Floats, other: Floats) -> tuple[float, float, float]:
    """Against `other`: what the worst row earns, what `own` earns, and what the best row earns."""
    worst, earned, best = np.inf, 0.0, -np.inf
    for row in range(len(own)):
        payoff = 0.0
        for column in range(len(other)):
            payoff += payoffs[row, column] * other[column]
        worst, earned, best = min(worst, payoff), earned + own[row] * payoff, max(best, payoff)
    return worst, earned, best


_scale = kernel(scale)


def scaled(payoffs: Floats) -> Floats:
    """One player's payoffs, of any shape, on the scale from 0 to 1."""
    result = np.empty((1, payoffs.size))
    _scale(np.array(payoffs).reshape(1, -1), payoffs.min(), payoffs.max(), result)
    return result.reshape(payoffs.shape)
