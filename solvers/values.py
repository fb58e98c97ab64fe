"""The exact values of whole profiles, which the planners and the public measures share."""

import numpy as np

from games.model.game import Game
from games.precision import EPSILON, ROUNDING
from games.storage.flat import Floats
from solvers.bellman.rows import NOBODY, fold_weights, joint_model
from solvers.bellman.sweeps import chain_of
from solvers.criteria import criterion_of
from solvers.errors import UnboundedError


def profile_values(game: Game, strategies: Floats, guess: Floats | None = None) -> Floats:
    """`[player, state]`"""
    return joint_values(game, game.space.joint_weights(strategies), guess)


def joint_values(game: Game, weights: Floats, guess: Floats | None = None) -> Floats:
    """`[player, state]`, when each joint action is played with this probability."""
    paid = [0] if game.is_zero_sum else range(game.n_players)
    values = [
        criterion_of(game.discount).values(
            chain, game.states, None if guess is None else guess[player]
        )
        for player, chain in zip(paid, fold_weights(game, weights, NOBODY, paid))
    ]
    return np.array([values[0], 0 - values[0]] if game.is_zero_sum else values)


def constant_sum(game: Game) -> Floats | None:
    """By state, the sum of two players' values, if nothing that they do can change it."""
    if game.reward_sums is None or game.is_zero_sum:
        return game.reward_sums
    starts = game.space.layout.joint_start
    both = joint_model(game, 0).paying(np.repeat(game.reward_sums, np.diff(starts)))
    try:
        totals = criterion_of(game.discount).values(chain_of(both, starts[:-1]), game.states)
    except UnboundedError:
        return None
    if not np.isfinite(totals).all():
        return None
    spread = np.abs(both.backups(totals) - np.repeat(totals, np.diff(starts))).max()
    rounding = 4 * EPSILON * np.abs(game.expected_rewards).max()
    return totals if spread <= rounding + 5 * ROUNDING * np.abs(totals).max() else None
