"""How far given policies are from the best, or from an equilibrium."""

from weakref import WeakKeyDictionary

import numpy as np

from games.model.game import Game, require_game
from games.model.joint_policy import JointPolicy
from games.model.policy import PolicyLike, Profile
from games.storage import validation
from games.storage.flat import Floats
from solvers.criteria import criterion_of
from solvers.measures.evaluation import evaluate
from solvers.measures.response import best_response
from solvers.measures.signalled_response import best_signalled_response
from solvers.solving import solve
from solvers.values import constant_sum

_start_values: WeakKeyDictionary[Game, Floats] = WeakKeyDictionary()


def has_value(game: Game) -> bool:
    """Whether `exploitability` is defined."""
    return game.n_players == 1 or constant_sum(game) is not None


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


def nash_conv(game: Game, policies: Profile | JointPolicy) -> float:
    """What the players gain by each best-responding alone, added up, from `game.initial`.

    Under a `JointPolicy` each hears its own part of the draw, so 0 means a correlated equilibrium.
    """
    return float(regrets(game, policies).sum())


def regrets(game: Game, policies: Profile | JointPolicy) -> Floats:
    """The terms of `nash_conv`, by player."""
    earned, players = evaluate(game, policies).start_values, range(game.n_players)
    if isinstance(policies, JointPolicy):
        best = [best_signalled_response(game, policies.probabilities, player) for player in players]
    else:
        profile = game.profile(policies)
        best = [best_response(game, profile, player).start_value for player in players]
    return np.maximum(best - earned, 0)


def optimal_start_values(game: Game) -> Floats:
    """`solve(game).start_values`, which a learning curve asks for at every point."""
    if game not in _start_values:
        _start_values[game] = solve(game).start_values
    return _start_values[game]


def require_bounded(game: Game) -> None:
    """Raise if, for want of a discount, there are no finite values that a learner could approach."""
    criterion = criterion_of(game.discount)
    if game.n_players == 1 and not criterion.contracts:
        optimal_start_values(game)  # only solving finds a loop that gains for ever
    else:
        criterion.require_bounded(game, range(game.n_players))
