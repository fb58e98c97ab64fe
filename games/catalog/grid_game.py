"""The two general-sum grid games of Hu and Wellman (2003)."""

import itertools
from dataclasses import replace

from games.building.from_rules import Outcome
from games.model.board import COMPASS, Board, Cell
from games.model.game import Game
from games.storage import validation

type Cells = tuple[Cell, ...]

STARTS = ((2, 0), (2, 2))
GOALS = {1: ((0, 2), (0, 0)), 2: ((0, 1), (0, 1))}
GOAL_REWARD, COLLISION_REWARD = 100, -1


def grid_game(number: int = 1, *, moves_into_walls: bool = False, discount: float = 0.99) -> Game:
    """Two players cross a 3 by 3 grid from the bottom corners. A state is the pair of their cells.

    In game 1 each has the opposite top corner for a goal. In game 2 they share the top centre, and
    going up from a bottom corner works half the time. Reaching one's goal pays 100 and ends the
    game. Two who would land in one cell that is no goal get -1 and stay. With `moves_into_walls`,
    as in Littman (2001), such a move is legal and leaves the player where it is.

    >>> grid_game(1).n_states, grid_game(2).n_states
    (57, 56)
    """
    goals = GOALS[validation.one_of("number", number, (1, 2))]
    board = Board(3, 3, goals=tuple(dict.fromkeys(goals)))

    def neighbour(cell: Cell, move: str) -> Cell:
        return board.clip(cell[0] + COMPASS[move][0], cell[1] + COMPASS[move][1])

    def actions(cells: Cells) -> list[list[str]]:
        return [
            [m for m in "NSEW" if moves_into_walls or neighbour(cell, m) != cell] for cell in cells
        ]

    def landings(cell: Cell, move: str) -> list[tuple[float, Cell]]:
        if number == 2 and cell in STARTS and move == "N":
            return [(0.5, neighbour(cell, move)), (0.5, cell)]
        return [(1, neighbour(cell, move))]

    def result(cells: Cells, landed: Cells) -> tuple[Cells | None, list[int]]:
        arrived = [cell == goal for cell, goal in zip(landed, goals)]
        if any(arrived):
            return None, [GOAL_REWARD * one for one in arrived]
        return (cells, [COLLISION_REWARD] * 2) if landed[0] == landed[1] else (landed, [0, 0])

    def outcomes(cells: Cells, moves: tuple[str, ...]) -> list[Outcome[Cells]]:
        both = itertools.product(*map(landings, cells, moves))
        return [(p * q, *result(cells, (first, second))) for (p, first), (q, second) in both]

    grid = [(row, column) for row in range(3) for column in range(3)]
    pairs = itertools.product(*([cell for cell in grid if cell != goal] for goal in goals))
    start: dict[Cells, float] = {
        pair: float(pair == STARTS) for pair in pairs if pair[0] != pair[1]
    }
    game = Game.from_rules(start, actions, outcomes, discount=discount, name=f"grid_game_{number}")
    return replace(game, board=board)
