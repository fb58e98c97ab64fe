"""How the states of a game depend on each other: only through the values that follow each action."""

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from games.model.game import Game
from games.storage.flat import Floats, owners
from games.storage.transitions import transition_matrix

_ALWAYS_DENSE = 60  # states
_DENSE_SYSTEM = 1200  # unknown values, up to which sparse factors seldom pay


class Coupling:
    def __init__(self, game: Game) -> None:
        start, probability, _, _ = game.outcomes
        moves = transition_matrix(start, probability, game.episodic_next_state, game.n_states)
        dense = game.n_states <= _ALWAYS_DENSE or 4 * moves.nnz > np.prod(moves.shape)
        self._moves = game.discount * (moves.toarray() if dense else moves)[:, :-1]
        self._joint_start = game.space.layout.joint_start
        self.joint_state = owners(self._joint_start)

    def changes(self, values: Floats) -> Floats:
        """`[player, joint]`: the discounted next value less the present one, from `[state, player]`."""
        return (self._moves @ values - values[self.joint_state]).T

    def solve(self, weights: Floats, sides: Floats) -> Floats:
        """The values `[state, player, side]` whose weighted changes add up to `sides` in each state.

        `weights[p, q, joint]` is how much player q's change there counts in player p's equation.
        """
        n_states, n_players, n_sides = sides.shape
        pairs = np.arange(n_players**2)
        starts = np.append(pairs[:, None] * weights.shape[2] + self._joint_start[:-1], weights.size)
        joints = np.tile(np.arange(weights.shape[2]), len(pairs))
        # A row for each p, q and state, and a column for each next state.
        rows = sparse.csr_array((weights.ravel(), joints, starts)) @ self._moves
        own = np.add.reduceat(weights.ravel(), starts[:-1])
        places = np.arange(len(own)), np.arange(len(own)) % n_states
        right = sides.swapaxes(0, 1).reshape(-1, n_sides)

        if sparse.issparse(rows) and len(right) > _DENSE_SYSTEM:
            stacked = sparse.csr_array(rows - sparse.csr_array((own, places)))
            pieces = [stacked[pair * n_states : (pair + 1) * n_states] for pair in pairs]
            grid = [pieces[first : first + n_players] for first in pairs[::n_players]]
            try:
                values = linalg.splu(sparse.block_array(grid, format="csc")).solve(right)
            except RuntimeError as error:
                raise np.linalg.LinAlgError(error) from None
        else:
            rows = rows if isinstance(rows, np.ndarray) else rows.toarray()
            rows[places] -= own
            system = rows.reshape(n_players, n_players, n_states, n_states).swapaxes(1, 2)
            values = np.linalg.solve(system.reshape(len(right), -1), right)
        return values.reshape(n_players, n_states, n_sides).swapaxes(0, 1)
