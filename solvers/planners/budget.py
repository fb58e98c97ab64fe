"""What a planner may spend: its tolerance and limits, its best result so far, and its progress line."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from games.precision import ROUNDING, STALLED_GAP
from games.storage import validation
from games.storage.flat import Floats
from solvers.deadline import Deadline
from solvers.errors import LimitError

if TYPE_CHECKING:
    from rich.status import Status

MAX_ITERATIONS = 100_000
_PATIENCE = 20
_QUIET_SECONDS = 2.0


class Plan(NamedTuple):
    values: Floats  # [state] of the player planned for, or [player, state] if the sum is general
    strategies: Floats  # flat, over the legal choices of each player in turn
    gap: float


class Budget:
    """Planners report each iteration here. Use it as a context, so that the progress line goes."""

    def __init__(
        self,
        tolerance: float | None = None,
        max_iterations: int = MAX_ITERATIONS,
        time_limit: float | None = None,
        progress: bool = False,
    ) -> None:
        self.tolerance = None if tolerance is None else validation.positive("tolerance", tolerance)
        self.iterations = 0
        self._max_iterations = validation.whole_number("max_iterations", max_iterations, least=1)
        self.best: Plan | None = None
        self._deadline, self._progress = Deadline(time_limit), progress
        self._status: Status | None = None
        self._least, self._stalled = math.inf, 0

    def __enter__(self) -> Budget:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status is not None:
            self._status.stop()

    @property
    def gap(self) -> float:
        return math.inf if self.best is None else self.best.gap

    def offer(self, plan: Plan) -> None:
        """Keep the plan if it is the best so far. Its arrays must not change afterwards."""
        if self.best is None or plan.gap < self.gap:
            self.best = plan

    def tick(self) -> None:
        """Count an iteration that did not finish the job, and raise at a limit."""
        self.iterations += 1
        elapsed = self._deadline.elapsed
        if self.iterations >= self._max_iterations:
            raise self.failure(f"the limit of {self._max_iterations:,} iterations was reached")
        if self._deadline.left <= 0:
            raise self.failure(self._deadline.reason)
        if self._progress and elapsed > _QUIET_SECONDS:
            self._show(
                f"Solving: iteration {self.iterations:,}, gap {self.gap:.1e}, {elapsed:.0f} s"
            )

    def failure(self, reason: str) -> LimitError:
        return LimitError(f"{reason}; the smallest gap so far is {self.gap:.3g}")

    def is_enough(
        self, gap: float, residual: float, size: float, noise: float, rewards: Floats
    ) -> bool:
        """Whether a contracting iteration may stop. Raises if it has stalled short of that.

        `size` is that of the payoffs in play, and a residual below `noise` may be all rounding.
        Without a tolerance the aim is what rounding allows. A huge penalty can stall the residual
        short of that, and the gap is then accepted if it is small beside the ordinary payoffs.
        """
        self._stalled = self._stalled + 1 if self._least <= residual <= noise else 0
        self._least = min(self._least, residual)
        if residual <= 8 * ROUNDING * size if self.tolerance is None else gap <= self.tolerance:
            return True
        if self._stalled < _PATIENCE:
            return False
        if self.tolerance is None and gap <= STALLED_GAP * max(size, ordinary_size(rewards)):
            return True
        if self.tolerance is None:
            raise self.failure(
                "rounding keeps the values from settling; bring the largest rewards closer to the others"
            )
        raise self.failure("the tolerance is finer than rounding allows; pass a larger one")

    def _show(self, text: str) -> None:
        if self._status is None:
            from rich.console import Console

            self._status = Console(stderr=True).status(text)  # silent unless someone can see it
            self._status.start()
        self._status.update(text)


def ordinary_size(rewards: Floats) -> float:
    """The size of the smaller rewards, which a few huge penalties leave as it is."""
    sizes = np.abs(rewards[rewards != 0])
    return float(np.quantile(sizes, 0.1, method="lower")) if len(sizes) else 0.0
