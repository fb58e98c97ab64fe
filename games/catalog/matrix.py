"""Matrix games: one state, labelled 0, that is played again and again.

At the default discount of 0 a player's value is the payoff of a single round.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from games.building.from_arrays import Labels
from games.model.game import Game
from games.storage import validation


def matrix_game(
    *payoffs: ArrayLike,
    discount: float = 0.0,
    actions: Sequence[Labels | None] | None = None,
    name: str = "matrix game",
) -> Game:
    """A one-state game from an array `[a0, a1, ...]` for each player. One matrix means zero-sum.

    >>> matrix_game([[1, -1], [-1, 1]]).is_zero_sum
    True
    """
    table = validation.numbers("payoffs", payoffs)
    if len(table) == 1 and table.ndim == 3:
        table = np.concatenate([table, 0 - table])
    table = validation.payoff_table(table)
    stay = np.ones((1, *table.shape[1:], 1))
    return Game.from_arrays(table[:, None], stay, discount=discount, actions=actions, name=name)


def matching_pennies(*, discount: float = 0.0) -> Game:
    """Player 0 wins if the coins match, and player 1 if they differ."""
    payoffs, sides = [[1, -1], [-1, 1]], ["heads", "tails"]
    return matrix_game(payoffs, discount=discount, actions=[sides] * 2, name="matching_pennies")


def rock_paper_scissors(*, discount: float = 0.0) -> Game:
    """Each action beats one of the others and loses to one."""
    payoffs = [[0, -1, 1], [1, 0, -1], [-1, 1, 0]]
    return _symmetric("rock_paper_scissors", ["rock", "paper", "scissors"], payoffs, discount)


def prisoners_dilemma(*, discount: float = 0.0) -> Game:
    """Defecting is dominant, though both would gain by cooperating."""
    return _symmetric("prisoners_dilemma", ["cooperate", "defect"], [[3, 0], [5, 1]], discount)


def stag_hunt(*, discount: float = 0.0) -> Game:
    """One equilibrium pays more, and the other is safer."""
    return _symmetric("stag_hunt", ["stag", "hare"], [[4, 0], [3, 3]], discount)


def chicken(*, discount: float = 0.0) -> Game:
    """Each wants the other to yield, and both lose if neither does."""
    return _symmetric("chicken", ["swerve", "straight"], [[6, 2], [7, 0]], discount)


def battle_of_the_sexes(*, discount: float = 0.0) -> Game:
    """Both want to meet, but each prefers another place."""
    payoffs, actions = ([[3, 0], [0, 2]], [[2, 0], [0, 3]]), [["opera", "football"]] * 2
    return matrix_game(*payoffs, discount=discount, actions=actions, name="battle_of_the_sexes")


def _symmetric(name: str, actions: list[str], payoffs: list[list[int]], discount: float) -> Game:
    both = payoffs, np.transpose(payoffs)
    return matrix_game(*both, discount=discount, actions=[actions] * 2, name=name)
