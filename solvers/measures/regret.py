"""How far given policies are from the best, or from an equilibrium."""

from collections.abc import Sequence
from typing import cast
from weakref import WeakKeyDictionary

import numpy as np

from games.model.game import Game, require_game
from games.model.joint_policy import JointPolicy
from games.model.policy import PolicyLike
from games.storage import validation
from games.storage.flat import Floats
from solvers.criteria import (
    Criterion,
    CriterionName,
    Horizon,
    TerminalValues,
    chosen_criterion,
    criterion_of,
)
from solvers.measures.evaluation import evaluation
from solvers.measures.response import response
from solvers.measures.schedules import Play, strategies_by_step
from solvers.measures.signalled_response import best_signalled_response
from solvers.solving import solve
from solvers.values import best_replies, constant_sum

_start_values: WeakKeyDictionary[Game, dict[CriterionName, Floats]] = WeakKeyDictionary()


def has_value(game: Game) -> bool:
    """Whether `exploitability` is defined."""
    return game.n_players == 1 or constant_sum(game, criterion_of(game.discount)) is not None


def exploitability(
    game: Game,
    policy: PolicyLike | Sequence[PolicyLike],
    player: int | None = None,
    *,
    criterion: CriterionName = None,
    horizon: int | None = None,
    terminal_values: TerminalValues = None,
) -> float:
    """The value of a zero-sum or constant-sum game, minus what `policy` secures against a best response.

    Both count from `game.initial`. `player` is whose policy it is, which a `Policy` knows itself.
    In an MDP this is the distance from the optimal value. The options are those of `evaluate`.

    >>> import games
    >>> round(exploitability(games.matching_pennies(), [0.75, 0.25], player=0), 9)
    0.5
    """
    goal = chosen_criterion(require_game(game), criterion, horizon, terminal_values)
    totals = constant_sum(game, goal)
    if game.n_players > 1 and totals is None:
        raise ValueError(f"exploitability needs a zero-sum game; for {game!r} use nash_conv")
    if player is None:
        first = policy[0] if isinstance(policy, list | tuple) and policy else policy
        player = 0 if game.n_players == 1 else getattr(first, "player", None)
    player = validation.player_number(player, game.n_players)
    if totals is None:
        secured = evaluation(game, goal, [policy]).start_values[0]
    else:
        alone = cast(Play, [policy if seat == player else None for seat in (0, 1)])
        secured = totals @ game.initial - response(game, goal, alone, 1 - player).start_value
    if isinstance(goal, Horizon):
        best = solve(game, horizon=horizon, terminal_values=goal.terminal).start_values
    else:
        best = optimal_start_values(game, criterion)
    return max(0.0, float(best[player] - secured))


def nash_conv(
    game: Game,
    policies: Play | JointPolicy,
    *,
    criterion: CriterionName = None,
    horizon: int | None = None,
    terminal_values: TerminalValues = None,
) -> float:
    """What the players gain by each best-responding alone, added up, from `game.initial`.

    Under a `JointPolicy` each hears its own part of the draw, so 0 means a correlated equilibrium.
    The options are those of `evaluate`.
    """
    goal = chosen_criterion(require_game(game), criterion, horizon, terminal_values)
    return float(regrets(game, policies, goal).sum())


def regrets(game: Game, policies: Play | JointPolicy, criterion: Criterion | None = None) -> Floats:
    """The terms of `nash_conv`, by player."""
    criterion = criterion or criterion_of(game.discount)
    earned, players = evaluation(game, criterion, policies).start_values, range(game.n_players)
    if isinstance(policies, JointPolicy):
        best = [
            best_signalled_response(game, criterion, policies.probabilities, one) for one in players
        ]
    else:
        strategies = strategies_by_step(game, criterion, policies)
        best = [
            float(best_replies(game, criterion, strategies, one)[0].values @ game.initial)
            for one in players
        ]
    return np.maximum(best - earned, 0)


def optimal_start_values(game: Game, criterion: CriterionName = None) -> Floats:
    """Those of `solve`, which a learning curve asks for at every point."""
    known = _start_values.setdefault(game, {})
    if criterion not in known:
        known[criterion] = solve(game, criterion=criterion).start_values
    return known[criterion]


def require_bounded(game: Game) -> None:
    """Raise if, for want of a discount, there are no finite values that a learner could approach."""
    criterion = criterion_of(game.discount)
    if game.n_players == 1 and not criterion.contracts:
        optimal_start_values(game)  # only solving finds a loop that gains for ever
    else:
        criterion.require_bounded(game, range(game.n_players))
