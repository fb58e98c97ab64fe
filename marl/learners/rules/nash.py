"""The rules of Nash learners: any equilibrium of the two players' tables, or a preferred one."""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled
from games.storage.flat import Floats
from marl.agent import Seat
from marl.learners.rules.stage import Stage, table_shapes
from solvers.stage.kernels import (
    ANY_LABEL,
    Workspace,
    extremes,
    new_workspace,
    solve_nash,
    solve_preferred_nash,
    transpose,
)


@compiled
class Nash(NamedTuple):
    """The equilibrium that `solvers.nash` gives for this label."""

    player: int
    label: int
    workspace: Workspace
    other_strategy: Floats

    @classmethod
    def for_seat(cls, seat: Seat, label: int = ANY_LABEL) -> Nash:
        if seat.n_players != 2:
            raise ValueError(
                "Nash learners solve bimatrix games by Lemke-Howson, so they need two players, "
                f"not {seat.n_players}; correlated_q takes any number"
            )
        own, other = table_shapes(seat)
        workspace = new_workspace(own, other, unit=seat.outline.reward_unit)
        return cls(seat.player, label, workspace, np.empty(other.max()))

    def solve(self, stage: Stage) -> None:
        (A, x), (B, y) = self.in_seat_order(stage)
        label = self.label
        if label != ANY_LABEL:
            low, high = extremes(stage.table[0])
            # A path ends at one action even on a new table, where nothing would then be explored.
            label = ANY_LABEL if low == high else label % (len(x) + len(y))
        found = solve_nash(A, B, label, self.workspace, x, y)
        stage.values[self.player], stage.values[1 - self.player] = found[0], found[1]

    def in_seat_order(self, stage: Stage) -> tuple[tuple[Floats, Floats], tuple[Floats, Floats]]:
        """Each player's payoffs and strategy. In any other order, equal tables could choose apart."""
        _, n_own, n_other = stage.table.shape
        own = stage.table[0], stage.strategy
        transposed = block(self.workspace.spare, 0, (n_other, n_own))
        transpose(stage.table[1], transposed)
        other = transposed, block(self.other_strategy, 0, (n_other,))
        return (own, other) if self.player == 0 else (other, own)


@compiled
class PreferredNash(NamedTuple):
    """Of the pure equilibria and the ends of all Lemke-Howson paths, the best for an objective."""

    nash: Nash
    objective: int
    trial: Floats

    @classmethod
    def for_seat(cls, seat: Seat, objective: int) -> PreferredNash:
        return cls(Nash.for_seat(seat), objective, np.empty(sum(map(len, seat.space.actions))))

    def solve(self, stage: Stage) -> None:
        (A, x), (B, y) = self.nash.in_seat_order(stage)
        found = solve_preferred_nash(A, B, self.objective, self.nash.workspace, self.trial, x, y)
        stage.values[self.nash.player], stage.values[1 - self.nash.player] = found
