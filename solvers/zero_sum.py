"""Discounted zero-sum games, by Newton's method with Shapley's iteration as its safeguard.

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
from solvers.mdp import Plan
from solvers.model import NOBODY, Model, fold, joint_model
from solvers.stage.certificate import replies
from solvers.stage.pivoting import Workspace, workspace
from solvers.stage.simplex import solve_minimax

# How many Shapley steps may follow a Newton step to make it acceptable.
_REPAIRS = 10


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
    layout, model = game.space.layout, joint_model(game, player)
    room = workspace(*np.diff(layout.choice_start))
    stage = np.empty(np.diff(layout.joint_start).max())
    sign, states = (1.0, -1.0)[player], np.arange(game.n_states)

    def sweep(values: Floats) -> _Sweep:
        found = model.zero_values(), np.empty(len(layout.choice_action))
        return _Sweep(*found, *_solve_stages(layout, model, sign, values, stage, room, *found))

    def advance(current: _Sweep) -> _Sweep:
        (chain,) = fold(game, current.strategies, NOBODY, [player])
        values = current.backed_up.copy()
        solve_chain(chain, states, values, residual=0.01 * (1 - game.discount) * current.residual)
        for _ in range(_REPAIRS):
            candidate = sweep(values)
            if candidate.residual <= game.discount * current.residual:
                return candidate
            values = candidate.backed_up
        return sweep(current.backed_up)

    accuracy, current = Accuracy(tolerance, game.discount), sweep(model.zero_values())
    while not accuracy.reached(current.rise + current.fall, current.size, current.largest):
        current = advance(current)
    return Plan(current.backed_up, current.strategies, accuracy.gap, accuracy.iterations)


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
