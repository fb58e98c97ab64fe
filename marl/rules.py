"""Stage rules: one state's table in; a strategy and values out, for acting and for bootstrapping."""

from typing import Any, NamedTuple, Protocol

import numpy as np

from games.storage import Floats, Integers
from games.validation import SUM_TOLERANCE
from marl.agent import Seat
from marl.faults import BAD_STRATEGY, BAD_VALUE, fail
from solvers.compilation import block, compiled
from solvers.stage.lemke_howson import ANY_LABEL, solve_nash, transpose
from solvers.stage.pivoting import Workspace, workspace
from solvers.stage.pure import share_among
from solvers.stage.simplex import solve_minimax
from solvers.stage.support import remember_support, solve_on_support


class Stage(NamedTuple):
    """One state's table, and the arrays for a rule to fill. It covers the legal actions only."""

    state: int
    table: Floats
    """`[player, own action, others' joint action]`; the learner is first, others in seat order."""
    strategy: Floats
    """To fill: the probability of each own action."""
    values: Floats
    """To fill: the state's value for each player in the table."""


class StageRule(Protocol):
    def solve(self, stage: Stage) -> None: ...


@compiled
class Greedy(NamedTuple):
    """The own action with the largest entry, with ties shared evenly."""

    def solve(self, stage: Stage) -> None:
        entries = block(stage.table, 0, stage.strategy.shape)
        best = entries[0]
        for action in range(1, len(entries)):
            best = max(best, entries[action])
        share_among(entries, best, stage.strategy)
        stage.values[0] = best


@compiled
class Minimax(NamedTuple):
    """The strategy that secures the most if all the others are against the learner."""

    room: Workspace
    others_strategy: Floats
    supports: Integers  # [state, 4], of each state's last solution

    @classmethod
    def for_seat(cls, seat: Seat) -> "Minimax":
        return cls(*_working_space(seat), np.zeros((seat.n_states, 4), np.int32))

    def solve(self, stage: Stage) -> None:
        payoffs, support = stage.table[0], self.supports[stage.state]
        value = solve_on_support(payoffs, support, stage.strategy)
        if np.isnan(value):
            others = block(self.others_strategy, 0, (payoffs.shape[1],))
            value, _ = solve_minimax(payoffs, self.room, stage.strategy, others)
            remember_support(stage.strategy, others, support)
        stage.values[0] = value


@compiled
class Nash(NamedTuple):
    """The equilibrium that `solvers.nash` gives for the two players' tables."""

    player: int
    room: Workspace
    other_strategy: Floats

    @classmethod
    def for_seat(cls, seat: Seat) -> "Nash":
        if seat.n_players != 2:
            raise ValueError(
                "Nash learners solve bimatrix games by Lemke-Howson, so they need two players, "
                f"not {seat.n_players}"
            )
        return cls(seat.player, *_working_space(seat))

    def solve(self, stage: Stage) -> None:
        _, n_own, n_other = stage.table.shape
        own = stage.table[0], stage.strategy
        other = (
            block(self.room.spare, 0, (n_other, n_own)),
            block(self.other_strategy, 0, (n_other,)),
        )
        transpose(stage.table[1], other[0])
        # In seat order, or two learners with equal tables would choose different equilibria.
        row, column = (own, other) if self.player == 0 else (other, own)
        found = solve_nash(row[0], column[0], ANY_LABEL, self.room, row[1], column[1])
        stage.values[self.player], stage.values[1 - self.player] = found[0], found[1]


@compiled
class Checked(NamedTuple):
    """A user's rule, with its answer checked before a learner relies on it."""

    rule: Any
    player: int
    scratch: Floats  # for a copy of the table, which the rule may then write to

    @classmethod
    def for_seat(cls, rule: Any, seat: Seat) -> "Checked":
        if not hasattr(rule, "solve"):
            raise ValueError(f"a stage rule needs a solve(stage) method, which {rule!r} lacks")
        return cls(
            rule, seat.player, np.empty(seat.n_players * np.diff(seat.layout.joint_start).max())
        )

    def solve(self, stage: Stage) -> None:
        for action in range(len(stage.strategy)):
            stage.strategy[action] = 0.0
        for player in range(len(stage.values)):
            stage.values[player] = np.nan
        cells = block(stage.table, 0, (stage.table.size,))
        for cell in range(len(cells)):
            self.scratch[cell] = cells[cell]
        copy = block(self.scratch, 0, stage.table.shape)
        self.rule.solve(Stage(stage.state, copy, stage.strategy, stage.values))
        total = 0.0
        for probability in stage.strategy:
            total += probability if probability >= 0 else np.inf
        if not abs(total - 1) <= SUM_TOLERANCE:
            fail(BAD_STRATEGY, self.player, stage.state, total)
        for value in stage.values:
            if not np.isfinite(value):
                fail(BAD_VALUE, self.player, stage.state, value)


def _working_space(seat: Seat) -> tuple[Workspace, Floats]:
    own = np.diff(seat.layout.choice_start[seat.player])
    others = np.diff(seat.layout.joint_start) // own
    return workspace(own, others), np.empty(others.max())
