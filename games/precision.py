"""What counts as close enough, for all three packages."""

import sys

# ---- What floating point can tell

EPSILON = sys.float_info.epsilon

ROUNDING = 4e-15
"""What a few dozen operations can get wrong, as a share of the largest number among them."""

NOISE = 1e-12
"""What a long computation can get wrong, likewise. A smaller difference is a tie."""

FAINT = EPSILON**3
"""No value is pursued below this share of the smallest reward, since it may well be 0."""

LEAST_LEAK = 1e-24
"""The least that a discount can fall short of 1 by, and still show in values of two floats."""

DUST = 1e-15
"""A probability that pivoting in floats leaves below this is a zero, rounded."""

LEAST_CHANCE = 1e-322
"""A smaller probability cannot be stored at all."""

TINY = 1e-300
"""Stands in for zero in a divisor. It is far below any payoff, and its reciprocal is finite."""

# ---- What users give

SUM_TOLERANCE = 1e-6
"""How far probabilities may be from summing to 1. It allows for single precision."""

OUTLIER = 1e4
"""A reward of this many times the ordinary size is a penalty, there only to be avoided."""

# ---- What answers promise

TOLERANCE = 1e-9
"""The most that a player may gain by deviating from an equilibrium, as a share of its payoffs."""

ACCEPTED = 0.99 * TOLERANCE
"""What a check lets pass. The rest of the tolerance covers rounding in the check itself."""

STALLED_GAP = 1e-5
"""The gap, likewise, that a planner settles for when no strategies attain a game's value."""

NEGLIGIBLE = 1e-6
"""A weight that has faded to this no longer counts: a trace, or the discount late in an episode."""
