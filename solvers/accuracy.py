"""When an iterative planner may stop, and when it has to give up."""

import math
import sys

from solvers.chain import ROUNDING
from solvers.errors import SolverError

MAX_ITERATIONS = 100_000
_PATIENCE = 20


class Accuracy:
    """Turns Bellman residuals into a bound on the gap, and watches it fall.

    Without a tolerance the aim is what rounding allows. Payoffs of very different sizes can stall the
    residual short of that, and it is then accepted up to a millionth of the payoffs in play.
    """

    def __init__(self, tolerance: float | None, discount: float) -> None:
        self.gap = math.inf
        self.iterations = 0
        self._tolerance, self._discount = tolerance, discount
        self._least, self._stalled = math.inf, 0

    def reached(self, residual: float, size: float, largest: float) -> bool:
        """Whether to stop. `size` is that of the payoffs in play, `largest` that of all payoffs."""
        if not math.isfinite(residual):
            raise SolverError("the values overflow; scale the rewards down")
        self.iterations += 1
        self.gap = (residual + sys.float_info.epsilon * size) / (1 - self._discount)
        self._stalled = self._stalled + 1 if self._least <= residual <= 1e-8 * largest else 0
        self._least = min(self._least, residual)
        stalled = self._stalled >= _PATIENCE
        if self._tolerance is None:
            done = residual <= (1e-6 if stalled else 8 * ROUNDING) * size
        else:
            done = self.gap <= self._tolerance
        if stalled and not done:
            raise SolverError(
                f"the gap stays near {self.gap:.3g}: the tolerance is finer than rounding allows "
                f"for payoffs as large as {largest:.3g}"
            )
        if self.iterations > MAX_ITERATIONS and not done:
            raise SolverError(
                f"the gap is still {self.gap:.3g} after {MAX_ITERATIONS:,} iterations"
            )
        return done
