"""Step sizes, and the larger steps that a patient learner needs for the level of its values.

Values build up over about one horizon, and the usual steps shrink long before that if the horizon is
in the thousands. Larger steps for each entry would drown the differences between actions in noise,
and the largest entry would then be too high. So the larger step moves a state's entries together.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import compiled
from games.storage.flat import END, Booleans, Floats
from marl.learners.memory import Within
from marl.learners.schedules import Schedule, visit_decay
from marl.learners.table import Table
from solvers.criteria import criterion_of
from solvers.stage.kernels import largest

USUAL_HORIZON = 100
"""The longest horizon that the default schedules are made for."""


@compiled
class Levels(NamedTuple):
    """The discount alone would not do for the horizon: where episodes are short, large steps only add
    noise. So each entry learns its own, as it learns its value."""

    discount: float
    horizons: Floats  # [entry]: the discounted length of play from there, or empty
    has_ended: Booleans  # [1]

    def are_kept(self) -> bool:
        return len(self.horizons) > 0

    def step_size(
        self, table: Table, schedule: Schedule, state: int, entry: int, steps: int
    ) -> float:
        """What the level moves by, on top of the entry's own step. Exploring moves leave it alone."""
        stage, visits = table.stage(state), float(table.visits[entry])
        own = (entry - table.entry_start[state]) // stage.table.shape[2]
        stretch = max(2 * self.horizons[entry] / USUAL_HORIZON, 1.0)
        surplus = schedule.at(visits / stretch, steps) - schedule.at(visits, steps)
        return surplus * stage.strategy[own] / largest(stage.strategy)

    def move(self, table: Table, state: int, entry: int, which: int, amount: float) -> None:
        """An entry after which play ends sooner moves less."""
        for other in range(table.entry_start[state], table.entry_start[state + 1]):
            share = min(self.horizons[other] / self.horizons[entry], 1.0)
            table.add(state, other, which, share * amount)

    def learn_horizon(self, table: Table, entry: int, next_state: int, steps: int) -> None:
        if next_state == END and not self.has_ended[0]:  # until now, play seemed to go on for ever
            self.has_ended[0] = True
            for other in range(len(self.horizons)):
                self.horizons[other] = min(self.horizons[other], steps + 1)
        ahead = 0.0 if next_state == END else self._horizon_of(table, next_state)
        delay = 2 * max(self.horizons[entry], USUAL_HORIZON)
        error = 1 + self.discount * ahead - self.horizons[entry]
        self.horizons[entry] += error * delay / (delay + table.visits[entry])

    def _horizon_of(self, table: Table, state: int) -> float:
        """Under the learner's strategy, with the others playing as they have been."""
        stage, total, mass = table.stage(state), 0.0, 0.0
        first, n_others = table.entry_start[state], stage.table.shape[2]
        for own in range(len(stage.strategy)):
            for entry in range(first + own * n_others, first + (own + 1) * n_others):
                weight = stage.strategy[own] * table.visits[entry]
                total, mass = total + weight * self.horizons[entry], mass + weight
        return total / mass if mass > 0 else self.horizons[first]

    def learned(self) -> dict[str, object]:
        return {
            "horizons": Within(self.horizons, 1, np.finfo(float).max),
            "has_ended": self.has_ended,
        }


def default_step_size(discount: float, trace_decay: float) -> Schedule:
    """Averages noise away like `1 / visits`, but forgets early targets within about one horizon.

    A trace can pile up to `1 / (1 - discount * trace_decay)`, and a larger start would overshoot.
    """
    horizon = max(5, 1 / max(1 - discount, 1 / USUAL_HORIZON))
    return visit_decay(1, start=max(1 - discount * trace_decay, 1 / USUAL_HORIZON), delay=horizon)


def new_levels(discount: float, n_entries: int, *, wanted: bool) -> Levels:
    are_kept = wanted and 1 - discount < 1 / USUAL_HORIZON
    criterion = criterion_of(discount)
    longest = criterion.reach if criterion.contracts else float(USUAL_HORIZON)
    return Levels(discount, np.full(n_entries if are_kept else 0, longest), np.zeros(1, bool))
