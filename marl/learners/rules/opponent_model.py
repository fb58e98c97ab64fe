"""The rule of a joint-action learner (Claus and Boutilier 1998)."""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled
from games.storage.flat import Floats, Integers, offsets
from marl.agent import Seat
from marl.learners.memory import finite
from marl.learners.rules.stage import Stage, table_shapes
from solvers.stage.kernels import share_among_best


@compiled
class OpponentModel(NamedTuple):
    """A best reply to how often the others have played each of their joint actions in the state."""

    start: Integers  # [state + 1]
    counts: Floats

    @classmethod
    def for_seat(cls, seat: Seat) -> OpponentModel:
        start = offsets(table_shapes(seat)[1])
        return cls(start, np.zeros(start[-1]))

    def observe(self, stage: Stage, own: int, others: int) -> None:
        self.counts[self.start[stage.state] + others] += 1

    def solve(self, stage: Stage) -> None:
        self.score(stage, stage.strategy)
        stage.values[0] = share_among_best(stage.strategy, stage.strategy)

    def score(self, stage: Stage, scores: Floats) -> None:
        counts, seen = block(self.counts, self.start[stage.state], (stage.table.shape[2],)), 0.0
        for count in counts:
            seen += count
        prior = 0.0 if seen else 1.0  # uniform, until there is anything to go by
        for own in range(len(scores)):
            total = 0.0
            for others in range(len(counts)):
                total += (counts[others] + prior) * stage.table[0, own, others]
            scores[own] = total / (seen + prior * len(counts))

    def learned(self) -> dict[str, object]:
        return {"counts": finite(self.counts)}
