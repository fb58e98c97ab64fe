"""Games that stop after a number of steps, by backward induction."""

from collections.abc import Iterator

import numpy as np

from games.model.game import Game
from games.storage.flat import END, Floats, Outcomes
from solvers.bellman.rows import joint_model, stage_payoffs
from solvers.criteria import Horizon
from solvers.errors import require_finite
from solvers.planners.budget import Budget, Plan
from solvers.planners.general_sum import solve_general_sum
from solvers.planners.zero_sum import Stages

METHODS = ("backward_induction",)
MAX_ENTRIES = 500_000_000
"""How many probabilities the policies of all steps may hold together."""


def solve_backward(game: Game, criterion: Horizon, budget: Budget) -> Iterator[Plan]:
    """A plan for each step, the last one first, with values `[player, state]`."""
    horizon = criterion.steps
    if horizon * (len(game.space.layout.choice_action) + 200) > MAX_ENTRIES:
        raise ValueError(f"horizon={horizon:,} needs policies of more than {MAX_ENTRIES:,} entries")
    stages = Stages(game, 0) if game.is_zero_sum else None
    values, gap = np.zeros((game.n_players, game.n_states)), 0.0
    for left in range(horizon - 1, -1, -1):
        if stages is not None:
            sweep = stages.sweep(values[0])
            both = np.array([sweep.backed_up, 0 - sweep.backed_up])
            step = Plan(both, sweep.strategies, sweep.regret)
        else:
            payoffs = stage_payoffs(game, values)
            require_finite(np.abs(payoffs).max())
            step = (
                _best_rows(game, payoffs[0]) if game.n_players == 1 else _equilibria(game, payoffs)
            )
        values = step.values
        gap = criterion.gap(step.gap, float(np.abs(values).max()), gap)
        if budget.tolerance is not None and gap > budget.tolerance:
            raise budget.failure("the tolerance is finer than rounding allows")
        yield Plan(values, step.strategies, float(gap))
        if left:
            budget.tick()


def _best_rows(game: Game, payoffs: Floats) -> Plan:
    starts = game.space.layout.joint_start
    values = np.maximum.reduceat(payoffs, starts[:-1])
    best = np.flatnonzero(payoffs == np.repeat(values, np.diff(starts)))
    rows = best[np.searchsorted(best, starts[:-1])]
    return Plan(values[None], joint_model(game, 0).strategy(rows), 0.0)


def _equilibria(game: Game, payoffs: Floats) -> Plan:
    """Those of the game that pays `payoffs[player, joint action]` and ends."""
    n_joint = payoffs.shape[1]
    outcomes = Outcomes(np.arange(n_joint + 1), np.ones(n_joint), np.full(n_joint, END), payoffs.T)
    return solve_general_sum(Game(game.space, outcomes, game.initial, 0.0), Budget())
