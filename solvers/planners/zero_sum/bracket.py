"""What the best strategies so far are proved to secure, by exact replies to them."""

import numpy as np

from games.precision import STALLED_GAP, TINY, TOLERANCE
from games.storage.flat import Floats
from solvers.budget import Plan
from solvers.core.job import Job
from solvers.criteria import Stationary
from solvers.errors import LimitError, SolverError
from solvers.planners.zero_sum.duel import Duel


class Bracket:
    """The two players' strategies may come from different proposals."""

    def __init__(self, duel: Duel, criterion: Stationary, job: Job) -> None:
        self._duel, self._criterion, self._job = duel, criterion, job
        self._strategies = np.full(len(duel.space.layout.choice_action), np.nan)
        self._replies: dict[int, Plan] = {}  # by the side that replies
        self._refusal: SolverError | None = None

    @property
    def has_both_sides(self) -> bool:
        return len(self._replies) == 2

    def offer(self, strategies: Floats) -> None:
        for side in (0, 1):
            fixed = self._duel.choices(1 - side)
            if np.array_equal(strategies[fixed], self._strategies[fixed]):
                continue
            try:
                reply = self._criterion.secured(
                    self._duel.against(strategies, side), self._job.aside(self._job.aim / 4)
                )
            except LimitError:
                raise
            except SolverError as error:  # later strategies may do better
                self._refusal = error
                continue
            if side not in self._replies or _is_lower(reply, self._replies[side]):
                self._replies[side], self._strategies[fixed] = reply, strategies[fixed]

    def is_closed(self) -> bool:
        if not self.has_both_sides:
            return False
        if self._job.aim and self.plan().gap <= self._job.aim:
            return True
        # A stage game is solved no finer than the smallest reward calls for.
        return not self._excess(
            TOLERANCE, 0 if self._duel.takes_turns else self._duel.workspace.unit
        ).any()

    def plan(self) -> Plan:
        if not self.has_both_sides:
            raise LimitError(
                f"no stationary strategies pass the check; against the last, {self._refusal}"
            )
        ceiling, floor = self._replies[0], self._replies[1]
        gaps = np.abs(ceiling.values + floor.values) + np.maximum(ceiling.gaps, floor.gaps)
        return Plan((ceiling.values - floor.values) / 2, self._strategies.copy(), gaps)

    def shortfall(self) -> str | None:
        """Why the plan will not do. Without a tolerance, a value that nothing attains is allowed for."""
        tolerance = self._job.budget.tolerance
        excess = self._excess(TOLERANCE if tolerance else STALLED_GAP, self._duel.workspace.unit)
        if not excess.any() or self.plan().gap <= (tolerance or self._job.aim):
            return None
        state = int(excess.argmax())
        return (
            f"from state {self._job.name(state)!r}, the best stationary strategies found only show "
            f"that the value lies between {-self._replies[1].values[state]:z.7g} and "
            f"{self._replies[0].values[state]:z.7g}"
        )

    def _excess(self, share: float, least_size: float) -> Floats:
        ceiling, floor = self._replies[0], self._replies[1]
        sizes = np.maximum(np.abs(ceiling.values), np.abs(floor.values)).clip(least_size)
        return np.maximum(
            ceiling.values + floor.values - ceiling.gaps - floor.gaps - share * sizes, 0
        )


def _is_lower(reply: Plan, other: Plan) -> bool:
    """On the whole, with each state on its own scale. The gaps decide only where nothing else does."""
    new, old = reply.values + reply.gaps / 2, other.values + other.gaps / 2
    changes = (new - old) / (np.abs(new) + np.abs(old) + TINY)
    is_real = np.abs(new - old) > reply.gaps + other.gaps
    return bool((changes[is_real] if is_real.any() else changes).sum() < 0)
