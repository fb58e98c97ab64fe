"""The rule of a learner that takes all the others for one opponent."""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled
from games.storage.flat import Floats, Integers
from marl.agent import Seat
from marl.learners.memory import Within
from marl.learners.rules.stage import Stage, table_shapes
from solvers.stage.kernels import (
    SUPPORT_SIZE,
    Workspace,
    new_workspace,
    remember_support,
    solve_minimax,
    solve_on_support,
)


@compiled
class Minimax(NamedTuple):
    """The strategy that secures the most if all the others are against the learner."""

    workspace: Workspace
    others_strategy: Floats
    supports: Integers  # [state, SUPPORT_SIZE], of each state's last solution
    shapes: Integers  # [state, 2]

    @classmethod
    def for_seat(cls, seat: Seat) -> Minimax:
        own, others = table_shapes(seat)
        return cls(
            new_workspace(own, others, unit=seat.outline.reward_unit),
            np.empty(others.max()),
            np.zeros((seat.n_states, SUPPORT_SIZE), np.int32),
            np.column_stack([own, others]),
        )

    def solve(self, stage: Stage) -> None:
        payoffs, support = stage.table[0], self.supports[stage.state]
        value = solve_on_support(payoffs, support, self.workspace.unit, stage.strategy)
        if np.isnan(value):
            others = block(self.others_strategy, 0, (payoffs.shape[1],))
            value, _ = solve_minimax(payoffs, self.workspace, stage.strategy, others)
            remember_support(payoffs, stage.strategy, others, support)
        stage.values[0] = value

    def learned(self) -> dict[str, object]:
        return {"supports": Within(self.supports, 0, np.repeat(self.shapes - 1, 3, axis=1))}
