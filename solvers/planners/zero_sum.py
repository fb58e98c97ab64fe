"""Zero-sum games, by Shapley's iteration or by Newton's method with that as its safeguard.

A Newton step evaluates the stage games' strategies (Pollatschek and Avi-Itzhak 1969). Taken in full
such steps can cycle, so each looks only some way ahead: further after a success, less after a failure.
If they stop beating the best residual by the discount, a Shapley step from the best point does, which
makes sure of convergence.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from games.compilation import block, kernel
from games.model.game import Game
from games.precision import TOLERANCE
from games.storage.flat import Floats, Layout, smallest_size
from solvers.bellman.chains import solve_chain
from solvers.bellman.rows import NOBODY, Model, fold, joint_model
from solvers.criteria import criterion_of
from solvers.errors import SolverError, UnboundedError, require_finite
from solvers.planners.budget import Budget, Plan
from solvers.planners.mdp import solve_mdp
from solvers.stage.kernels.certificate import least_earned, replies
from solvers.stage.kernels.pivoting import Workspace, new_workspace
from solvers.stage.kernels.pure import saddle_point
from solvers.stage.kernels.simplex import solve_minimax

METHODS = ("newton", "shapley")
NEWTON, SHAPLEY = METHODS

_FIRST_REACH = 3.0
_REPAIRS = 3  # Shapley steps that may follow a Newton step to make it good
_PATIENCE = 20  # Newton steps that may pass without a new best residual
_UNDISCOUNTED_ITERATIONS = {NEWTON: 2**10, SHAPLEY: 2**14}


class Sweep(NamedTuple):
    """The stage games of some values, solved."""

    values: Floats
    backed_up: Floats
    strategies: Floats
    rise: float  # the most that the first player adds to a value by deviating once
    fall: float  # the most that the second takes off one
    size: float  # of the payoffs that the strategies meet
    largest: float  # of all stage payoffs
    regret: float  # the largest of any stage solution

    @property
    def residual(self) -> float:
        return max(self.rise, self.fall)


class Stages:
    """The game in which `player` earns their own rewards, and the other pays them."""

    def __init__(self, game: Game, player: int) -> None:
        self.game, self.player, self.model = game, player, joint_model(game, player)
        n_rows, n_columns = np.diff(game.space.layout.choice_start)
        self._workspace = new_workspace(n_rows, n_columns, unit=smallest_size(self.model.reward))
        self._payoffs = np.empty(np.diff(self.model.row_start).max())

    def sweep(self, values: Floats) -> Sweep:
        layout, sign = self.game.space.layout, (1.0, -1.0)[self.player]
        found = np.empty_like(values), np.empty(len(layout.choice_action))
        scratch = self._payoffs, self._workspace
        errors = _solve_stages(layout, self.model, sign, values, *scratch, *found)
        sweep = Sweep(values, *found, *errors)
        require_finite(sweep.size)
        return sweep

    def shapley_steps(self) -> Iterator[Sweep]:
        current = self.sweep(self.model.zero_values())
        while True:
            yield current
            current = self.sweep(current.backed_up)

    def newton_steps(self) -> Iterator[Sweep]:
        contraction = min(self.game.discount, 1 - TOLERANCE)
        best = current = self.sweep(self.model.zero_values())
        reach, looseness, idle = _FIRST_REACH, 0.1, 0
        while True:
            yield current
            enough = contraction * current.residual
            current = self.sweep(self._look_ahead(current, reach, looseness))
            for _ in range(_REPAIRS):
                if current.residual > enough:
                    current = self.sweep(current.backed_up)
            if current.residual <= enough:
                reach = min(2 * reach, 1e9)
            else:
                reach = max(min(reach, 1 / (1 - contraction)) / 2, 1.5)
                # A short step gains little, and a rough evaluation may have been what spoiled it.
                looseness = max(0.7 * looseness, 0.05 * (1 - contraction))
            idle = 0 if current.residual <= contraction * best.residual else idle + 1
            if idle > _PATIENCE:
                current, reach, idle = self.sweep(best.backed_up), _FIRST_REACH, 0
            best = best if idle else current

    def _look_ahead(self, current: Sweep, reach: float, looseness: float) -> Floats:
        """The values after about `reach` more steps of the current strategies."""
        (chain,) = fold(self.game, current.strategies, NOBODY, [self.player])
        change = current.backed_up - current.values
        shortened = chain.paying(change)._replace(discount=chain.discount * (1 - 1 / reach))
        total = change.copy()
        solve_chain(shortened, total, residual=looseness * current.residual)
        return current.values + total

    def bounds(self, strategies: Floats) -> tuple[Floats, Floats]:
        """What `player`'s strategy secures and what the other's concedes, by exact best responses."""
        game = self.game
        (opposed,) = fold(game, strategies, 1 - self.player, [self.player])
        (free,) = fold(game, strategies, self.player, [self.player])
        lower = -solve_mdp(opposed.paying(-opposed.reward), game.states).values
        return lower, solve_mdp(free, game.states).values


def solve_zero_sum(game: Game, player: int, budget: Budget, method: str = NEWTON) -> Plan:
    stages = Stages(game, player)
    sweeps = stages.newton_steps() if method == NEWTON else stages.shapley_steps()
    criterion = criterion_of(game.discount)
    criterion.require_bounded(game, [player])
    if not criterion.contracts:
        return _solve_undiscounted(stages, islice(sweeps, _UNDISCOUNTED_ITERATIONS[method]), budget)
    while True:
        current = next(sweeps)
        residual = current.rise + current.fall
        gap = criterion.gap(residual, current.size)
        budget.offer(plan := Plan(current.backed_up, current.strategies, gap))
        noise = 10 * TOLERANCE * current.largest
        if budget.is_enough(gap, residual, current.size, noise, stages.model.reward):
            return plan
        budget.tick()


def _solve_undiscounted(stages: Stages, sweeps: Iterator[Sweep], budget: Budget) -> Plan:
    """No residual bounds the error here, so best responses certify the strategies now and then."""
    reason = "no stationary strategies pass the check; use a discount below 1"
    for iteration, current in enumerate(sweeps, start=1):
        if iteration.bit_count() == 1:
            try:
                lower, upper = stages.bounds(current.strategies)
            except UnboundedError as error:
                reason = f"against the last strategies, {error}"
            except SolverError:
                pass  # these strategies nearly stall, and later ones may not
            else:
                gap = max(float((upper - lower).max()), 0.0)
                plan = Plan(current.backed_up.clip(lower, upper), current.strategies, gap)
                budget.offer(plan)
                if gap <= (budget.tolerance or TOLERANCE * current.size):
                    return plan
        budget.tick()
    raise budget.failure(reason)


@kernel
def _solve_stages(
    layout: Layout,
    model: Model,
    sign: float,
    values: Floats,
    stage: Floats,
    workspace: Workspace,
    backed_up: Floats,
    strategies: Floats,
) -> tuple[float, float, float, float, float]:
    rise = fall = size = largest = regret = 0.0
    for state in range(len(values)):
        n_rows, n_columns = layout.size(0, state), layout.size(1, state)
        for joint in range(n_rows * n_columns):
            stage[joint] = sign * model.backup(model.row_start[state] + joint, values)
            if not np.isfinite(stage[joint]):
                return rise, fall, np.inf, largest, regret
            largest = max(largest, abs(stage[joint]))
        payoffs = block(stage, 0, (n_rows, n_columns))
        rows = block(strategies, layout.choice_start[0, state], (n_rows,))
        columns = block(strategies, layout.choice_start[1, state], (n_columns,))
        floor = value = ceiling = saddle_point(payoffs, rows, columns)
        size = max(size, abs(value)) if floor == ceiling else size
        if np.isnan(value):
            # On the payoffs as they are: the solver's own figures round with their whole range.
            solve_minimax(payoffs, workspace, rows, columns)
            value, ceiling, _ = replies(payoffs, rows, columns)
            floor = least_earned(payoffs, rows)
            for joint in range(n_rows * n_columns):
                stage[joint] = abs(stage[joint])
            size = max(size, replies(payoffs, rows, columns)[0])
        backed_up[state], regret = sign * value, max(regret, ceiling - floor)
        rise = max(rise, ceiling - sign * values[state])
        fall = max(fall, sign * values[state] - floor)
    return rise, fall, size, largest, regret
