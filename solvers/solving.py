"""`solve`: picks the planner that suits the game, and labels its answer."""

from dataclasses import replace

import numpy as np

from games.model.game import Game, require_game
from games.model.policy import policies_of
from games.storage import validation
from solvers.bellman.rows import joint_model
from solvers.criteria import Horizon
from solvers.errors import LimitError
from solvers.planners import general_sum, mdp, zero_sum
from solvers.planners import horizon as finite
from solvers.planners.budget import MAX_ITERATIONS, Budget, Plan
from solvers.solution import Solution
from solvers.values import constant_sum


def solve(
    game: Game,
    *,
    method: str | None = None,
    tolerance: float | None = None,
    horizon: int | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Solution:
    """Optimal policies of an MDP or a zero-sum game, or a stationary equilibrium of any other.

    `tolerance` bounds the gap, in units of reward. By default the answer is about as exact as
    rounding allows. With a `horizon`, play stops after that many steps. At `max_iterations`, or after
    `time_limit` seconds, this raises a `LimitError` whose `best` is the best solution so far.

    >>> import games
    >>> game = games.soccer()
    >>> print(solve(game).values[0, game.index(((1, 3), (2, 1), 0))].round(6))
    0.218484
    """
    require_game(game)
    if horizon is not None:
        horizon = validation.whole_number("horizon", horizon, least=1)
    totals = constant_sum(game) if horizon is None else None
    method = _chosen_method(game, method, horizon, totals is not None)
    if max_iterations is None:
        max_iterations = horizon or MAX_ITERATIONS

    def labelled(plan: Plan) -> Solution:
        values = np.atleast_2d(plan.values)
        if totals is not None and len(values) == 1:
            values = np.array([plan.values, totals - plan.values])
        policies = policies_of(game.space, plan.strategies)
        start_values, iterations = values @ game.initial, budget.iterations + 1
        return Solution(game, values, start_values, policies, plan.gap, method, iterations)

    with Budget(tolerance, max_iterations, time_limit, progress) as budget:
        try:
            if horizon is not None:
                plans = finite.solve_backward(game, Horizon(horizon, game.discount), budget)
                steps = tuple(map(labelled, plans))[::-1]
                return replace(steps[0], steps=steps)
            if method in mdp.METHODS:
                return labelled(mdp.solve_mdp(joint_model(game, 0), game.states, budget, method))
            if method in zero_sum.METHODS:
                return labelled(zero_sum.solve_zero_sum(game, 0, budget, method))
            return labelled(general_sum.solve_general_sum(game, budget, method))
        except LimitError as error:
            if budget.best:
                error.best = replace(labelled(budget.best), iterations=budget.iterations)
            raise


def _chosen_method(
    game: Game, method: str | None, horizon: int | None, is_constant_sum: bool
) -> str:
    suitable: tuple[str, ...] = general_sum.METHODS
    if horizon is not None:
        suitable = finite.METHODS
    elif game.n_players == 1:
        suitable = mdp.METHODS
    elif is_constant_sum:
        suitable = zero_sum.METHODS + general_sum.METHODS
    if method is not None and method not in suitable:
        raise ValueError(f"for this game, method must be one of {suitable}, not {method!r}")
    return method or suitable[0]
