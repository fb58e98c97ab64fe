"""Correlated and coarse correlated equilibria of a one-state game, for any number of players."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from games.storage import Floats
from solvers.compilation import kernel
from solvers.errors import SolverError
from solvers.stage.certificate import ACCEPTED, unscale_regret
from solvers.stage.correlation import room_for, solve_correlated
from solvers.stage.incentives import Incentives, least_aim, scale_for
from solvers.stage.matrix_games import payoff_table
from solvers.stage.objectives import objective_number
from solvers.stage.programs import Program, probabilities

# Up to here the learners' dense simplex method is the faster; beyond, the program is very sparse.
_DENSE_JOINT_ACTIONS = 200

_scale_for = kernel(scale_for)
_write_gains = kernel(Incentives.write_gains)
_regret = kernel(Incentives.regret)


@dataclass(frozen=True, eq=False)
class CorrelatedSolution:
    """What `correlated` returns."""

    values: Floats
    """`[player]`"""
    distribution: Floats
    """`[a0, a1, ...]`: how often each joint action is recommended."""
    regret: float
    """The most that a player gains by disobeying; at most 1e-9 of its payoff range."""


def correlated(
    *payoffs: Any, objective: str | int = "welfare", coarse: bool = False, solver: Any = None
) -> CorrelatedSolution:
    """The correlated equilibrium with the highest sum, minimum or maximum of the players' payoffs.

    `objective` is "welfare", "minimum", "maximum", or the number of the player to favour. Give an
    array `[a0, a1, ...]` for each player, or a `nashpy.Game`. In a `coarse` equilibrium, players
    must choose whether to obey before they hear their recommendation. `solver` is a pulp solver.

    >>> correlated([[6, 2], [7, 0]], [[6, 7], [2, 0]]).distribution.round(9)
    array([[0.5 , 0.25],
           [0.25, 0.  ]])
    """
    table = payoff_table(payoffs)
    number, sizes = objective_number(objective, len(table)), np.array(table.shape[1:])
    flat, distribution = table.reshape(len(table), -1).copy(), np.empty(sizes.prod())
    game, aims = Incentives(np.empty_like(flat), sizes, bool(coarse)), np.empty_like(flat)
    n_groups, n_aims = _scale_for(number, flat, game.payoffs, aims)
    if solver is None and len(distribution) <= _DENSE_JOINT_ACTIONS:
        room = room_for(sizes[:, None], game.coarse)
        solve_correlated(flat, sizes, number, game.coarse, room, distribution)
    else:
        groups = [aims[group : group + n_aims] for group in range(n_groups)]
        found = [(group, _by_pulp(game, group, solver)) for group in groups]
        distribution = max(found, key=lambda pair: least_aim(*pair))[1]
    ranges = flat.min(axis=1).tolist(), flat.max(axis=1).tolist()
    regret = max(map(unscale_regret, _regrets(game, distribution), *ranges))
    return CorrelatedSolution(flat @ distribution, distribution.reshape(sizes), regret)


def _regrets(game: Incentives, distribution: Floats) -> list[float]:
    scratch = np.empty_like(distribution)
    return [_regret(game, player, distribution, scratch) for player in range(len(game.sizes))]


def _by_pulp(game: Incentives, aims: Floats, solver: Any) -> Floats:
    # Near ties can leave a sliver too thin for the solver; part of the tolerance widens it.
    for leeway in (0, ACCEPTED / 2 / game.sizes.max()):
        program, gains = Program(solver), np.empty(aims.shape[1])
        weights, least = program.distribution(len(gains)), program.variable()
        program.require(*(program.dot(aim, weights) - least >= 0 for aim in aims))
        for player, size in enumerate(game.sizes):
            for heard, instead in np.ndindex(game.messages(player), size):
                if _write_gains(game, player, heard, instead, gains):
                    used = np.flatnonzero(gains)
                    program.require(program.dot(gains[used], (weights[j] for j in used)) <= leeway)
        with suppress(SolverError):
            if program.maximise(least) and max(_regrets(game, probabilities(weights))) <= ACCEPTED:
                return probabilities(weights)
    raise SolverError("the solver found no correlated equilibrium within the tolerance")
