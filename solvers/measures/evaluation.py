"""Exact measures of stationary policies: what they earn, and what can be earned against them."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from games.model.game import Game, require_game
from games.model.joint_policy import JointPolicy
from games.model.policy import Policy, PolicyLike, strategies_of
from games.storage import validation
from games.storage.flat import Floats
from solvers.bellman.rows import fold
from solvers.criteria import constant_sum, joint_values
from solvers.measures.signalled_response import best_signalled_response
from solvers.planners.mdp import solve_mdp
from solvers.planners.total_reward import require_ends
from solvers.solving import solve

_start_values: WeakKeyDictionary[Game, Floats] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` returns."""

    values: Floats
    """`[player, state]`"""
    start_values: Floats
    """`[player]`, averaged over `game.initial`."""

    def __repr__(self) -> str:
        return f"Evaluation(start_values={self.start_values}, states={self.values.shape[1]})"


@dataclass(frozen=True, eq=False, repr=False)
class BestResponse:
    """What `best_response` returns."""

    policy: Policy
    values: Floats
    """`[state]`, for the player who responds."""
    start_value: float

    def __repr__(self) -> str:
        return f"BestResponse(player={self.policy.player}, start_value={self.start_value:.8g})"


def evaluate(game: Game, policies: Any) -> Evaluation:
    """Each player's expected discounted reward under `policies`: one each, or a `JointPolicy`.

    Without a discount, a value is infinite where play may go on paying for ever.

    >>> import games
    >>> evaluate(games.prisoners_dilemma(discount=0.5), [[0, 1], [1, 0]]).start_values
    array([10.,  0.])
    """
    require_game(game)
    values = joint_values(game, _joint_weights(game, policies))
    return Evaluation(values, _from_start(game, values))


def start_payoffs(game: Game, weights: Floats) -> Floats:
    """`[player]`, when each joint action is played with this probability."""
    return _from_start(game, joint_values(game, weights))


def has_value(game: Game) -> bool:
    """Whether `exploitability` is defined."""
    return game.n_players == 1 or constant_sum(game) is not None


def _from_start(game: Game, values: Floats) -> Floats:
    starts = game.initial > 0  # elsewhere a value may be infinite
    return values[:, starts] @ game.initial[starts]


def best_response(game: Game, policies: Any, player: int) -> BestResponse:
    """The best that `player` can do in every state while the others follow `policies`.

    `policies` has an entry for each player, of which `player`'s own is ignored. With one opponent,
    that opponent's `Policy` or array alone will do.
    """
    require_game(game)
    player = validation.player_number(player, game.n_players)
    (model,) = fold(game, strategies_of(game.profile(policies, player)), player, [player])
    plan = solve_mdp(model, game.states)
    policy = Policy(game.space, player, plan.strategies)
    return BestResponse(policy, plan.values, float(plan.values @ game.initial))


def exploitability(game: Game, policy: PolicyLike, player: int | None = None) -> float:
    """The value of a zero-sum or constant-sum game, minus what `policy` secures against a best response.

    Both count from `game.initial`. `player` is whose policy it is, which a `Policy` knows itself.
    In an MDP this is the distance from the optimal value.

    >>> import games
    >>> round(exploitability(games.matching_pennies(), [0.75, 0.25], player=0), 9)
    0.5
    """
    require_game(game)
    totals = constant_sum(game)
    if game.n_players > 1 and totals is None:
        raise ValueError(f"exploitability needs a zero-sum game; for {game!r} use nash_conv")
    if player is None:
        player = 0 if game.n_players == 1 else getattr(policy, "player", None)
    player = validation.player_number(player, game.n_players)
    policy = game.policy(player, policy)
    if totals is None:
        secured = evaluate(game, policy).start_values[0]
    else:
        secured = totals @ game.initial - best_response(game, policy, 1 - player).start_value
    return max(0.0, float(optimal_start_values(game)[player] - secured))


def nash_conv(game: Game, policies: Any) -> float:
    """What the players gain by each best-responding alone, added up, from `game.initial`.

    Under a `JointPolicy` each hears its own part of the draw, so 0 means a correlated equilibrium.
    """
    return float(regrets(game, policies).sum())


def regrets(game: Game, policies: Any) -> Floats:
    """The terms of `nash_conv`, by player."""
    earned, players = evaluate(game, policies).start_values, range(game.n_players)
    if isinstance(policies, JointPolicy):
        best = [best_signalled_response(game, policies.probabilities, player) for player in players]
    else:
        best = [
            best_response(game, game.profile(policies), player).start_value for player in players
        ]
    return np.maximum(best - earned, 0)


def _joint_weights(game: Game, policies: Any) -> Floats:
    if not isinstance(policies, JointPolicy):
        return game.space.joint_weights(strategies_of(game.profile(policies)))
    if not game.space.same_game(policies.space):
        raise ValueError(f"this joint policy has other states or actions than {game!r}")
    return policies.probabilities


def optimal_start_values(game: Game) -> Floats:
    """`solve(game).start_values`, which a learning curve asks for at every point."""
    if game not in _start_values:
        _start_values[game] = solve(game).start_values
    return _start_values[game]


def require_bounded(game: Game) -> None:
    """Raise if, for want of a discount, there are no finite values that a learner could approach."""
    if game.discount == 1 and game.n_players == 1:
        optimal_start_values(game)
    elif game.discount == 1:
        require_ends(game)
