"""`solve`: picks the planner that suits the game, and labels its answer."""

from dataclasses import dataclass

import numpy as np

from games import validation
from games.game import Game
from games.policy import Policy
from games.storage import Floats
from solvers.errors import SolverError
from solvers.mdp import solve_mdp
from solvers.model import joint_model
from solvers.zero_sum import solve_zero_sum


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    values: Floats
    """`[player, state]`"""
    start_values: Floats
    """`[player]`, averaged over `game.initial`."""
    policies: tuple[Policy, ...]
    gap: float
    """A bound on what a player gains by deviating in any state, and on the error of the values."""
    iterations: int

    def __repr__(self) -> str:
        return (
            f"Solution(start_values={self.start_values}, gap={self.gap:.1e}, "
            f"states={self.values.shape[1]}, iterations={self.iterations})"
        )


def solve(game: Game, *, tolerance: float | None = None) -> Solution:
    """The values and optimal policies of an MDP or of a two-player zero-sum game.

    `tolerance` bounds the gap, in units of reward; by default the answer is as exact as rounding
    allows. Raises `SolverError` if that cannot be certified.

    >>> import games
    >>> game = games.soccer()
    >>> print(solve(game).values[0, game.index(((1, 3), (2, 1), 0))].round(6))
    0.218484
    """
    if tolerance is not None:
        tolerance = validation.positive("tolerance", tolerance)
    if game.n_players == 1:
        plan = solve_mdp(joint_model(game, 0), game.states, tolerance)
        values = plan.values[None]
    elif game.is_zero_sum:
        plan = solve_zero_sum(game, tolerance=tolerance)
        values = np.array([plan.values, 0 - plan.values])
    else:
        raise ValueError(
            f"solve takes an MDP or a two-player zero-sum game, and {game!r} is neither; "
            "solvers.nash finds an equilibrium of a bimatrix game"
        )
    if tolerance is not None and plan.gap > tolerance:
        raise SolverError(f"the gap is {plan.gap:.3g}: the tolerance is finer than rounding allows")
    policies = tuple(plan.policy(game, player) for player in range(game.n_players))
    return Solution(values, values @ game.initial, policies, plan.gap, plan.iterations)
