"""The minimax linear program, modelled in pulp for a solver of the user's choice."""

from typing import Any

import numpy as np
import pulp

from games.storage import Floats
from solvers.errors import SolverError
from solvers.stage.certificate import ACCEPTED, scale, unscale, unscale_regret
from solvers.stage.pivoting import workspace
from solvers.stage.simplex import minimax_regret, solve_by_simplex


def solve_with_pulp(
    payoffs: Floats, solver: Any, row_strategy: Floats, column_strategy: Floats
) -> tuple[float, float]:
    """Like `solve_minimax`. An answer that is too coarse is refined on its support, or replaced."""
    low, high, scaled = payoffs.min(), payoffs.max(), np.empty_like(payoffs)
    scale(payoffs, low, high, scaled)
    row_strategy[:] = _maximin_strategy(scaled, solver)
    column_strategy[:] = _maximin_strategy(1 - scaled.T, solver)
    room = workspace(*payoffs.shape)

    share, regret = minimax_regret(scaled, row_strategy, column_strategy)
    if ACCEPTED < regret < np.inf:
        rows, columns = row_strategy > 0, column_strategy > 0
        refined = row_strategy[rows], column_strategy[columns]
        solve_by_simplex(scaled[np.ix_(rows, columns)].copy(), room, *refined)
        row_strategy[rows], column_strategy[columns] = refined
        share, regret = minimax_regret(scaled, row_strategy, column_strategy)
    if regret > ACCEPTED:
        return solve_by_simplex(payoffs, room, row_strategy, column_strategy)
    return unscale(share, low, high), unscale_regret(regret, low, high)


def _maximin_strategy(payoffs: Floats, solver: Any) -> list[float]:
    program = pulp.LpProblem("maximin", pulp.LpMaximize)
    value = program.add_variable("value")
    strategy = [program.add_variable(f"row_{row}", lowBound=0) for row in range(len(payoffs))]
    program += value
    program += pulp.lpSum(strategy) == 1
    for column in payoffs.T.tolist():
        program += pulp.lpDot(column, strategy) >= value
    program.solve(solver)
    found = [variable.value() for variable in strategy]
    if None in found:
        raise SolverError(f"{type(solver).__name__} returned no solution to the minimax program")
    return found
