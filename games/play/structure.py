"""Where play can go. As in training, an episode that ends starts again from `game.initial`."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

import numpy as np

from games.model.game import Game, require_game
from games.model.policy import Profile, strategies_of
from games.storage.flat import owners
from games.storage.transitions import Backward, transition_matrix

if TYPE_CHECKING:
    import networkx as nx

type Graph = nx.DiGraph[Hashable]


class _Marker(Enum):
    EPISODE_END = "end of episode"


_EPISODE_END = _Marker.EPISODE_END


@dataclass(frozen=True)
class Coverage:
    """Whether every state is visited again and again, whatever is played."""

    holds: bool
    state: Hashable = None
    """If not, a state that can be avoided for ever."""
    trap: Mapping[Hashable, tuple[Hashable, ...]] = field(default_factory=dict, repr=False)
    """States with a joint action for each, under which play stays among them and avoids `state`."""

    def __bool__(self) -> bool:
        return self.holds


def transition_graph(game: Game, policies: Profile | None = None) -> Graph:
    """A `networkx.DiGraph` of the moves between states that `policies`, or any play, can make.

    If episodes end, one more node stands for that, with edges to the start states.
    """
    require_game(game)
    import networkx as nx

    graph: Graph = nx.DiGraph()
    graph.add_nodes_from(game.states)
    start, probability, next_state, _ = game.outcomes
    rows, targets = transition_matrix(start, probability, next_state, game.n_states).nonzero()
    if policies is not None:
        played = game.space.joint_weights(strategies_of(game.profile(policies)))[rows] > 0
        rows, targets = rows[played], targets[played]
    sources = owners(game.space.layout.joint_start)[rows]
    labels = [*game.states, _EPISODE_END]
    moves = np.unique(sources * len(labels) + targets).tolist()
    pairs = (divmod(move, len(labels)) for move in moves)
    graph.add_edges_from((labels[source], labels[target]) for source, target in pairs)
    if _EPISODE_END in graph:
        graph.add_edges_from((_EPISODE_END, state) for state in _start_states(game))
    return graph


def reachable_states(game: Game, policies: Profile | None = None) -> set[Hashable]:
    """The states that play can reach from the start: under `policies`, or under any."""
    import networkx as nx

    layers = nx.bfs_layers(transition_graph(game, policies), _start_states(game))
    return {state for layer in layers for state in layer} - {_EPISODE_END}


def recurrent_classes(game: Game, policies: Profile) -> list[set[Hashable]]:
    """The sets of states that play under `policies` never leaves, and within which it goes everywhere.

    >>> import games
    >>> game = games.dynamic_location()
    >>> [sorted(found) for found in recurrent_classes(game, lambda state: 2)]
    [[(1, 2), (2, 2), (3, 2), (4, 2)]]
    """
    import networkx as nx

    found = nx.attracting_components(transition_graph(game, policies))
    return [states - {_EPISODE_END} for states in found]


def coverage(game: Game) -> Coverage:
    """Whether every state is visited infinitely often under every policy, as SFPL's theorem assumes."""
    require_game(game)
    import networkx as nx
    from scipy import sparse

    start, probability, next_state, _ = game.outcomes
    # The end of an episode is one more state, whose one action leads to the start.
    moves = transition_matrix(start, probability, next_state, game.n_states)
    joint_start = np.append(game.space.layout.joint_start, moves.shape[0] + 1)
    restart = sparse.csr_array(np.append(game.initial, 0.0)[None])
    backward = Backward(joint_start, sparse.vstack([moves, restart]))

    layers = nx.bfs_layers(transition_graph(game), _start_states(game))
    in_order = [game.index(state) for layer in layers for state in layer if state != _EPISODE_END]
    unavoidable: set[int] = set()
    for target in sorted(set(range(game.n_states)).difference(in_order)) + in_order:
        risky: set[int] = set()
        forced = backward.forced(range(joint_start[target], joint_start[target + 1]), risky)
        # What an unavoidable state always may lead to is unavoidable too, so most searches stay local.
        if unavoidable.isdisjoint(forced):
            safe = [row for row in range(moves.shape[0]) if row not in risky]
            if safe:
                trap = dict(map(game.space.state_and_joint_action, safe))
                return Coverage(False, game.states[target], trap)
        unavoidable.add(target)
    return Coverage(True)


def _start_states(game: Game) -> list[Hashable]:
    return [game.states[state] for state in np.flatnonzero(game.initial).tolist()]
