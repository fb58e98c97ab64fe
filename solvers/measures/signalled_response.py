"""The most that one player can earn against a joint policy, hearing only its own part of each draw."""

import numpy as np

from games.model.game import Game
from games.storage.flat import Floats, offsets, owners, ragged_layout, ranks
from games.storage.space import Space
from games.storage.transitions import outcomes_from
from solvers.bellman.rows import joint_model
from solvers.solving import solve


def best_signalled_response(game: Game, weights: Floats, player: int) -> float:
    """From `game.initial`. It is the value of an MDP whose states are the recommendations heard."""
    from scipy import sparse

    space, model, played = game.space, joint_model(game, player), np.flatnonzero(weights)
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
    moves = rows @ model.matrix() @ hearing
    outcomes = outcomes_from(moves, (rows @ model.reward)[:, None], n)
    messages = Space(range(n), (range(sizes.max()),), ragged_layout(sizes[None], ranks(sizes)))
    problem = Game(messages, outcomes, chance * game.initial[heard_in], game.discount)
    return float(solve(problem, progress=False).start_values[0])
