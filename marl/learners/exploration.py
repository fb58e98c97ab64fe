"""How a learner departs from its rule's strategy while it trains.

`behaviour` returns a probability for each action, and the chance of a uniform move in their place.
"""

import math
from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled
from games.precision import TINY
from games.storage import validation
from games.storage.flat import Floats
from marl.agent import Seat
from marl.learners.rules.stage import Stage, StageRule
from marl.learners.schedules import Schedule, as_schedule
from solvers.stage.kernels import largest


@compiled
class Uniform(NamedTuple):
    rate: Schedule

    def behaviour(
        self, rule: StageRule, stage: Stage, visits: int, steps: int
    ) -> tuple[Floats, float]:
        return stage.strategy, self.rate.at(visits, steps)

    def for_seat(self, seat: Seat, rule: StageRule) -> Uniform:
        return self


@compiled
class Boltzmann(NamedTuple):
    temperature: Schedule
    weights: Floats

    def behaviour(
        self, rule: StageRule, stage: Stage, visits: int, steps: int
    ) -> tuple[Floats, float]:
        weights = block(self.weights, 0, stage.strategy.shape)
        rule.score(stage, weights)  # type: ignore[attr-defined]  # see for_seat
        best, total = largest(weights), 0.0
        temperature = max(self.temperature.at(visits, steps), TINY)  # a schedule may end at 0
        for action in range(len(weights)):
            shortfall = min(best - weights[action], 800 * temperature)
            weights[action] = math.exp(-shortfall / temperature)
            total += weights[action]
        for action in range(len(weights)):
            weights[action] /= total
        return weights, 0.0

    def for_seat(self, seat: Seat, rule: StageRule) -> Boltzmann:
        if not hasattr(rule, "score"):
            raise ValueError(
                f"Boltzmann exploration ranks actions by a rule's score(stage, scores), and "
                f"{type(rule).__name__} has none; a rule that mixes explores at a rate instead"
            )
        return self._replace(weights=np.empty(seat.n_actions))

    def __repr__(self) -> str:
        return f"boltzmann({self.temperature!r})"


type Explorer = Uniform | Boltzmann


def boltzmann(temperature: float | Schedule) -> Boltzmann:
    """For `exploration=`: play each action in proportion to `exp(its value / temperature)`."""
    return Boltzmann(as_schedule("temperature", temperature, validation.positive), np.empty(0))


def as_explorer(given: float | Schedule | Boltzmann) -> Explorer:
    return given if isinstance(given, Boltzmann) else Uniform(as_schedule("exploration", given))
