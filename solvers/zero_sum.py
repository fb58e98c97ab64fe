"""Zero-sum games, by Newton's method with Shapley's iteration as its safeguard.

A Newton step evaluates the stage games' strategies (Pollatschek and Avi-Itzhak 1969). Such steps can
cycle, so one is kept only if it leads to a residual as small as a Shapley step would have reached.
"""

from typing import NamedTuple

import numpy as np

from games.game import Game
from games.storage import Floats, Layout
from solvers.accuracy import Accuracy
from solvers.chain import solve_chain
from solvers.compilation import block, kernel
from solvers.episodic import require_an_end, total_rewards
from solvers.errors import SolverError, UnboundedError
from solvers.mdp import solve_mdp
from solvers.model import NOBODY, Model, Plan, fold, joint_model
from solvers.stage.certificate import replies
from solvers.stage.pivoting import Workspace, workspace
from solvers.stage.simplex import solve_minimax

# How many Shapley steps may follow a Newton step to make it acceptable.
_REPAIRS = 10
_UNDISCOUNTED_ITERATIONS = 1024


class _Sweep(NamedTuple):
    """The stage games of some values, solved."""

    backed_up: Floats
    strategies: Floats
    rise: float  # the most that the first player adds to a value by deviating once
    fall: float  # the most that the second takes off one
    size: float  # of the payoffs that the strategies meet
    largest: float  # of all stage payoffs

    @property
    def residual(self) -> float:
        return max(self.rise, self.fall)


def solve_zero_sum(game: Game, player: int = 0, tolerance: float | None = None) -> Plan:
    """The game in which `player` earns their own rewards, and the other pays them."""
    stages = _Stages(game, player)
    current = stages.sweep(np.zeros(game.n_states))
    if game.discount == 1:
        return _solve_undiscounted(stages, current, tolerance)
    accuracy = Accuracy(tolerance, game.discount)
    while not accuracy.reached(current.rise + current.fall, current.size, current.largest):
        current = stages.advance(current)
    return Plan(current.backed_up, current.strategies, accuracy.gap, accuracy.iterations)


class _Stages:
    def __init__(self, game: Game, player: int) -> None:
        self.game, self.player, self.model = game, player, joint_model(game, player)
        self._room = workspace(*np.diff(game.space.layout.choice_start))
        self._payoffs = np.empty(np.diff(self.model.row_start).max())

    def sweep(self, values: Floats) -> _Sweep:
        layout, sign = self.game.space.layout, (1.0, -1.0)[self.player]
        found = np.empty_like(values), np.empty(len(layout.choice_action))
        scratch = self._payoffs, self._room
        return _Sweep(*found, *_solve_stages(layout, self.model, sign, values, *scratch, *found))

    def advance(self, current: _Sweep) -> _Sweep:
        """A Newton step if it does well enough, else one of Shapley's."""
        contraction = self.game.discount if self.game.discount < 1 else 0.9
        values = self._evaluate(current)
        for _ in range(_REPAIRS if np.isfinite(values).all() else 0):
            candidate = self.sweep(values)
            if candidate.residual <= contraction * current.residual:
                return candidate
            values = candidate.backed_up
        return self.sweep(current.backed_up)

    def _evaluate(self, current: _Sweep) -> Floats:
        (chain,) = fold(self.game, current.strategies, NOBODY, [self.player])
        rows, values = np.arange(self.game.n_states), current.backed_up.copy()
        try:
            if chain.discount == 1:
                return total_rewards(chain, rows, self.game.states)
            solve_chain(
                chain, rows, values, residual=0.01 * (1 - chain.discount) * current.residual
            )
        except SolverError:
            return current.backed_up  # which makes it a Shapley step
        return values

    def bounds(self, strategies: Floats) -> tuple[Floats, Floats]:
        """What `player`'s strategy secures and what the other's concedes, by exact best responses."""
        game = self.game
        (opposed,) = fold(game, strategies, 1 - self.player, [self.player])
        (free,) = fold(game, strategies, self.player, [self.player])
        lower = -solve_mdp(opposed.paying(-opposed.reward), game.states).values
        return lower, solve_mdp(free, game.states).values


def _solve_undiscounted(stages: _Stages, current: _Sweep, tolerance: float | None) -> Plan:
    """No residual bounds the error here, so best responses certify the strategies now and then."""
    require_an_end(stages.model, stages.game.states)
    for iteration in range(1, _UNDISCOUNTED_ITERATIONS + 1):
        current = stages.advance(current)
        if iteration.bit_count() > 1:
            continue
        try:
            lower, upper = stages.bounds(current.strategies)
        except UnboundedError as error:
            reason = f"against the last strategies, {error}"
            continue
        gap = float((upper - lower).max())
        if gap <= (tolerance or 1e-9 * current.size):
            return Plan(
                current.backed_up.clip(lower, upper), current.strategies, max(gap, 0), iteration
            )
        reason = f"the gap is still {gap:.3g}; pass a tolerance, or use a discount below 1"
    raise SolverError(
        f"no stationary solution after {_UNDISCOUNTED_ITERATIONS} iterations: {reason}"
    )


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
) -> tuple[float, float, float, float]:
    rise = fall = size = largest = 0.0
    for state in range(len(values)):
        n_rows, n_columns = layout.size(0, state), layout.size(1, state)
        for joint in range(n_rows * n_columns):
            stage[joint] = sign * model.backup(model.row_start[state] + joint, values)
            if not np.isfinite(stage[joint]):
                return np.inf, np.inf, np.inf, np.inf
        payoffs = block(stage, 0, (n_rows, n_columns))
        rows = block(strategies, layout.choice_start[0, state], (n_rows,))
        columns = block(strategies, layout.choice_start[1, state], (n_columns,))
        backed_up[state] = sign * solve_minimax(payoffs, room, rows, columns)[0]
        rise = max(rise, replies(payoffs, rows, columns)[2] - sign * values[state])
        fall = max(fall, sign * values[state] - replies(payoffs.T, columns, rows)[0])
        for joint in range(n_rows * n_columns):
            stage[joint] = abs(stage[joint])
            largest = max(largest, stage[joint])
        size = max(size, replies(payoffs, rows, columns)[1])
    return rise, fall, size, largest
