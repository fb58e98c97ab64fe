"""`solve`: picks the planner that suits the game, and labels its answer."""

from dataclasses import replace

import numpy as np

from games.model.game import Game, require_game
from games.model.policy import policies_of
from games.precision import EPSILON
from solvers.budget import MAX_ITERATIONS, Budget, Plan
from solvers.core import iteration
from solvers.criteria import (
    Average,
    Criterion,
    CriterionName,
    Horizon,
    TerminalValues,
    chosen_criterion,
)
from solvers.errors import LimitError
from solvers.planners import general_sum, zero_sum
from solvers.planners import horizon as finite
from solvers.planners.stationary import solve_stationary
from solvers.solution import Solution
from solvers.values import constant_sum


def solve(
    game: Game,
    *,
    method: str | None = None,
    tolerance: float | None = None,
    criterion: CriterionName = None,
    horizon: int | None = None,
    terminal_values: TerminalValues = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Solution:
    """Optimal policies of an MDP or a zero-sum game, or a stationary equilibrium of any other.

    Players maximise their total reward under the game's discount. With `criterion="average"` they
    maximise the reward per step in the long run instead. With a `horizon`, play stops after that many
    steps, and then pays the `terminal_values` of its state.

    `tolerance` bounds the gap, in units of reward. By default each state is about as exact as
    rounding allows. At `max_iterations`, or after `time_limit` seconds, this raises a `LimitError`
    whose `best` is the best solution so far.

    >>> import games
    >>> game = games.soccer()
    >>> print(solve(game).values[0, game.index(((1, 3), (2, 1), 0))].round(6))
    0.218484
    """
    require_game(game)
    goal = chosen_criterion(game, criterion, horizon, terminal_values)
    totals = None if isinstance(goal, Horizon) else constant_sum(game, goal)
    method = _chosen_method(game, method, goal, totals is not None)
    if max_iterations is None:
        max_iterations = goal.steps if isinstance(goal, Horizon) else MAX_ITERATIONS

    def labelled(plan: Plan) -> Solution:
        values, gaps = np.atleast_2d(plan.values), plan.gaps
        bias = None if plan.bias is None else np.atleast_2d(plan.bias)
        if totals is not None and len(values) == 1:
            values, gaps = (
                np.array([plan.values, totals - plan.values]),
                gaps + EPSILON * abs(totals),
            )
            bias = None if bias is None else np.concatenate([bias, 0 - bias])
        policies = policies_of(game.space, plan.strategies)
        start_values, iterations = values @ game.initial, budget.iterations + 1
        return Solution(game, values, start_values, policies, gaps, method, iterations, bias)

    with Budget(tolerance, max_iterations, time_limit, progress) as budget:
        try:
            if isinstance(goal, Horizon):
                steps = tuple(map(labelled, finite.solve_backward(game, goal, budget)))[::-1]
                return replace(steps[0], steps=steps)
            if method in general_sum.METHODS:
                return labelled(general_sum.solve_general_sum(game, budget, method))
            return labelled(solve_stationary(game, goal.model(game, 0), goal, budget, method))
        except LimitError as error:
            if budget.best:
                error.best = replace(labelled(budget.best), iterations=budget.iterations)
                error.args = (f"{error}; the smallest gap so far is {budget.best.gap:.3g}",)
            raise


def _chosen_method(game: Game, method: str | None, goal: Criterion, is_constant_sum: bool) -> str:
    suitable: tuple[str, ...] = () if isinstance(goal, Average) else general_sum.METHODS
    if isinstance(goal, Horizon):
        suitable = finite.METHODS
    elif game.n_players == 1:
        suitable = iteration.METHODS
    elif is_constant_sum:
        suitable = zero_sum.METHODS + suitable
    if not suitable:
        raise ValueError(
            f"criterion='average' solves MDPs and zero-sum games, unlike {game!r}; use a discount near 1"
        )
    if method is not None and method not in suitable:
        raise ValueError(f"for this game, method must be one of {suitable}, not {method!r}")
    return method or suitable[0]
