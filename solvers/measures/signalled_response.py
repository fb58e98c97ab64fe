"""The most that one player can earn against a joint policy, hearing only its own part of each draw."""

from dataclasses import replace

import numpy as np

from games.model.game import Game
from games.storage.flat import Floats, offsets, owners, ranks
from solvers.bellman.rows import model_of
from solvers.criteria import Criterion, Horizon
from solvers.values import job_for


def best_signalled_response(
    game: Game, criterion: Criterion, weights: Floats, player: int
) -> float:
    """From `game.initial`. It is the value of an MDP whose states are the recommendations heard."""
    from scipy import sparse

    space, model, played = game.space, criterion.model(game, player), np.flatnonzero(weights)
    states = owners(space.layout.joint_start)[played]
    _, first, heard = np.unique(space.joint_choices[player, played], True, True)
    chance, heard_in = np.bincount(heard, weights[played]), states[first]
    sizes = np.diff(space.choice_start(player))[heard_in]

    # A row is a recommendation with an action, and averages the joint actions that then result.
    source, instead = owners(offsets(sizes[heard])), ranks(sizes[heard])
    others_part = played - space.joint_offsets(player)[played]
    results = others_part[source] + instead * space.strides(player)[states[source]]
    places = offsets(sizes)[heard[source]] + instead, results
    beliefs = (weights[played] / chance[heard])[source]
    rows = sparse.csr_array((beliefs, places), (sizes.sum(), len(weights)))
    n = len(chance)
    signals = np.append(heard_in, game.n_states), np.arange(n + 1)
    hearing = sparse.csr_array((np.append(chance, 1), signals))
    problem = model_of(
        offsets(sizes), rows @ model.matrix() @ hearing, rows @ model.reward, model.discount
    )
    if isinstance(criterion, Horizon):
        plan = replace(criterion, terminal=criterion.terminal[:, heard_in]).end(player)
        for _ in range(criterion.steps):
            plan = criterion.step_before(problem, plan)
    else:
        plan = criterion.secured(problem, job_for(game).among(heard_in))
    return float(plan.values @ (chance * game.initial[heard_in]))
