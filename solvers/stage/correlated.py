"""Correlated and coarse correlated equilibria of a one-state game, for any number of players."""

from dataclasses import dataclass

import numpy as np

from games.storage.flat import Floats
from solvers.errors import SolverError
from solvers.stage.kernels.incentives import Incentives, least_aim
from solvers.stage.kernels.mediator import (
    best_correlated,
    correlated_workspace,
    deviations,
    scaled_problem,
    solve_correlated,
    true_regrets,
)
from solvers.stage.kernels.objectives import objective_number
from solvers.stage.modelling import Program, Solver, probabilities
from solvers.stage.payoffs import Payoffs, payoff_table

# Up to here the learners' dense simplex method is the faster; beyond, the program is very sparse.
_DENSE_JOINT_ACTIONS = 200


@dataclass(frozen=True, eq=False)
class CorrelatedSolution:
    """What `correlated` returns."""

    values: Floats
    """`[player]`"""
    distribution: Floats
    """`[a0, a1, ...]`: how often each joint action is recommended."""
    regret: float
    """The most that a player gains by disobeying; at most 1e-9 of its payoffs in play."""


def correlated(
    *payoffs: Payoffs,
    objective: str | int = "welfare",
    coarse: bool = False,
    solver: Solver | None = None,
) -> CorrelatedSolution:
    """The correlated equilibrium with the highest sum, minimum or maximum of the players' payoffs.

    `objective` is "welfare", "minimum", "maximum", or the number of the player to favour. Give an
    array `[a0, a1, ...]` for each player, or a game of one state. In a `coarse` equilibrium, players
    must choose whether to obey before they hear their recommendation. `solver` is a pulp solver.

    >>> correlated([[6, 2], [7, 0]], [[6, 7], [2, 0]]).distribution.round(9)
    array([[0.5 , 0.25],
           [0.25, 0.  ]])
    """
    table = payoff_table(*payoffs)
    number, sizes = objective_number(objective, len(table)), np.array(table.shape[1:])
    flat, distribution = table.reshape(len(table), -1).copy(), np.empty(sizes.prod())
    game = Incentives(flat, sizes, bool(coarse))
    if solver is None and len(distribution) <= _DENSE_JOINT_ACTIONS:
        workspace = correlated_workspace(sizes[:, None], game.coarse)
        solve_correlated(flat, sizes, number, game.coarse, workspace, distribution)
    else:
        distribution = best_correlated(
            game, number, lambda window: _by_pulp(game._replace(payoffs=window), number, solver)
        )
    regret = max(true_regrets(game, distribution))
    return CorrelatedSolution(flat @ distribution, distribution.reshape(sizes), regret)


def _by_pulp(game: Incentives, objective: int, solver: Solver | None) -> Floats:
    on_scale, groups = scaled_problem(game, objective)
    found = [(aims, _maximise_least(on_scale, aims, solver)) for aims in groups]
    return max(found, key=lambda pair: least_aim(*pair))[1]


def _maximise_least(game: Incentives, aims: Floats, solver: Solver | None) -> Floats:
    program = Program(solver)
    weights, least = program.distribution(aims.shape[1]), program.variable()
    program.require(*(program.dot(aim, weights) - least >= 0 for aim in aims))
    for gains in deviations(game):
        used = np.flatnonzero(gains)
        # Each at its own scale, or the solver's tolerance would swallow those with small gains.
        expected_gain = program.dot(gains[used] / np.abs(gains).max(), (weights[j] for j in used))
        program.require(expected_gain <= 0)
    if not program.maximise(least):
        raise SolverError("the solver calls the program of a correlated equilibrium infeasible")
    return probabilities(weights)
