"""A game in which the first player earns a model's rewards and the second pays them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from games.compilation import block, kernel
from games.storage.flat import (
    Floats,
    Integers,
    Layout,
    ragged_layout,
    ranks,
    read_only,
    smallest_size,
)
from games.storage.space import Space
from solvers.bellman.folding import NOBODY, fold
from solvers.bellman.rows import Model
from solvers.errors import require_finite
from solvers.stage.kernels.certificate import least_earned, replies
from solvers.stage.kernels.pivoting import Workspace, new_workspace
from solvers.stage.kernels.pure import saddle_point
from solvers.stage.kernels.simplex import solve_minimax


class Sweep(NamedTuple):
    """The stage games of some values, solved."""

    values: Floats
    backed_up: Floats
    strategies: Floats
    floors: Floats  # what the first player's strategy secures in each stage game
    rise: float  # the most that the first player adds to a value by deviating once
    fall: float  # the most that the second takes off one
    size: float  # of the payoffs that the strategies meet
    largest: float  # of all stage payoffs

    @property
    def residual(self) -> float:
        return max(self.rise, self.fall)


@dataclass(frozen=True)
class Duel:
    space: Space
    model: Model
    workspace: Workspace
    takes_turns: bool
    """Whether no state gives both players a choice."""

    @classmethod
    def of(cls, space: Space, model: Model) -> Duel:
        heights, widths = np.diff(space.layout.choice_start)
        workspace = new_workspace(heights, widths, unit=smallest_size(model.reward))
        return cls(space, model, workspace, bool(np.minimum(heights, widths).max() == 1))

    def part(self, model: Model, choice_start: Integers) -> Duel:
        """The duel on some of the states."""
        if model is self.model:
            return self
        sizes = np.diff(choice_start)
        layout = Layout._make(map(read_only, ragged_layout(sizes, ranks(sizes.ravel()))))
        space = Space(range(model.n_states), tuple(range(own.max()) for own in sizes), layout)
        return Duel(space, model, self.workspace, bool(sizes.min(axis=0).max() == 1))

    def on(self, model: Model) -> Duel:
        """With other rewards, or another discount."""
        return replace(self, model=model)

    def choices(self, side: int) -> slice:
        """That player's part of the flat strategies."""
        return slice(*self.space.layout.choice_start[side, [0, -1]])

    def chain(self, strategies: Floats) -> Model:
        return fold(self.space.layout, self.model, self.space.joint_weights(strategies), NOBODY)

    def against(self, strategies: Floats, side: int) -> Model:
        """The problem of the player on this side, whose rewards are its own."""
        left = fold(self.space.layout, self.model, self.space.joint_weights(strategies, side), side)
        return left.negated() if side else left

    def sweep(self, values: Floats) -> Sweep:
        layout, stage = self.space.layout, np.empty(len(self.workspace.spare))
        found = np.empty_like(values), np.empty(len(layout.choice_action)), np.empty_like(values)
        sweep = Sweep(
            values,
            *found,
            *_solve_stages(layout, self.model, values, stage, self.workspace, *found),
        )
        require_finite(sweep.size)
        return sweep


@kernel
def _solve_stages(
    layout: Layout,
    model: Model,
    values: Floats,
    stage: Floats,
    workspace: Workspace,
    backed_up: Floats,
    strategies: Floats,
    floors: Floats,
) -> tuple[float, float, float, float]:
    rise = fall = size = largest = 0.0
    for state in range(len(values)):
        n_rows, n_columns = layout.size(0, state), layout.size(1, state)
        for joint in range(n_rows * n_columns):
            stage[joint] = model.backup(model.row_start[state] + joint, values)
            if not np.isfinite(stage[joint]):
                return rise, fall, np.inf, largest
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
        backed_up[state], floors[state] = value, floor
        rise = max(rise, ceiling - values[state])
        fall = max(fall, values[state] - floor)
    return rise, fall, size, largest
