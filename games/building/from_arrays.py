"""Tabulates a game from arrays of rewards and transition probabilities."""

from collections.abc import Hashable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from games.storage import validation
from games.storage.flat import Outcomes, full_layout, ragged_layout
from games.storage.space import Space
from games.storage.transitions import Sparse, outcomes_from

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix

type Transitions = ArrayLike | sparray | spmatrix
type Labels = Iterable[Hashable]


def tabulate_game(
    rewards: ArrayLike,
    transitions: Transitions,
    states: Labels | None,
    actions: Sequence[Labels | None] | None,
) -> tuple[Space, Outcomes]:
    table = validation.numbers("rewards", rewards)
    if table.ndim < 3 or table.ndim != len(table) + 2 or not table.size:
        raise ValueError(
            "rewards must have shape [player, state, a0, a1, ...], with one action axis for each "
            f"player and no empty axis, not {table.shape}"
        )
    n_players, n_states, *n_actions = table.shape
    if actions is not None and (
        len(actions) != n_players or any(isinstance(own, str) for own in actions)
    ):
        raise ValueError(f"actions must hold a list for each of the {n_players} players")
    action_labels = tuple(
        validation.labels(f"actions[{player}]", None if actions is None else actions[player], size)
        for player, size in enumerate(n_actions)
    )
    space = Space(_state_labels(states, n_states), action_labels, full_layout(n_states, n_actions))
    rows = _transition_rows(transitions, table.shape[1:])
    return space, outcomes_from(rows, table.reshape(n_players, -1).T, n_states)


def tabulate_mdp(
    rewards: ArrayLike, transitions: Transitions, states: Labels | None, actions: Labels | None
) -> tuple[Space, Outcomes]:
    if np.ma.isMaskedArray(rewards):
        rewards = np.ma.filled(np.ma.asarray(rewards, dtype=float), -np.inf)
    table = validation.numbers("rewards", rewards)
    if table.ndim != 2 or not table.size:
        raise ValueError(
            f"rewards must have shape [state, action], with no empty axis, not {table.shape}"
        )
    state_labels = _state_labels(states, len(table))
    legal = table != -np.inf
    sizes = legal.sum(axis=1)
    if not sizes.all():
        raise ValueError(
            f"state {state_labels[int(sizes.argmin())]!r} has no action: all its rewards are -inf"
        )
    space = Space(
        state_labels,
        (validation.labels("actions", actions, table.shape[1]),),
        ragged_layout(sizes[None], np.nonzero(legal)[1]),
    )
    rows = _transition_rows(transitions, table.shape)
    rows = rows if legal.all() else rows[legal.ravel()]
    return space, outcomes_from(rows, table[legal][:, None], len(table))


def _state_labels(states: Labels | None, n_states: int) -> Sequence[Hashable]:
    labels = validation.labels("states", states, n_states)
    if states is not None and None in labels:
        raise ValueError("states cannot hold None, which stands for the end of an episode")
    return labels


def _transition_rows(transitions: Transitions, shape: tuple[int, ...]) -> Sparse:
    """A sparse matrix of our own, with a row for each state and joint action."""
    from scipy import sparse

    n_states, n_rows = shape[0], int(np.prod(shape))
    if not sparse.issparse(transitions):
        dense = validation.numbers("transitions", transitions)
        if dense.shape != (*shape, n_states):
            raise ValueError(
                f"transitions must have shape [state, action, ..., next_state] = "
                f"{(*shape, n_states)} to match rewards, not {dense.shape}"
            )
        return sparse.csr_array(dense.reshape(n_rows, n_states))
    if transitions.shape != (n_rows, n_states):
        raise ValueError(
            f"sparse transitions must have shape [state * n_actions + action, next_state] = "
            f"{(n_rows, n_states)} to match rewards, not {transitions.shape}"
        )
    rows = sparse.csr_array(transitions, dtype=np.float64, copy=True)  # type: ignore[call-overload]
    try:
        rows.check_format(full_check=True)  # scipy lets a next state be out of range otherwise
    except ValueError as error:
        raise ValueError(f"sparse transitions are malformed: {error}") from None
    return rows
