"""What the core is asked for, as it is passed down from a problem to its parts."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace

from games.storage.flat import Integers
from solvers.bellman.rows import Model
from solvers.budget import Budget

_USUAL_STEPS = 2000  # a guess at the length of play without a discount


@dataclass(frozen=True)
class Job:
    name: Callable[[int], Hashable]
    """The label of a state, for an error to name."""
    budget: Budget = field(default_factory=Budget)
    method: str | None = None
    aim: float = 0.0
    """A gap that will do. At 0, each state is as exact as the rounding of its own values allows."""

    def residual(self, model: Model) -> float:
        """What may be left in one step, if the aim is to be met."""
        return self.aim * (model.leak or 1 / _USUAL_STEPS) / 2.1

    def among(self, states: Integers) -> Job:
        return replace(self, name=lambda state: self.name(int(states[state])))

    def aside(self, aim: float = 0.0, method: str | None = None) -> Job:
        """For another problem on the same states, within one iteration of this one."""
        return Job(self.name, self.budget.aside(), method, aim)
