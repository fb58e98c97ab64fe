"""A guard and an intruder on any networkx graph."""

import itertools
from collections.abc import Hashable
from typing import TYPE_CHECKING

from games.building.from_rules import UNLIMITED, Outcome
from games.model.game import Game
from games.storage import validation

if TYPE_CHECKING:
    import networkx as nx

# An alias is evaluated only on demand, so the signature can be shown without importing networkx.
type Graph = nx.Graph
type Nodes = tuple[Hashable, ...]


def patrol(
    graph: Graph | None = None,
    *,
    detection: float = 0.8,
    penalty: float = 3.0,
    discount: float = 0.9,
) -> Game:
    """A zero-sum chase. Both move at once along an edge or stay; an action is the node moved to.

    A state is `(guard's node, intruder's node)`, and play starts at any two different nodes. If they
    land on one node or swap, the intruder is caught with probability `detection`, pays `penalty` and
    the episode ends. An intruder that stays put and is not caught takes its node's "value" attribute,
    1 by default, from the guard. The default is a 3 by 4 grid of rooms, whose two middle ones also
    open on the nearest corners. Those are worth 1, the other outer rooms 0.5, and the middle nothing.

    >>> import networkx as nx
    >>> patrol(nx.cycle_graph(5)).legal_actions((0, 2))
    [[0, 1, 4], [1, 2, 3]]
    """
    graph = _museum() if graph is None else graph
    if not hasattr(graph, "adj") or len(graph) < 2:
        raise ValueError(f"graph must be a networkx graph of at least two nodes, not {graph!r}")
    caught = validation.fraction("detection", detection)
    penalty = validation.not_negative("penalty", penalty)
    values = {
        node: validation.not_negative(f"the value of node {node!r}", value)
        for node, value in graph.nodes(data="value", default=1)
    }
    moves = {node: list(dict.fromkeys([node, *graph.adj[node]])) for node in graph}
    validation.catalog_size("a patrol on this graph", sum(map(len, moves.values())) ** 2)

    def outcomes(state: Nodes, moved: Nodes) -> list[Outcome[Nodes]]:
        loot = values[moved[1]] if moved[1] == state[1] else 0
        if moved[0] == moved[1] or moved == state[::-1]:
            return [(caught, None, (penalty, -penalty)), (1 - caught, moved, (0 - loot, loot))]
        return [(1, moved, (0 - loot, loot))]

    apart: list[Nodes] = list(itertools.permutations(graph, 2))
    return Game.from_rules(
        dict.fromkeys(apart, 1 / len(apart)),
        lambda state: [moves[node] for node in state],
        outcomes,
        discount=discount,
        name="patrol",
        **UNLIMITED,
    )


def _museum() -> Graph:
    import networkx as nx

    graph = nx.grid_2d_graph(3, 4)
    nx.set_node_attributes(graph, {node: (4 - n) / 2 for node, n in graph.degree}, "value")
    graph.add_edges_from(
        ((1, hall), (row, hall + side)) for hall, side in ((1, -1), (2, 1)) for row in (0, 2)
    )
    return graph
