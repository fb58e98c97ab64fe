"""A paper's claim, set against a figure that we measure over seeds."""

import math
from dataclasses import dataclass

from numpy.typing import ArrayLike

from marl.reporting.intervals import interval


@dataclass(frozen=True)
class Claim:
    claim: str
    measure: str
    mean: float
    margin: float
    """Half the width of the 95% interval."""
    verdict: str


def claim_above_zero(claim: str, measure: str, by_seed: ArrayLike) -> Claim:
    return claim_within(claim, measure, by_seed, 0, math.inf)


def claim_under(claim: str, measure: str, by_seed: ArrayLike, bound: float) -> Claim:
    return claim_within(claim, f"{measure}; under {bound}", by_seed, -math.inf, bound)


def claim_within(claim: str, measure: str, by_seed: ArrayLike, low: float, high: float) -> Claim:
    """It holds if the whole interval lies between `low` and `high`, and fails if none of it does."""
    mean, margin = interval(by_seed)
    if low < mean - margin and mean + margin < high:
        verdict = "holds"
    elif mean + margin <= low or mean - margin >= high:
        verdict = "fails"
    else:
        verdict = "undecided"
    return Claim(claim, measure, mean, margin, verdict)
