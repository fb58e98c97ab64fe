"""The minimax linear program, modelled in pulp for a solver of the user's choice."""

import numpy as np

from games.storage.flat import Floats
from solvers.errors import SolverError
from solvers.stage.kernels.certificate import checked_reply, scaled
from solvers.stage.kernels.pivoting import new_workspace
from solvers.stage.kernels.simplex import solve_minimax
from solvers.stage.modelling import Program, Solver, probabilities


def solve_with_pulp(payoffs: Floats, solver: Solver, x: Floats, y: Floats) -> tuple[float, float]:
    """Like `solve_minimax`. An answer that is too coarse is refined on its support, or replaced."""
    shares, workspace = scaled(payoffs), new_workspace(*payoffs.shape)
    x[:], y[:] = _maximin_strategy(shares, solver), _maximin_strategy(1 - shares.T, solver)
    if not (found := _checked(payoffs, x, y)):
        rows, columns = x > 0, y > 0
        refined = x[rows], y[columns]
        solve_minimax(payoffs[np.ix_(rows, columns)].copy(), workspace, *refined)
        x[rows], y[columns] = refined
    return found or _checked(payoffs, x, y) or solve_minimax(payoffs, workspace, x, y)


def _checked(payoffs: Floats, x: Floats, y: Floats) -> tuple[float, float] | None:
    first, second = checked_reply(payoffs, x, y), checked_reply(-payoffs.T, y, x)
    return first and second and (first[0], first[1] + second[1])


def _maximin_strategy(payoffs: Floats, solver: Solver) -> Floats:
    program = Program(solver)
    strategy, value = program.distribution(len(payoffs)), program.variable()
    program.require(*(program.dot(column, strategy) - value >= 0 for column in payoffs.T))
    if not program.maximise(value):
        raise SolverError(f"{type(solver).__name__} calls the minimax program infeasible")
    return probabilities(strategy)
