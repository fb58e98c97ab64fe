"""Zero-sum games, by Shapley's iteration or by Newton's method with that as its safeguard.

A Newton step evaluates the stage games' strategies (Pollatschek and Avi-Itzhak 1969). Such steps can
cycle, so one is kept only if it leads to a residual as small as a Shapley step would have reached.
"""

from typing import NamedTuple

import numpy as np

from games.game import Game
from games.storage import Floats, Layout
from solvers.chain import solve_chain
from solvers.compilation import block, kernel
from solvers.episodic import require_an_end, total_rewards
from solvers.errors import SolverError, UnboundedError, require_finite
from solvers.mdp import solve_mdp
from solvers.model import NOBODY, Model, fold, joint_model
from solvers.run import Plan, Run, gap_bound
from solvers.stage.certificate import replies
from solvers.stage.pivoting import Workspace, workspace
from solvers.stage.simplex import solve_minimax

METHODS = ("newton", "shapley")
NEWTON, SHAPLEY = METHODS

# How many Shapley steps may follow a Newton step to make it acceptable.
_REPAIRS = 10
_UNDISCOUNTED_ITERATIONS = 1024


class Sweep(NamedTuple):
    """The stage games of some values, solved."""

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
        self._room = workspace(*np.diff(game.space.layout.choice_start))
        self._payoffs = np.empty(np.diff(self.model.row_start).max())

    def sweep(self, values: Floats) -> Sweep:
        layout, sign = self.game.space.layout, (1.0, -1.0)[self.player]
        found = np.empty_like(values), np.empty(len(layout.choice_action))
        scratch = self._payoffs, self._room
        sweep = Sweep(*found, *_solve_stages(layout, self.model, sign, values, *scratch, *found))
        require_finite(sweep.size)
        return sweep

    def advance(self, current: Sweep, method: str) -> Sweep:
        """A Newton step if that is wanted and does well enough, else one of Shapley's."""
        contraction = self.game.discount if self.game.discount < 1 else 0.9
        values = self._evaluate(current) if method == NEWTON else None
        for _ in range(_REPAIRS):
            if values is None:
                break
            candidate = self.sweep(values)
            if candidate.residual <= contraction * current.residual:
                return candidate
            values = candidate.backed_up
        return self.sweep(current.backed_up)

    def _evaluate(self, current: Sweep) -> Floats | None:
        (chain,) = fold(self.game, current.strategies, NOBODY, [self.player])
        values = current.backed_up.copy()
        try:
            if chain.discount == 1:
                values = total_rewards(chain, self.game.states)
            else:
                solve_chain(chain, values, residual=0.01 * current.residual)
        except SolverError:
            return None
        return values if np.isfinite(values).all() else None

    def bounds(self, strategies: Floats) -> tuple[Floats, Floats]:
        """What `player`'s strategy secures and what the other's concedes, by exact best responses."""
        game = self.game
        (opposed,) = fold(game, strategies, 1 - self.player, [self.player])
        (free,) = fold(game, strategies, self.player, [self.player])
        lower = -solve_mdp(opposed.paying(-opposed.reward), game.states).values
        return lower, solve_mdp(free, game.states).values


def solve_zero_sum(game: Game, player: int, run: Run, method: str = NEWTON) -> Plan:
    stages = Stages(game, player)
    current = stages.sweep(np.zeros(game.n_states))
    if game.discount == 1:
        return _solve_undiscounted(stages, current, run, method)
    while True:
        residual = current.rise + current.fall
        gap = gap_bound(residual, current.size, game.discount)
        run.offer(plan := Plan(current.backed_up, current.strategies, gap))
        if run.is_enough(gap, residual, current.size, current.largest):
            return plan
        run.tick()
        current = stages.advance(current, method)


def _solve_undiscounted(stages: Stages, current: Sweep, run: Run, method: str) -> Plan:
    """No residual bounds the error here, so best responses certify the strategies now and then."""
    require_an_end(stages.model, stages.game.states)
    reason = "no stationary strategies pass the check; try a tolerance, or a discount below 1"
    for iteration in range(1, _UNDISCOUNTED_ITERATIONS * (1 if method == NEWTON else 16) + 1):
        current = stages.advance(current, method)
        if iteration.bit_count() == 1:
            try:
                lower, upper = stages.bounds(current.strategies)
            except UnboundedError as error:
                reason = f"against the last strategies, {error}"
            else:
                gap = max(float((upper - lower).max()), 0.0)
                run.offer(
                    plan := Plan(current.backed_up.clip(lower, upper), current.strategies, gap)
                )
                if gap <= (run.tolerance or 1e-9 * current.size):
                    return plan
        run.tick()
    raise run.failure(reason)


@kernel
def _solve_stages(
    layout: Layout,
    model: Model,
    sign: float,
    values: Floats,
    stage: Floats,
    room: Workspace,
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
        payoffs = block(stage, 0, (n_rows, n_columns))
        rows = block(strategies, layout.choice_start[0, state], (n_rows,))
        columns = block(strategies, layout.choice_start[1, state], (n_columns,))
        value, own_regret = solve_minimax(payoffs, room, rows, columns)
        # Both best replies lie within the regret of the stage's value.
        backed_up[state], regret = sign * value, max(regret, own_regret)
        rise = max(rise, value + own_regret - sign * values[state])
        fall = max(fall, sign * values[state] - value + own_regret)
        for joint in range(n_rows * n_columns):
            stage[joint] = abs(stage[joint])
            largest = max(largest, stage[joint])
        size = max(size, replies(payoffs, rows, columns)[1])
    return rise, fall, size, largest, regret
