"""The forms in which a matrix game may be given."""

from typing import Protocol, TypeIs

import numpy as np
from numpy.typing import ArrayLike

from games.model.game import Game
from games.storage import validation
from games.storage.flat import Floats


class NashpyGame(Protocol):
    payoff_matrices: tuple[Floats, Floats]
    zero_sum: bool


type Payoffs = ArrayLike | Game | NashpyGame


def bimatrix(A: Payoffs, B: ArrayLike | None) -> Floats:
    """Both players' checked payoffs for a single game, `[player, row, column]`."""
    return payoff_table(*both_players(A, B))


def payoff_table(*payoffs: Payoffs) -> Floats:
    """`[player, a0, a1, ...]`, from an array for each player or from a lone game."""
    given = _payoffs_of(payoffs[0]) if len(payoffs) == 1 and is_game(payoffs[0]) else payoffs
    return validation.finite("payoffs", validation.payoff_table(given))


def both_players(A: Payoffs, B: ArrayLike | None) -> tuple[Payoffs, Payoffs]:
    if B is not None:
        return A, B
    if not is_game(A):
        raise ValueError("B is missing; pass both players' payoffs, or a game of one state")
    if len(both := _payoffs_of(A)) != 2:
        raise ValueError(f"this needs a game of two players, not {A!r}")
    return both[0], both[1]


def zero_sum_payoffs(game: Game | NashpyGame) -> Payoffs:
    first, _ = both_players(game, None)
    if not (game.is_zero_sum if isinstance(game, Game) else game.zero_sum):
        raise ValueError("A is a game that is not zero-sum; use solvers.nash")
    return first


def is_game(given: object) -> TypeIs[Game | NashpyGame]:
    return isinstance(given, Game) or hasattr(given, "payoff_matrices")


def _payoffs_of(game: Game | NashpyGame) -> Floats:
    """Those of one round."""
    if not isinstance(game, Game):
        return np.array(game.payoff_matrices)
    if game.n_states != 1:
        raise ValueError(f"a matrix game has one state, unlike {game!r}; use solvers.solve")
    sizes = np.diff(game.space.layout.choice_start)[:, 0]
    return game.expected_rewards.reshape(game.n_players, *sizes)
