"""Exact measures of stationary policies: what they earn, and what can be earned against them."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from games import validation
from games.game import Game
from games.policy import Policy, PolicyLike
from games.storage import Floats
from solvers.chain import solve_chain
from solvers.mdp import solve_mdp
from solvers.model import NOBODY, fold
from solvers.planning import solve

# Games are immutable, and a learning curve asks for the same game's value at every point.
_start_values: WeakKeyDictionary[Game, Floats] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    values: Floats
    """`[player, state]`"""
    start_values: Floats
    """`[player]`, averaged over `game.initial`."""

    def __repr__(self) -> str:
        return f"Evaluation(start_values={self.start_values}, states={self.values.shape[1]})"


@dataclass(frozen=True, eq=False, repr=False)
class BestResponse:
    policy: Policy
    values: Floats
    """`[state]`, for the player who responds."""
    start_value: float

    def __repr__(self) -> str:
        return f"BestResponse(player={self.policy.player}, start_value={self.start_value:.8g})"


def evaluate(game: Game, policies: Any) -> Evaluation:
    """Each player's expected discounted reward under `policies`, one for each player.

    >>> import games
    >>> evaluate(games.prisoners_dilemma(discount=0.5), [[0, 1], [1, 0]]).start_values
    array([10.,  0.])
    """
    paid = [0] if game.is_zero_sum else range(game.n_players)
    values = np.zeros((game.n_players, game.n_states))
    for player, chain in zip(paid, fold(game, _strategies(game, policies, NOBODY), NOBODY, paid)):
        solve_chain(chain, np.arange(game.n_states), values[player])
    if game.is_zero_sum:
        values[1] -= values[0]
    return Evaluation(values, values @ game.initial)


def best_response(game: Game, policies: Any, player: int) -> BestResponse:
    """The best that `player` can do in every state while the others follow `policies`.

    `policies` has an entry for each player, of which `player`'s own is ignored. With one opponent,
    that opponent's `Policy` or array alone will do.
    """
    player = validation.player_number(player, game.n_players)
    (model,) = fold(game, _strategies(game, policies, player), player, [player])
    plan = solve_mdp(model)
    policy = Policy(game.space, player, plan.strategies)
    return BestResponse(policy, plan.values, float(plan.values @ game.initial))


def exploitability(game: Game, policy: PolicyLike, player: int | None = None) -> float:
    """The value of a zero-sum game, minus what `policy` secures against a best response.

    Both count from `game.initial`. `player` is whose policy it is, which a `Policy` knows itself.
    In an MDP this is the distance from the optimal value.

    >>> import games
    >>> exploitability(games.matching_pennies(), [0.75, 0.25], player=0)
    0.5
    """
    if game.n_players > 1 and not game.is_zero_sum:
        raise ValueError(f"exploitability needs a zero-sum game; for {game!r} use nash_conv")
    if player is None:
        player = 0 if game.n_players == 1 else getattr(policy, "player", None)
    player = validation.player_number(player, game.n_players)
    policy = game.policy(player, policy)
    if game.n_players == 1:
        secured = evaluate(game, policy).start_values[0]
    else:
        secured = -best_response(game, policy, 1 - player).start_value
    if game not in _start_values:
        _start_values[game] = solve(game).start_values
    return max(0.0, float(_start_values[game][player] - secured))


def nash_conv(game: Game, policies: Any) -> float:
    """What the players gain by each best-responding alone, added up, from `game.initial`."""
    policies = _profile(game, policies, NOBODY)
    earned = evaluate(game, policies).start_values
    best = [best_response(game, policies, player).start_value for player in range(game.n_players)]
    return float(np.maximum(best - earned, 0).sum())


def _strategies(game: Game, policies: Any, free_player: int) -> Floats:
    return np.concatenate(
        [policy.probabilities for policy in _profile(game, policies, free_player)]
    )


def _profile(game: Game, policies: Any, free_player: int) -> list[Policy]:
    """A checked policy for each player, with a placeholder for the free one."""
    players = range(game.n_players)
    fixed = [player for player in players if player != free_player]
    one_each = isinstance(policies, list | tuple) or getattr(policies, "ndim", None) == 3
    if not one_each and len(fixed) <= 1:
        policies = [policies] * game.n_players
    elif not one_each or len(policies) != game.n_players:
        raise ValueError(
            f"policies must be a list with a policy for each of {len(players)} players"
        )
    if missing := [player for player in fixed if policies[player] is None]:
        raise ValueError(f"policies has no policy for player {missing[0]}")
    return [
        game.policy(player, policies[player] if player in fixed else None) for player in players
    ]
