"""The exact values of flat strategies, which the planners and the public measures share."""

from collections.abc import Hashable, Sequence

import numpy as np

from games.model.game import Game
from games.storage.flat import Floats
from solvers.bellman.chains import solve_chain
from solvers.bellman.rows import NOBODY, Model, fold_weights, joint_model
from solvers.bellman.sweeps import chain_of
from solvers.errors import UnboundedError
from solvers.planners.total_reward import total_rewards


def chain_values(chain: Model, states: Sequence[Hashable], guess: Floats | None = None) -> Floats:
    if chain.discount == 1:
        return total_rewards(chain, states)
    values = chain.zero_values() if guess is None else guess.copy()
    solve_chain(chain, values)
    return values


def profile_values(game: Game, strategies: Floats, guess: Floats | None = None) -> Floats:
    """`[player, state]`"""
    return joint_values(game, game.space.joint_weights(strategies), guess)


def joint_values(game: Game, weights: Floats, guess: Floats | None = None) -> Floats:
    """`[player, state]`, when each joint action is played with this probability."""
    paid = [0] if game.is_zero_sum else range(game.n_players)
    chains = zip(paid, fold_weights(game, weights, NOBODY, paid))
    values = [
        chain_values(one, game.states, None if guess is None else guess[p]) for p, one in chains
    ]
    return np.array([values[0], 0 - values[0]] if game.is_zero_sum else values)


def constant_sum(game: Game) -> Floats | None:
    """By state, the sum of two players' values, if nothing that they do can change it."""
    if game.is_zero_sum:
        return np.zeros(game.n_states)
    if game.n_players != 2:
        return None
    both = joint_model(game, 0).paying(game.expected_rewards.sum(axis=0))
    first, sizes = both.row_start[:-1], np.diff(both.row_start)
    rounding = 4 * np.finfo(float).eps * np.abs(game.expected_rewards).max()
    if np.abs(both.reward - np.repeat(both.reward[first], sizes)).max() > rounding:
        return None
    try:
        totals = chain_values(chain_of(both, first), game.states)
    except UnboundedError:
        return None
    if not np.isfinite(totals).all():
        return None
    spread = np.abs(both.backups(totals) - np.repeat(totals, sizes)).max()
    return totals if spread <= rounding + 2e-14 * np.abs(totals).max() else None
