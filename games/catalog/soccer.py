"""Littman's grid soccer, on a board of any size."""

import numpy as np

from games.model.board import COMPASS, Board, Cell
from games.model.game import Game
from games.storage import validation
from games.storage.flat import END, Booleans, Integers, Outcomes, full_layout, offsets
from games.storage.space import Space

MOVES = {name: COMPASS[name] for name in ("N", "S", "E", "W", "stand")}


def soccer(
    rows: int = 4, columns: int = 5, *, discount: float = 0.9, own_goals: bool = True
) -> Game:
    """Two players and a ball (Littman 1994). Player 0 scores on the left, player 1 on the right.

    A state is `(cell of player 0, cell of player 1, holder)`, and a cell `(row, column)` from the
    top left. Both choose a move, and the moves are made in random order. A move into the other
    player fails and leaves the ball with the one who was bumped. Carrying the ball into a goal,
    which lies beside the middle of the board, ends the episode with +1 and -1.

    >>> soccer()
    Game('soccer', players=2, states=760, actions=(5, 5), discount=0.9)
    """
    rows = validation.whole_number("rows", rows, least=1)
    columns = validation.whole_number("columns", columns, least=2)
    validation.catalog_size(f"soccer on {rows} by {columns}", 100 * (rows * columns) ** 2)
    pitch = _Pitch(rows, columns, own_goals)
    space = Space(pitch.labels(), (tuple(MOVES),) * 2, full_layout(pitch.n_states, [5, 5]))

    left_cell = (pitch.goal_rows[1], columns // 4)
    right_cell = (pitch.goal_rows[0], columns - 1 - columns // 4)
    initial = np.zeros(pitch.n_states)
    initial[[space.states.index((right_cell, left_cell, holder)) for holder in (0, 1)]] = 0.5
    goals = tuple((row, column) for row in sorted(set(pitch.goal_rows)) for column in (-1, columns))
    board = Board(rows, columns, goals)
    return Game(space, pitch.outcomes(), initial, discount, "soccer", board=board)


class _Pitch:
    """The rules, applied to arrays `[state, action 0, action 1]` so that large boards build fast."""

    def __init__(self, rows: int, columns: int, own_goals: bool) -> None:
        self.cells = [(row, column) for row in range(rows) for column in range(columns)]
        self.goal_rows = ((rows - 1) // 2, rows // 2)
        self.own_goals = own_goals

        aimed = np.array(self.cells)[:, None] + np.array(list(MOVES.values()))
        row, column = aimed[..., 0], aimed[..., 1]
        target = row.clip(0, rows - 1) * columns + column.clip(0, columns - 1)
        self.target = target.astype(np.int32)  # [cell, move]
        side = (column < 0).astype(np.int8) - (column == columns)
        self.goal = side * np.isin(row, self.goal_rows)  # [cell, move], as player 0's reward

        possible = np.repeat(~np.eye(len(self.cells), dtype=bool)[..., None], 2, axis=2)
        self.situations = np.array(np.nonzero(possible), dtype=np.int32)  # cell, cell, holder
        self.n_states = self.situations.shape[1]
        self.number = np.cumsum(possible, dtype=np.int32).reshape(possible.shape) - 1

    def labels(self) -> tuple[tuple[Cell, Cell, int], ...]:
        situations = zip(*self.situations.tolist())
        return tuple((self.cells[a], self.cells[b], holder) for a, b, holder in situations)

    def outcomes(self) -> Outcomes:
        by_order = zip(self._play(order=(0, 1)), self._play(order=(1, 0)))
        next_state, score = (np.stack(pair, axis=-1).reshape(-1, 2) for pair in by_order)
        order_matters = (next_state[:, 0] != next_state[:, 1]) | (score[:, 0] != score[:, 1])
        kept = np.column_stack([np.ones_like(order_matters), order_matters])
        sizes = order_matters + np.int8(1)
        rewards = np.column_stack([score[kept], -score[kept]]).astype(float)
        return Outcomes(offsets(sizes), np.repeat(1 / sizes, sizes), next_state[kept], rewards)

    def _play(self, order: tuple[int, int]) -> tuple[Integers, Integers]:
        """The next state and player 0's reward, when the players move in this order."""
        *cells, holder = self.situations[:, :, None, None]
        moves = np.indices((len(MOVES), len(MOVES)), sparse=True)
        score = np.zeros((self.n_states, len(MOVES), len(MOVES)), dtype=np.int8)
        for mover in order:
            other = 1 - mover
            goal = self.goal[cells[mover], moves[mover]]
            scores = (holder == mover) & (score == 0) & self._counts(goal, mover)
            score = np.where(scores, goal, score)
            target = self.target[cells[mover], moves[mover]]
            bumps = target == cells[other]
            cells[mover] = np.where(bumps, cells[mover], target)
            holder = np.where(bumps, other, holder)
        return np.where(score == 0, self.number[cells[0], cells[1], holder], END), score

    def _counts(self, goal: Integers, mover: int) -> Booleans:
        return goal != 0 if self.own_goals else goal == (1, -1)[mover]
