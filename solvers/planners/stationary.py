"""MDPs and zero-sum games, solved to a tolerance by the core."""

from dataclasses import replace

import numpy as np

from games.model.game import Game
from games.storage.flat import Floats
from solvers.bellman.rows import Model
from solvers.budget import TOO_FINE, Budget, Plan
from solvers.core.bounds import common_error
from solvers.core.job import Job
from solvers.criteria import Average, Stationary
from solvers.errors import LimitError
from solvers.planners.zero_sum import Duel, solve_zero_sum


def solve_stationary(
    game: Game, model: Model, criterion: Stationary, budget: Budget, method: str | None = None
) -> Plan:
    """The first player earns the model's rewards. If there is a second, it pays them."""
    duel = Duel.of(game.space, model) if game.n_players == 2 else None
    job, values = (
        Job(game.states.__getitem__, budget, method, budget.tolerance or 0.0),
        model.zero_values(),
    )
    while True:
        try:
            plan = (
                solve_zero_sum(duel, criterion, job, values)
                if duel
                else criterion.best(model, job, values)
            )
        except LimitError:
            if not isinstance(criterion, Average):
                budget.offer(_greedy(model, duel, values))
            raise
        budget.offer(plan)
        if budget.tolerance is not None and plan.gap <= budget.tolerance:
            return plan
        if budget.shortfall:
            raise LimitError(budget.shortfall)
        if budget.tolerance is None:
            return plan
        if not job.aim:
            raise LimitError(TOO_FINE)
        # The errors of the parts have added up.
        job = replace(job, aim=0.0 if job.aim < budget.tolerance else job.aim**2 / plan.gap / 4)
        values = plan.values.copy()


def _greedy(model: Model, duel: Duel | None, values: Floats) -> Plan:
    """The plan that looks one step ahead to values that have not settled."""
    if duel:
        sweep = duel.sweep(values)
        strategies, residual, size = sweep.strategies, sweep.residual, sweep.size
    else:
        rows = model.best_rows(earned := model.backups(values))
        strategies, residual = model.strategy(rows), np.abs(earned[rows] - values).max()
        size = np.abs(values).max()
    error = common_error(model, residual, size) if model.leak else np.inf
    return Plan(values.copy(), strategies, np.full(len(values), 2 * error))
