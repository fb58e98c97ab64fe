"""How a rate or a temperature changes over time. Schedules are data, so all share one compilation."""

import math
from collections.abc import Callable
from typing import NamedTuple

from games.compilation import compiled
from games.storage import validation

CONSTANT, VISITS, EXPONENTIAL, LINEAR = range(4)

type Check = Callable[[str, float], float]


@compiled
class Schedule(NamedTuple):
    """What `visit_decay`, `exponential_decay` and `linear_decay` return."""

    kind: int
    start: float
    end: float
    span: float = 1.0
    power: float = 0.0

    def at(self, visits: float, steps: int) -> float:
        """The value after this many earlier visits to the entry or state, and steps in all."""
        if self.kind == CONSTANT:
            return self.start
        if self.kind == VISITS:
            share = self.span / (self.span + visits)
            if self.power != 1:
                share = math.sqrt(share) if self.power == 0.5 else share**self.power
            return max(self.end, self.start * share)
        progress = min(steps / self.span, 1.0)
        if self.kind == EXPONENTIAL:
            return self.start * math.exp(self.power * progress)
        return self.start + (self.end - self.start) * progress

    def __repr__(self) -> str:
        if self.kind == CONSTANT:
            return repr(self.start)
        if self.kind == VISITS:
            given = {"start": (self.start, 1), "end": (self.end, 0), "delay": (self.span, 1)}
            options = [
                f"{name}={value!r}" for name, (value, usual) in given.items() if value != usual
            ]
            return f"visit_decay({', '.join([repr(self.power), *options])})"
        name = "exponential_decay" if self.kind == EXPONENTIAL else "linear_decay"
        return f"{name}({self.start}, {self.end}, steps={self.span:.0f})"


def visit_decay(power: float, *, start: float = 1, end: float = 0, delay: float = 1) -> Schedule:
    """`start * (delay / (delay + n)) ** power` after `n` earlier visits, but never below `end`.

    A step size counts visits to the table entry, and exploration those to the state.

    >>> [visit_decay(1).at(visits, steps=0) for visits in range(4)]
    [1.0, 0.5, 0.3333333333333333, 0.25]
    """
    delay, power = validation.positive("delay", delay), validation.positive("power", power)
    return Schedule(VISITS, *_ends(start, end), delay, power)


def exponential_decay(start: float, end: float, *, steps: int) -> Schedule:
    """Falls by a constant factor from `start` to `end` over this many steps, then stays there."""
    start, end = _ends(validation.positive("start", start), validation.positive("end", end))
    return Schedule(EXPONENTIAL, start, end, _span(steps), math.log(end / start))


def linear_decay(start: float, end: float, *, steps: int) -> Schedule:
    """Falls in a straight line from `start` to `end` over this many steps, then stays there."""
    return Schedule(LINEAR, *_ends(start, end), _span(steps))


def as_schedule(name: str, given: float | Schedule, check: Check = validation.fraction) -> Schedule:
    if isinstance(given, Schedule):
        check(f"the highest value of {name}", max(given.start, given.end))
        return given
    if callable(given):
        raise ValueError(f"{name} must be a number or a schedule such as marl.visit_decay(0.7)")
    value = check(name, given)
    return Schedule(CONSTANT, value, value)


def _ends(start: float, end: float) -> tuple[float, float]:
    return validation.not_negative("start", start), validation.not_negative("end", end)


def _span(steps: int) -> float:
    return float(validation.whole_number("steps", steps, least=1))
