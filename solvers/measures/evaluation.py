"""What given policies earn."""

from dataclasses import dataclass

import numpy as np

from games.model.game import Game, require_game
from games.model.joint_policy import JointPolicy
from games.storage.flat import Floats
from solvers.criteria import (
    Criterion,
    CriterionName,
    TerminalValues,
    chosen_criterion,
    criterion_of,
)
from solvers.measures.schedules import Play, strategies_by_step
from solvers.values import joint_values


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` returns."""

    values: Floats
    """`[player, state]`"""
    start_values: Floats
    """`[player]`, averaged over `game.initial`."""
    bias: Floats | None = None
    """`[player, state]`, where the values are long-run averages: what is earned in all beyond those."""

    def __repr__(self) -> str:
        return f"Evaluation(start_values={self.start_values}, states={self.values.shape[1]})"


def evaluate(
    game: Game,
    policies: Play | JointPolicy,
    *,
    criterion: CriterionName = None,
    horizon: int | None = None,
    terminal_values: TerminalValues = None,
) -> Evaluation:
    """Each player's expected discounted reward under `policies`: one each, or a `JointPolicy`.

    Without a discount, a value is infinite where play may go on paying for ever. The options
    are those of `solve`. With a `horizon`, `policies` may list the policies of each step.

    >>> import games
    >>> evaluate(games.prisoners_dilemma(discount=0.5), [[0, 1], [1, 0]]).start_values
    array([10.,  0.])
    """
    return evaluation(
        game, chosen_criterion(require_game(game), criterion, horizon, terminal_values), policies
    )


def evaluation(game: Game, criterion: Criterion, policies: Play | JointPolicy) -> Evaluation:
    if not isinstance(policies, JointPolicy):
        weights = list(map(game.space.joint_weights, strategies_by_step(game, criterion, policies)))
    elif game.space.same_game(policies.space):
        weights = [policies.probabilities]
    else:
        raise ValueError(f"this joint policy has other states or actions than {game!r}")
    return _of_weights(game, criterion, weights)


def start_payoffs(game: Game, weights: Floats) -> Floats:
    """`[player]`, when each joint action is played with this probability."""
    return _of_weights(game, criterion_of(game.discount), [weights]).start_values


def _of_weights(game: Game, criterion: Criterion, weights: list[Floats]) -> Evaluation:
    plans = joint_values(game, criterion, weights)
    values = np.array([own.values for own in plans])
    bias = None if plans[0].bias is None else np.array([own.bias for own in plans])
    starts = game.initial > 0  # elsewhere a value may be infinite
    return Evaluation(values, values[:, starts] @ game.initial[starts], bias)
