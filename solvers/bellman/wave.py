"""Values that spread outward from the end of play, by sweeps over a moving window of states.

Where play drifts toward a distant end, sweeps over all states take hundreds of rounds, since the far
ones cannot settle before the near ones have. The window visits each state only while it can settle.
"""

import numpy as np

from games.compilation import inlined, kernel
from games.storage.flat import Floats, Integers
from solvers.bellman.graph import Ways
from solvers.bellman.rows import Model

_MOST_LAYERS = 48


def spread_values(model: Model, ways: Ways, residual: float) -> tuple[Floats, Integers]:
    """Rough values and the rows that earn them, for a model in which every state has a way."""
    values, rows = np.full(model.n_states + 1, -np.inf), ways.rows.copy()
    values[0] = 0
    _spread(model, ways, residual, values, rows)
    return values[1:], rows


@kernel
def _spread(model: Model, ways: Ways, residual: float, values: Floats, rows: Integers) -> None:
    """`values` starts with the episode's end, and is -inf beyond the window."""
    order, tail, head, layer, extra = ways.order, 0, 0, 1, 0
    while tail < len(order) and extra < _MOST_LAYERS:
        reached = head
        while head < len(order) and (head == reached or ways.noticed[order[head]] <= reached):
            values[order[head] + 1] = _first_guess(model, rows[order[head]], values)
            head += 1
        layer, extra = max(head - reached, layer - layer // 8), extra + (head == reached)
        first, tail = max(tail, head - _MOST_LAYERS * layer), head
        for place in range(first, head):
            state, best = order[place], -np.inf
            winner = rows[state]
            for row in range(model.row_start[state], model.row_start[state + 1]):
                value = 0.0
                for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
                    value += model.probability[outcome] * values[model.next_state[outcome] + 1]
                value = model.reward[row] + model.discount * value
                winner += (row - winner) & -np.int64(value > best)
                best = value if value > best else best
            if not abs(best - values[state + 1]) <= residual:
                tail = min(tail, place)
            values[state + 1] = best if best > -np.inf else _first_guess(model, winner, values)
            rows[state] = winner


@inlined
def _first_guess(model: Model, row: int, values: Floats) -> float:
    """As if any move beyond the window were a step in place."""
    earned, chance = model.reward[row], 0.0
    for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
        if values[model.next_state[outcome] + 1] > -np.inf:
            earned += model.probability[outcome] * values[model.next_state[outcome] + 1]
            chance += model.probability[outcome]
    return earned / chance
