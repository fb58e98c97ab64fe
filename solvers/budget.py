"""What a planner may spend: its tolerance and limits, its best result so far, and its progress line."""

import math
from typing import TYPE_CHECKING, NamedTuple

from games.storage import validation
from games.storage.flat import Floats
from solvers.deadline import Deadline
from solvers.errors import LimitError

if TYPE_CHECKING:
    from rich.status import Status

MAX_ITERATIONS = 100_000
TOO_FINE = "the tolerance is finer than rounding allows; pass a larger one"
_QUIET_SECONDS = 2.0


class Plan(NamedTuple):
    """Optimal play, and these strategies, are worth within half a gap of the values."""

    values: Floats  # [state] of the player planned for, or [player, state] if the sum is general
    strategies: Floats  # flat, over the legal choices of each player in turn
    gaps: Floats  # [state]
    bias: Floats | None = None  # like the values, if those are long-run averages

    @property
    def gap(self) -> float:
        return float(self.gaps.max())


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
        self.iterations = self._in_this_part = 0
        self._max_iterations = validation.whole_number("max_iterations", max_iterations, least=1)
        self.best: Plan | None = None
        self.shortfall: str | None = None
        """Why the plan that is being made will not do, though its gaps are true."""
        self._deadline, self._progress = Deadline(time_limit), progress
        self._status: Status | None = None

    def __enter__(self) -> Budget:
        return self

    def __exit__(self, *_: object) -> None:
        if self._status is not None:
            self._status.stop()

    def offer(self, plan: Plan) -> None:
        """Keep the plan if it is the best so far. Its arrays must not change afterwards."""
        if self.best is None or plan.gap < self.best.gap:
            self.best = plan

    def aside(self) -> Budget:
        """For a job within an iteration, which shares only the time limit."""
        inner = Budget()
        inner._deadline = self._deadline
        return inner

    def start_part(self) -> None:
        """The parts of a problem are solved in turn, and `iterations` is the most that one took."""
        self._in_this_part = 0
        self._deadline.require_time()

    def tick(self, gap: float = math.inf) -> None:
        """Count an iteration that did not finish the job, and raise at a limit."""
        self._in_this_part += 1
        self.iterations = max(self.iterations, self._in_this_part)
        if self.iterations >= self._max_iterations:
            raise LimitError(f"the limit of {self._max_iterations:,} iterations was reached")
        self._deadline.require_time()
        if self._progress and (elapsed := self._deadline.elapsed) > _QUIET_SECONDS:
            known = f", gap {gap:.1e}" * (gap < math.inf)
            self._show(f"Solving: iteration {self._in_this_part:,}{known}, {elapsed:.0f} s")

    def _show(self, text: str) -> None:
        if self._status is None:
            from rich.console import Console

            self._status = Console(stderr=True).status(text)  # silent unless someone can see it
            self._status.start()
        self._status.update(text)
