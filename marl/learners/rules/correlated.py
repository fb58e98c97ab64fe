"""The rule of Correlated-Q (Greenwald and Hall 2003)."""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled
from games.storage.flat import Floats, Integers, Layout
from marl.agent import Seat
from marl.learners.memory import finite
from marl.learners.rules.stage import Stage
from solvers.stage.kernels import (
    CorrelatedWorkspace,
    correlated_workspace,
    dot,
    solve_correlated,
)


@compiled
class Correlated(NamedTuple):
    """The best correlated equilibrium for an objective. The strategy is the learner's share of it."""

    player: int
    objective: int
    layout: Layout
    sizes: Integers  # [state, player]
    recommendations: Floats  # [joint action]
    payoffs: Floats  # for one state's table in seat order, so that equal tables choose alike
    workspace: CorrelatedWorkspace

    @classmethod
    def for_seat(cls, seat: Seat, objective: int) -> Correlated:
        layout = seat.layout
        sizes = np.diff(layout.choice_start)
        payoffs = np.empty(seat.n_players * np.diff(layout.joint_start).max())
        recommendations, by_state = np.zeros(layout.joint_start[-1]), sizes.T.copy()
        workspace = correlated_workspace(sizes, coarse=False, unit=seat.outline.reward_unit)
        return cls(seat.player, objective, layout, by_state, recommendations, payoffs, workspace)

    def solve(self, stage: Stage) -> None:
        n_players, n_own, n_others = stage.table.shape
        payoffs = block(self.payoffs, 0, (n_players, n_own * n_others))
        run, joint = self.layout.stride(self.player, stage.state), 0
        for first in range(0, n_others, run):
            for own in range(n_own):
                for others in range(first, first + run):
                    for which in range(n_players):
                        payoffs[self._seat_of(which), joint] = stage.table[which, own, others]
                    joint += 1

        chances = block(self.recommendations, self.layout.joint_start[stage.state], (joint,))
        sizes = self.sizes[stage.state]
        solve_correlated(payoffs, sizes, self.objective, False, self.workspace, chances)
        for which in range(n_players):
            stage.values[which] = dot(payoffs[self._seat_of(which)], chances)
        for own in range(n_own):
            stage.strategy[own] = 0.0
            for first in range(own * run, len(chances), n_own * run):
                for joint in range(first, first + run):
                    stage.strategy[own] += chances[joint]

    def learned(self) -> dict[str, object]:
        return {"recommendations": finite(self.recommendations)}

    def _seat_of(self, which: int) -> int:
        return self.player if which == 0 else which - (which <= self.player)
