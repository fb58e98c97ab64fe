"""The rule of a learner that ignores the other players."""

from typing import NamedTuple

from games.compilation import block, compiled
from games.storage.flat import Floats
from marl.learners.rules.stage import Stage
from solvers.stage.kernels import share_among_best


@compiled
class Greedy(NamedTuple):
    """The own action with the largest entry, with ties shared evenly."""

    def solve(self, stage: Stage) -> None:
        entries = block(stage.table, 0, stage.strategy.shape)
        stage.values[0] = share_among_best(entries, stage.strategy)

    def score(self, stage: Stage, scores: Floats) -> None:
        for action in range(len(scores)):
            scores[action] = stage.table[0, action, 0]
