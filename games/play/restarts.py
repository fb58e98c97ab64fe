"""When training starts again by itself, because play has left some states for good."""

from typing import NamedTuple

import numpy as np

from games.model.game import Game
from games.storage.flat import Booleans, Floats, owners
from games.storage.transitions import transition_matrix

_SHORTEST_STAY = 10  # steps, on average, and the most for each state that has to be learned


class Restarts(NamedTuple):
    chance: float  # of being cut short, at each step into a state that is astray
    astray: Booleans  # [state]: no play leads from there to an end, or back to all the starts


NEVER = Restarts(0.0, np.zeros(0, bool))


def restarts_of(game: Game, weights: Floats | None = None) -> Restarts:
    """`weights` is 0 for the joint actions that are never played, as when a player is fixed."""
    if game.n_states == 1:
        return NEVER
    astray = _astray(game, weights)
    # Two horizons are all that the start's value depends on, and a small trap needs less.
    horizons = 2 / (1 - game.discount) if game.discount < 1 else np.inf
    stay = max(_SHORTEST_STAY, min(horizons, _SHORTEST_STAY * int(astray.sum())))
    return Restarts(1 / stay, astray) if astray.any() else NEVER


def _astray(game: Game, weights: Floats | None) -> Booleans:
    from scipy import sparse
    from scipy.sparse import csgraph

    start, probability, _, _ = game.outcomes
    joint_start = game.space.layout.joint_start
    if weights is not None:
        probability = probability * weights[owners(start)]
    by_state = start[joint_start]
    moves = transition_matrix(by_state, probability, game.episodic_next_state, game.n_states)
    # The end of an episode is one more state, which leads to the starts.
    graph = sparse.vstack([moves, sparse.csr_array([np.append(game.initial, 0)])], format="csr")
    _, classes = csgraph.connected_components(graph, connection="strong")
    of_starts = np.unique(classes[:-1][game.initial > 0])
    reached = np.zeros(len(classes), bool)
    reached[csgraph.breadth_first_order(graph, game.n_states, return_predecessors=False)] = True
    home = np.isin(classes, [classes[-1], *of_starts[: len(of_starts) == 1]])
    return (reached & ~home)[:-1]
