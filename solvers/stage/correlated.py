"""Correlated and coarse correlated equilibria of a one-state game, for any number of players."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from games import validation
from games.storage import Floats
from solvers.errors import SolverError
from solvers.stage.certificate import ACCEPTED, scaled, unscale_regret
from solvers.stage.matrix_games import payoff_table
from solvers.stage.programs import Program, probabilities

OBJECTIVES = ("welfare", "minimum", "maximum")


@dataclass(frozen=True, eq=False)
class CorrelatedSolution:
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
    must choose whether to obey before they hear their recommendation.

    >>> correlated([[6, 2], [7, 0]], [[6, 7], [2, 0]]).distribution.round(9)
    array([[0.5 , 0.25],
           [0.25, 0.  ]])
    """
    table = payoff_table(payoffs)
    if isinstance(objective, str) and objective not in OBJECTIVES:
        raise ValueError(f"objective must be a player or one of {OBJECTIVES}, not {objective!r}")
    together = scaled(table).reshape(len(table), -1)
    if objective == "welfare":
        aims = [scaled(together.sum(axis=0))[None]]
    elif objective == "minimum":
        aims = [together]
    elif objective == "maximum":
        aims = [own[None] for own in together]
    else:
        aims = [scaled(table[validation.player_number(objective, len(table))]).reshape(1, -1)]

    temptations = [list(_temptations(scaled(own), p, coarse)) for p, own in enumerate(table)]
    try:
        return _best_equilibrium(table, aims, temptations, solver, leeway=0)
    except SolverError:
        # Near ties can leave a sliver too thin for the solver; part of the tolerance widens it.
        return _best_equilibrium(table, aims, temptations, solver, ACCEPTED / 2 / max(table.shape))


def _best_equilibrium(
    table: Floats, aims: list[Floats], temptations: list[list[Any]], solver: Any, leeway: float
) -> CorrelatedSolution:
    found = [(aim, _best_distribution(aim, temptations, solver, leeway)) for aim in aims]
    distribution = max(found, key=lambda pair: (pair[0] @ pair[1]).min())[1]
    regret = 0.0
    for own, groups in zip(table, temptations):
        share = float(sum((gains @ distribution).max() for gains in groups))
        if not share <= ACCEPTED:
            raise SolverError(
                f"the solver's answer leaves a regret of {share:.1e} of a payoff range"
            )
        regret = max(regret, unscale_regret(share, float(own.min()), float(own.max())))
    values = table.reshape(len(table), -1) @ distribution
    return CorrelatedSolution(values, distribution.reshape(table.shape[1:]), regret)


def _temptations(payoffs: Floats, player: int, coarse: bool) -> Iterator[Any]:
    """For each thing that a player may know, a sparse `[deviation, joint action]` of its gains."""
    from scipy import sparse

    own_first = np.moveaxis(payoffs, player, 0).reshape(payoffs.shape[player], -1)
    joints = np.moveaxis(np.arange(payoffs.size).reshape(payoffs.shape), player, 0).reshape(
        own_first.shape
    )
    for heard in [slice(None)] if coarse else [slice(a, a + 1) for a in range(len(joints))]:
        gains, columns = own_first[:, None] - own_first[heard], joints[heard].ravel()
        starts = np.arange(len(gains) + 1) * len(columns)
        yield sparse.csr_array(
            (gains.ravel(), np.tile(columns, len(gains)), starts), (len(gains), payoffs.size)
        )


def _best_distribution(
    aims: Floats, temptations: list[list[Any]], solver: Any, leeway: float
) -> Floats:
    """Maximise the least of `aims @ distribution`."""
    program = Program(solver)
    distribution, least = program.distribution(aims.shape[1]), program.variable()
    program.require(*(program.dot(aim, distribution) - least >= 0 for aim in aims))
    for gains in itertools.chain.from_iterable(temptations):
        for first, last in itertools.pairwise(gains.indptr):
            if gains.data[first:last].max() > 0:
                joints = (distribution[joint] for joint in gains.indices[first:last])
                program.require(program.dot(gains.data[first:last], joints) <= leeway)
    if not program.maximise(least):
        raise SolverError("the solver found no correlated equilibrium, though there always is one")
    return probabilities(distribution)
