"""What a stage rule is handed, and what it must do."""

from typing import NamedTuple, Protocol

import numpy as np

from games.storage.flat import Floats, Integers
from marl.agent import Seat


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
    """It may offer two more methods.

    `observe(stage, own, others)` is told after each step which entry of the table was played.
    `score(stage, scores)` writes what each own action is worth, for Boltzmann exploration.
    """

    def solve(self, stage: Stage) -> None: ...


class LearningRule(Protocol):
    def observe(self, stage: Stage, own: int, others: int) -> None: ...


def table_shapes(seat: Seat) -> tuple[Integers, Integers]:
    """By state, how many actions the seat has, and how many joint actions the others have."""
    own = np.diff(seat.layout.choice_start[seat.player])
    return own, np.diff(seat.layout.joint_start) // own
