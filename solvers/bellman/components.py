"""What the graph of transitions alone decides: where play ends, comes to rest, or goes on for ever."""

from collections.abc import Hashable, Sequence

import numpy as np

from games.storage.flat import Booleans, Integers, owners
from games.storage.transitions import Backward, Sparse
from solvers.bellman.rows import Model
from solvers.errors import UnboundedError

_STEP_LENGTH = 0.001  # what a step adds to a way's length, besides its unlikeliness


def endless_states(moves: Sparse) -> Booleans:
    """The states of a chain's closed classes, from which the episode never ends."""
    from scipy.sparse import csgraph

    _, classes = csgraph.connected_components(moves[:, :-1], connection="strong")
    sources, targets = moves.nonzero()
    leaving = classes[sources] != np.append(classes, -1)[targets]
    return ~np.isin(classes, classes[sources[leaving]])


def reaching(moves: Sparse, targets: Booleans) -> Booleans:
    from scipy.sparse import csgraph

    if not targets.any():
        return targets
    backward = moves[:, :-1].T
    return np.isfinite(csgraph.dijkstra(backward, indices=np.flatnonzero(targets), min_only=True))


def resting_rows(model: Model) -> Integers:
    """For each state, a row from which nothing need ever be paid again, or -1."""
    safe = model.reward == 0
    if safe.any():
        risky: set[int] = set()
        backward = Backward(model.row_start, model.matrix())
        list(backward.forced(np.flatnonzero(~safe).tolist(), risky))
        safe[list(risky)] = False
    return np.maximum.reduceat(np.where(safe, np.arange(len(safe)), -1), model.row_start[:-1])


def rows_toward_the_end(model: Model, at_rest: Booleans, states: Sequence[Hashable]) -> Integers:
    """For each other state, the first row on its likeliest way to the end or to a state at rest."""
    from scipy import sparse
    from scipy.sparse import csgraph

    moves, n_states, n_rows = model.matrix(), len(at_rest), len(model.reward)
    moves.data = _STEP_LENGTH - np.log(moves.data)
    choices = sparse.csr_array(
        (np.full(n_rows, _STEP_LENGTH), (owners(model.row_start), np.arange(n_rows))),
        (n_states + 1, n_rows),
    )
    backward = sparse.block_array([[None, choices], [moves, None]]).T
    ends = np.flatnonzero(np.append(at_rest, True))
    distance, way, _ = csgraph.dijkstra(
        backward, indices=ends, return_predecessors=True, min_only=True
    )
    if np.isinf(distance[:n_states]).any():
        raise UnboundedError(
            f"from state {states[int(distance[:n_states].argmax())]!r} play can neither end nor "
            "stop paying, so its total reward is unbounded; use a discount below 1"
        )
    return way[:n_states].astype(np.int64) - (n_states + 1)
