"""Following the path of the barrier equations from a prior toward an equilibrium."""

import math
from collections.abc import Iterator

import numpy as np

from games.precision import NOISE, ROUNDING, TOLERANCE
from games.storage.flat import Floats
from solvers.planners.general_sum.barrier import Barrier

# The path is followed in depth = -log(t) / _STRETCH, so that steps in it compare with those in x.
_STRETCH = 8.0
_FIRST_FINISH, _DEEPEST = -math.log(0.01) / _STRETCH, -math.log(NOISE / 10) / _STRETCH
_SHORTEST_STEP = 100 * NOISE


def finish(barrier: Barrier, point: Floats, prior: Floats) -> Floats | None:
    """The strategies at which Newton's method on the support settles from here, if it does."""
    least = np.inf
    for attempt in range(12):
        try:
            error, correction, _ = barrier.linearise(point, prior, 0.0)
        except np.linalg.LinAlgError:
            return None
        if not error < least and (attempt > 2 or not np.isfinite(error)):
            break
        if error < least:
            least, best = error, point
        if error < 2.5 * ROUNDING or not np.abs(correction).max() < 1e6:
            break
        point = point + correction
    return barrier.strategies(best, prior, 0.0) if least < 10 * TOLERANCE else None


def follow(barrier: Barrier, prior: Floats, values: Floats, care: float) -> Iterator[Floats | None]:
    """Yield once a step: strategies that may be an equilibrium, or else None.

    `values` are those of the prior. More `care` takes shorter steps. The path is given up if it is
    lost, which a longer step can cause by landing on another branch. That branch may be a loop.
    """
    point = np.append(barrier.start(prior, values), 0.0)
    onward = np.zeros_like(point)
    onward[-1] = 1
    found = _correct(barrier, prior, point, onward, np.inf)
    length, next_finish = 0.1 / care, _FIRST_FINISH
    while found is not None:
        point, tangent, _ = found
        if point[-1] > next_finish:
            next_finish = point[-1] + 2 / _STRETCH
            yield finish(barrier, point[:-1], prior)
        if not 0 <= point[-1] < _DEEPEST:
            if point[-1] > 0:
                yield barrier.strategies(point[:-1], prior, math.exp(-_STRETCH * point[-1]))
            return
        while length > _SHORTEST_STEP:
            yield None
            ahead = _correct(barrier, prior, point + length * tangent, tangent, 0.3 * length / care)
            if ahead is not None and _dot(barrier, ahead[1], tangent) > 1 - 0.15 / care:
                break
            length /= 2
        else:
            yield finish(barrier, point[:-1], prior)
            return
        found, length = ahead, min(length * (2 if ahead[2] <= 2 else 1.3), 2 / care)


def _correct(
    barrier: Barrier, prior: Floats, point: Floats, tangent: Floats, reach: float
) -> tuple[Floats, Floats, int] | None:
    """Return to the path across `tangent`, within `reach`. Give the new tangent and the effort."""
    for effort in range(1, 6):
        t = math.exp(-_STRETCH * max(point[-1], -1))
        try:
            _, correction, slope = barrier.linearise(point[:-1], prior, t)
        except np.linalg.LinAlgError:
            return None
        along, across = np.append(_STRETCH * slope, 1), np.append(correction, 0)
        agreement = _dot(barrier, along, tangent)
        if not 0 < abs(agreement) < 1e100:
            return None
        move = across - along * _dot(barrier, across, tangent) / agreement
        distance = math.sqrt(_dot(barrier, move, move))
        if not distance <= reach:
            return None
        point = point + move
        # The path's corners have a radius of about the root of t.
        if distance < 0.01 * min(math.sqrt(t), 0.3):
            length = math.copysign(math.sqrt(_dot(barrier, along, along)), agreement)
            return point, along / length, effort
        reach = 0.6 * distance
    return None


def _dot(barrier: Barrier, first: Floats, second: Floats) -> float:
    """Over x and the depth. Levels and values follow from those."""
    size = barrier.n_choices
    return float(first[:size] @ second[:size] + first[-1] * second[-1])
