"""A local search for a stationary equilibrium of two players: damped backups that resist change.

Where each state's equilibrium depends strongly on the next states', a switch in one upsets others,
and plain iteration never calms down. Here a state keeps its support for as long as that holds an
equilibrium, and then moves to one with nearly the same values. Usually all states come to rest, but
for a few that swing around a mixture, which their average then shows.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled, kernel
from games.model.game import Game
from games.precision import TINY
from games.storage.flat import Booleans, Floats, Layout, smallest_size
from solvers.bellman.rows import Model, joint_model
from solvers.stage.kernels.lemke_howson import ANY_LABEL, solve_nash, solve_nash_on_support
from solvers.stage.kernels.pivoting import Workspace, new_workspace

_SWEEPS = 40
_LABELS_TRIED = 8


def workspace_for(game: Game) -> Workspace:
    n_rows, n_columns = np.diff(game.space.layout.choice_start)
    return new_workspace(n_rows, n_columns, unit=smallest_size(game.expected_rewards))


class Settling:
    def __init__(self, game: Game, values: Floats, strategies: Floats) -> None:
        layout, self._rng = game.space.layout, np.random.default_rng(0)
        self._search = _Search(
            layout,
            (joint_model(game, 0), joint_model(game, 1)),
            np.maximum(np.ptp(game.expected_rewards, axis=1), TINY),
            values.copy(),
            strategies.copy(),
            workspace_for(game),
            np.empty(np.diff(layout.joint_start).max()),
        )

    def run(self, damping: float) -> tuple[Floats, int]:
        """Some sweeps. Return the average strategies, and how many states changed their support."""
        total = np.zeros_like(self._search.strategies)
        switched = np.zeros(self._search.values.shape[1], bool)
        _sweeps(self._search, damping, self._rng.random(1021), total, switched)
        return total / _SWEEPS, int(switched.sum())


@compiled
class _Search(NamedTuple):
    layout: Layout
    models: tuple[Model, Model]
    units: Floats  # [player]
    values: Floats  # [player, state]
    strategies: Floats
    workspace: Workspace
    payoffs: Floats  # scratch

    def back_up(self, state: int, damping: float, luck: Floats) -> bool:
        """Move the state's values toward those of its stage game; return whether it switched."""
        layout, values = self.layout, self.values
        n_rows, n_columns = layout.size(0, state), layout.size(1, state)
        first = block(self.payoffs, 0, (n_rows, n_columns))
        second = block(self.workspace.spare, 0, (n_columns, n_rows))
        for row in range(n_rows):
            for column in range(n_columns):
                joint = layout.joint_start[state] + row * n_columns + column
                first[row, column] = self.models[0].backup(joint, values[0])
                second[column, row] = self.models[1].backup(joint, values[1])
        x = block(self.strategies, layout.choice_start[0, state], (n_rows,))
        y = block(self.strategies, layout.choice_start[1, state], (n_columns,))

        found = solve_nash_on_support(first, second, self.workspace, x, y)
        switches = bool(np.isnan(found[0]))
        if switches:
            nearest, chosen, n_labels = np.inf, ANY_LABEL, n_rows + n_columns
            for turn in range(-1, min(n_labels, _LABELS_TRIED)):
                label = ANY_LABEL if turn < 0 else (turn + int(luck[0] * n_labels)) % n_labels
                found = solve_nash(first, second, label, self.workspace, x, y)
                shock = abs(found[0] - values[0, state]) / self.units[0]
                shock += abs(found[1] - values[1, state]) / self.units[1]
                shock *= 1 + luck[turn + 2]  # without chance, the search could circle for ever
                if shock < nearest:
                    nearest, chosen = shock, label
            found = solve_nash(first, second, chosen, self.workspace, x, y)
        values[0, state] += damping * (found[0] - values[0, state])
        values[1, state] += damping * (found[1] - values[1, state])
        return switches


@kernel
def _sweeps(
    search: _Search, damping: float, luck: Floats, total: Floats, switched: Booleans
) -> None:
    for sweep in range(_SWEEPS):
        for state in range(len(switched)):
            start = (7 * sweep + 13 * state) % (len(luck) - _LABELS_TRIED - 2)
            draws = block(luck, start, (_LABELS_TRIED + 2,))
            switched[state] |= search.back_up(state, damping, draws)
        for choice in range(len(total)):
            total[choice] += search.strategies[choice]
