"""Two people carrying a couch: the general-sum game of Banerjee, Sen and Peng."""

from dataclasses import replace

from numpy.typing import ArrayLike

from games.building.from_rules import UNLIMITED, Outcome
from games.model.board import COMPASS, Board, Cell
from games.model.game import Game
from games.storage import validation

# A reconstruction. Each player's own route is worth the detour, and the goal beats shuttling.
_LOWER_ROUTE = ((0.5, 0.5, 0.5, 0.5), (0.25, 0.25, 0.25, 20), (1.5, 1.5, 1.5, 1.5))
REWARDS = (_LOWER_ROUTE, _LOWER_ROUTE[::-1])


def couch(
    *,
    reward_probability: float = 1.0,
    rewards: ArrayLike = REWARDS,
    start: Cell = (1, 0),
    goal: Cell = (1, 3),
    discount: float = 0.9,
) -> Game:
    """Both stand in one cell, and move only if they choose the same direction that stays on the grid.

    Entering a cell pays `rewards[player, row, column]` with `reward_probability`. The goal always
    pays, and ends the episode. By default player 0 prefers the lower route and player 1 the upper.
    """
    chance = validation.fraction("reward_probability", reward_probability)
    grids = validation.finite("rewards", validation.numbers("rewards", rewards))
    if grids.ndim != 3 or len(grids) != 2 or not grids.size:
        raise ValueError(f"rewards must have shape [2 players, row, column], not {grids.shape}")
    board = Board(grids.shape[1], grids.shape[2], goals=(goal,))
    validation.catalog_size("a couch on this grid", 20 * grids[0].size)
    cells = [(row, column) for row in range(board.rows) for column in range(board.columns)]
    if start not in cells or goal not in cells or start == goal:
        raise ValueError(
            f"start {start!r} and goal {goal!r} must be two different (row, column) tuples "
            f"of the {board.rows} by {board.columns} grid"
        )

    def neighbour(cell: Cell, move: str) -> Cell:
        return board.clip(cell[0] + COMPASS[move][0], cell[1] + COMPASS[move][1])

    def actions(cell: Cell) -> list[list[str]]:
        # Were walls open to choose, pushing at one would hold the other's minimax value at zero.
        return [[move for move in "NSEW" if neighbour(cell, move) != cell]] * 2

    def outcomes(cell: Cell, moves: tuple[str, ...]) -> list[Outcome[Cell]]:
        if moves[0] != moves[1]:
            return [(1, cell, (0, 0))]
        entered = neighbour(cell, moves[0])
        paid = grids[:, entered[0], entered[1]]
        if entered == goal:
            return [(1, None, paid)]
        return [(chance, entered, paid), (1 - chance, entered, (0, 0))]

    game = Game.from_rules(start, actions, outcomes, discount=discount, **UNLIMITED)
    return replace(game, name="couch", board=board)
