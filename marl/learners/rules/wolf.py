"""Policy hill-climbing that wins or learns fast (Bowling and Veloso 2002)."""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled
from games.model.policy import uniform_policy
from games.storage.flat import Floats, Integers
from marl.agent import Seat
from marl.learners.memory import counts, finite
from marl.learners.rules.stage import Stage
from marl.learners.schedules import Schedule
from solvers.stage.kernels import largest


@compiled
class Wolf(NamedTuple):
    """It keeps a strategy, and moves it toward the greedy one: faster while its average does better."""

    winning_rate: Schedule
    losing_factor: float
    start: Integers  # [state + 1]
    strategies: Floats
    averages: Floats
    visits: Integers  # [state], and last the total

    @classmethod
    def for_seat(cls, seat: Seat, winning_rate: Schedule, losing_factor: float) -> Wolf:
        uniform = uniform_policy(seat.space, seat.player).probabilities
        start, visits = seat.space.choice_start(seat.player), np.zeros(seat.n_states + 1, np.int64)
        return cls(winning_rate, losing_factor, start, uniform.copy(), uniform.copy(), visits)

    def solve(self, stage: Stage) -> None:
        for action in range(len(stage.strategy)):
            stage.strategy[action] = self.strategies[self.start[stage.state] + action]
        stage.values[0] = largest(block(stage.table, 0, stage.strategy.shape))

    def observe(self, stage: Stage, own: int, others: int) -> None:
        state, shape, total = stage.state, stage.strategy.shape, len(self.visits) - 1
        entries = block(stage.table, 0, shape)
        strategy = block(self.strategies, self.start[state], shape)
        average = block(self.averages, self.start[state], shape)
        rate = self.winning_rate.at(self.visits[state], self.visits[total])
        self.visits[state] += 1
        self.visits[total] += 1

        best, lead = largest(entries), 0.0
        for action in range(len(entries)):
            average[action] += (strategy[action] - average[action]) / self.visits[state]
            lead += (strategy[action] - average[action]) * (entries[action] - best)
        rate *= (1 if lead > 0 else self.losing_factor) / max(len(entries) - 1, 1)

        kept, ties = 0.0, 0
        for action in range(len(entries)):
            if entries[action] < best:
                strategy[action] = max(strategy[action] - rate, 0.0)
            kept, ties = kept + strategy[action], ties + (entries[action] == best)
        for action in range(len(entries)):
            if entries[action] == best:
                strategy[action] = max(strategy[action] + (1 - kept) / ties, 0.0)

    def learned(self) -> dict[str, object]:
        return {
            "strategies": finite(self.strategies),
            "averages": finite(self.averages),
            "visits": counts(self.visits),
        }
