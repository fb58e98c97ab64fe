"""When an iterative planner may stop, and when it has to give up."""

import numpy as np

from games.storage import Floats
from solvers.chain import ROUNDING
from solvers.errors import SolverError

MAX_ITERATIONS = 100_000
_PATIENCE = 20


class Accuracy:
    """Turns Bellman residuals into a bound on the gap, and watches it fall.

    Without a tolerance, the aim is what rounding allows. Should the residual stall short of that, it
    is still accepted at a billionth of the values, which is what the stage solvers promise.
    """

    def __init__(self, tolerance: float | None, discount: float) -> None:
        self.gap = np.inf
        self.iterations = 0
        self._tolerance, self._discount = tolerance, discount
        self._least, self._stalled = np.inf, 0

    def reached(self, rise: float, fall: float, values: Floats) -> bool:
        """Whether to stop, when one step of deviating moves no value up or down by more than this."""
        residual, size = rise + fall, float(np.abs(values).max())
        if not np.isfinite(residual):
            raise SolverError("the values overflow; scale the rewards down")
        self.iterations += 1
        self.gap = float((residual + np.finfo(float).eps * size) / (1 - self._discount))
        if self.iterations > MAX_ITERATIONS:
            raise SolverError(f"the gap is still {self.gap:.3g} after {MAX_ITERATIONS:,} iterations")
        near_rounding = residual <= 1e-9 * size
        self._stalled = self._stalled + 1 if near_rounding and residual > self._least / 2 else 0
        self._least = min(self._least, residual)
        if self._tolerance is None:
            return residual <= 8 * ROUNDING * size or self._stalled >= _PATIENCE
        if self.gap > self._tolerance and self._stalled >= _PATIENCE:
            raise SolverError(
                f"tolerance={self._tolerance:g} is finer than rounding allows for values as large "
                f"as {size:.3g}; the gap stays near {self.gap:.3g}"
            )
        return self.gap <= self._tolerance
