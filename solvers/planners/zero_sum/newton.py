"""Values by Shapley's iteration, or by Newton's method with that as its safeguard.

A Newton step evaluates the stage games' strategies (Pollatschek and Avi-Itzhak 1969). Taken in full
such steps can cycle, so each looks only some way ahead: further after a success, less after a failure.
If they stop beating the best residual by the discount, a Shapley step from the best point does, which
makes sure of convergence.
"""

import math
from collections.abc import Iterator

from games.precision import NOISE, ROUNDING, TOLERANCE
from games.storage.flat import Floats
from solvers.bellman.evaluator import Evaluator
from solvers.core.job import Job
from solvers.planners.zero_sum.duel import Duel, Sweep

METHODS = ("newton", "shapley")
NEWTON, SHAPLEY = METHODS

_FIRST_REACH = 3.0
_REPAIRS = 3  # Shapley steps that may follow a Newton step to make it good
_PATIENCE = 20  # steps that may pass without a new best residual


def converge(duel: Duel, values: Floats, job: Job, *, persists: bool) -> Sweep:
    """Improve `values` in place, until the residual meets the aim or stalls. Return the best sweep.

    If it `persists`, only rounding counts as a stall. Otherwise slow progress does too.
    """
    is_shapley, leak = job.method == SHAPLEY, duel.model.leak
    steps = (_shapley_steps if is_shapley else _newton_steps)(duel, values.copy())
    best = current = next(steps)
    wanted, mark, idle = job.residual(duel.model), math.inf, 0
    patience = _PATIENCE * (1 if persists else 50 if is_shapley else 2)
    while True:
        is_best = current.residual < best.residual
        best = current if is_best else best
        values[:] = best.backed_up
        if persists:
            idle = 0 if is_best or current.residual > 10 * TOLERANCE * current.largest else idle + 1
        else:
            mark, idle = (best.residual, 0) if best.residual < mark / 2 else (mark, idle + 1)
        if best.residual <= max(wanted, 4 * ROUNDING * best.size) or idle >= patience:
            return best
        job.budget.tick(2 * best.residual / leak if leak else math.inf)
        current = next(steps)


def _shapley_steps(duel: Duel, values: Floats) -> Iterator[Sweep]:
    while True:
        yield (current := duel.sweep(values))
        values = current.backed_up


def _newton_steps(duel: Duel, values: Floats) -> Iterator[Sweep]:
    leak = max(duel.model.leak, TOLERANCE)
    best = current = duel.sweep(values)
    reach, looseness, idle = _FIRST_REACH, 0.1, 0
    while True:
        yield current
        enough = (1 - leak) * current.residual
        current = duel.sweep(_look_ahead(duel, current, reach, looseness))
        for _ in range(_REPAIRS):
            if current.residual > enough:
                current = duel.sweep(current.backed_up)
        if current.residual <= enough:
            reach = min(2 * reach, 1 / NOISE)
        else:
            reach = max(min(reach, 1 / leak) / 2, 1.5)
            # A short step gains little, and a rough evaluation may have been what spoiled it.
            looseness = max(0.7 * looseness, 0.05 * leak)
        idle = 0 if current.residual <= (1 - leak) * best.residual else idle + 1
        if idle > _PATIENCE:
            current, reach, idle = duel.sweep(best.backed_up), _FIRST_REACH, 0
        best = best if idle else current


def _look_ahead(duel: Duel, current: Sweep, reach: float, looseness: float) -> Floats:
    """The values after about `reach` more steps of the current strategies."""
    chain = duel.chain(current.strategies)
    shortened = Evaluator(chain.leaking(chain.leak + chain.discount / reach))
    change = current.backed_up - current.values
    return current.values + shortened.rough(change, looseness * current.residual)
