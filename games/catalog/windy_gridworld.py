"""Sutton and Barto's windy gridworld, with the gusts that Sisikoglu, Epelman and Smith give it."""

from dataclasses import replace
from typing import Literal, get_args

from games.model.board import COMPASS, Board, Cell
from games.model.game import Dynamics, Game
from games.storage import validation

type Gusts = Literal["everywhere", "windy", "nowhere"]

START, GOAL = (3, 0), (3, 7)
BOARD = Board(7, 10, goals=(GOAL,), wind=(0, 0, 0, 1, 1, 1, 2, 2, 1, 0))


def windy_gridworld(*, moves: int = 8, gusts: Gusts = "everywhere", discount: float = 1.0) -> Game:
    """Reach the goal in few steps, each of which pays -1, while the wind pushes upward.

    `moves` is 4, 8 with the diagonals, or 9 with standing still. In the columns that `gusts` names,
    the wind is one more or less than its mean, or the mean itself, with equal chance.
    """
    validation.one_of("moves", moves, (4, 8, 9))
    validation.one_of("gusts", gusts, get_args(Gusts.__value__))

    def winds(cell: Cell) -> tuple[int, ...]:
        mean = BOARD.wind[cell[1]]
        gusty = gusts == "everywhere" or (gusts == "windy" and mean > 0)
        return (mean - 1, mean, mean + 1) if gusty else (mean,)

    def evolve(cell: Cell, move: str, wind: int) -> Cell | None:
        down, right = COMPASS[move]
        landing = BOARD.clip(cell[0] + down - wind, cell[1] + right)
        return None if landing == GOAL else landing

    problem = Dynamics.from_costs(
        start=START,
        actions=lambda cell: list(COMPASS)[:moves],
        cost=lambda cell, move, wind: 1,
        evolve=evolve,
        disturbances=winds,
        discount=discount,
        shared_law=lambda cell: cell[1],
        name="windy_gridworld",
    )
    on_board = replace(problem, board=BOARD)
    return on_board.with_law(lambda cell: dict.fromkeys(winds(cell), 1 / len(winds(cell))))
