"""Optimal policies of one player, by policy iteration (Howard 1960)."""

from typing import NamedTuple

import numpy as np

from games.storage import Floats, Integers
from solvers.accuracy import Accuracy
from solvers.chain import solve_chain
from solvers.compilation import kernel
from solvers.model import Model


class Plan(NamedTuple):
    """A planner's answer, for the first player where there are two."""

    values: Floats  # [state]
    strategies: Floats  # flat, over the legal choices of each player in turn
    gap: float
    iterations: int


def solve_mdp(model: Model, tolerance: float | None = None) -> Plan:
    values, backed_up = model.zero_values(), model.zero_values()
    rows = model.row_start[:-1].copy()
    accuracy, looseness = Accuracy(tolerance, model.discount), 0.1
    while True:
        rise, fall = improve(model, values, rows, backed_up)
        size = float(np.abs(backed_up).max())
        if accuracy.reached(rise + fall, size, size):
            strategy = np.zeros(model.row_start[-1])
            strategy[rows] = 1
            return Plan(backed_up, strategy, accuracy.gap, accuracy.iterations)
        values[:] = backed_up
        # Early policies are not worth evaluating exactly; tightening makes sure that it ends.
        solve_chain(model, rows, values, residual=looseness * (rise + fall))
        looseness *= 0.9


@kernel
def improve(model: Model, values: Floats, rows: Integers, backed_up: Floats) -> tuple[float, float]:
    """Pick the best row of each state; return how far that moves any value up, and down."""
    rise = fall = 0.0
    for state in range(len(rows)):
        best = -np.inf
        for row in range(model.row_start[state], model.row_start[state + 1]):
            value = model.backup(row, values)
            if value > best:
                best, rows[state] = value, row
        backed_up[state] = best
        rise, fall = max(rise, best - values[state]), max(fall, values[state] - best)
    return rise, fall
