"""Optimal policies of one player, by policy iteration (Howard 1960)."""

from collections.abc import Hashable, Sequence

import numpy as np

from solvers.accuracy import Accuracy
from solvers.chain import solve_chain
from solvers.episodic import solve_episodic
from solvers.model import Model, Plan, improve


def solve_mdp(model: Model, states: Sequence[Hashable], tolerance: float | None = None) -> Plan:
    """`states` holds the labels, for an error to name."""
    if model.discount == 1:
        return solve_episodic(model, states)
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
