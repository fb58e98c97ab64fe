"""What given policies earn."""

from dataclasses import dataclass

from games.model.game import Game, require_game
from games.model.joint_policy import JointPolicy
from games.model.policy import Profile, strategies_of
from games.storage.flat import Floats
from solvers.values import joint_values


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """What `evaluate` returns."""

    values: Floats
    """`[player, state]`"""
    start_values: Floats
    """`[player]`, averaged over `game.initial`."""

    def __repr__(self) -> str:
        return f"Evaluation(start_values={self.start_values}, states={self.values.shape[1]})"


def evaluate(game: Game, policies: Profile | JointPolicy) -> Evaluation:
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


def _from_start(game: Game, values: Floats) -> Floats:
    starts = game.initial > 0  # elsewhere a value may be infinite
    return values[:, starts] @ game.initial[starts]


def _joint_weights(game: Game, policies: Profile | JointPolicy) -> Floats:
    if not isinstance(policies, JointPolicy):
        return game.space.joint_weights(strategies_of(game.profile(policies)))
    if not game.space.same_game(policies.space):
        raise ValueError(f"this joint policy has other states or actions than {game!r}")
    return policies.probabilities
