"""Games that stop after a number of steps, by backward induction."""

from collections.abc import Iterator

import numpy as np

from games.model.game import Game
from games.storage.flat import END, Floats, Outcomes
from solvers.bellman.rows import joint_model
from solvers.budget import TOO_FINE, Budget, Plan
from solvers.criteria import Horizon
from solvers.errors import LimitError
from solvers.planners.general_sum import solve_general_sum
from solvers.planners.zero_sum import Duel
from solvers.values import is_zero_sum

METHODS = ("backward_induction",)


def solve_backward(game: Game, criterion: Horizon, budget: Budget) -> Iterator[Plan]:
    """A plan for each step, the last one first, with values `[player, state]`."""
    criterion.require_room(game)
    models = [joint_model(game, player) for player in range(game.n_players)]
    duel = Duel.of(game.space, models[0]) if is_zero_sum(game, criterion) else None
    plan = criterion.end(0)._replace(values=criterion.terminal)
    for left in range(criterion.steps - 1, -1, -1):
        later = [plan._replace(values=own) for own in plan.values]
        if game.n_players == 1:
            plan = criterion.step_before(models[0], later[0])
            plan = plan._replace(values=plan.values[None])
        elif duel:
            sweep, (payoffs, doubts) = (
                duel.sweep(later[0].values),
                criterion.earnings(models[0], later[0]),
            )
            both = np.array([sweep.backed_up, 0 - sweep.backed_up])
            plan = _with_gaps(game, both, sweep.strategies, [(payoffs, doubts), (-payoffs, doubts)])
        else:
            earnings = list(map(criterion.earnings, models, later))
            found = _equilibria(game, np.array([payoffs for payoffs, _ in earnings]))
            plan = _with_gaps(game, found.values, found.strategies, earnings)
        if budget.tolerance is not None and plan.gap > budget.tolerance:
            raise LimitError(TOO_FINE)
        yield plan
        if left:
            budget.tick()


def _with_gaps(
    game: Game, values: Floats, strategies: Floats, earnings: list[tuple[Floats, Floats]]
) -> Plan:
    """`earnings` holds each player's payoff for each joint action, and how far it may be off."""
    space, errors = game.space, np.zeros(game.n_states)
    for player, (payoffs, doubts) in enumerate(earnings):
        starts, weights = space.choice_start(player), space.joint_weights(strategies, player)
        first = space.layout.choice_start[player, 0]
        choices, own = space.joint_choices[player] - first, strategies[first : first + starts[-1]]
        gains = np.bincount(choices, weights * payoffs) - np.repeat(values[player], np.diff(starts))
        doubts = np.bincount(choices, weights * doubts)
        above = np.maximum.reduceat(gains + doubts, starts[:-1])
        errors = np.max(
            [errors, above, np.add.reduceat(own * (doubts - gains), starts[:-1])], axis=0
        )
    return Plan(values, strategies, 2 * errors)


def _equilibria(game: Game, payoffs: Floats) -> Plan:
    """Those of the game that pays `payoffs[player, joint action]` and ends."""
    n_joint = payoffs.shape[1]
    outcomes = Outcomes(np.arange(n_joint + 1), np.ones(n_joint), np.full(n_joint, END), payoffs.T)
    return solve_general_sum(Game(game.space, outcomes, game.initial, 0.0), Budget())
