"""Keeping a stage rule to the actions that a log has shown.

An entry that was never played still has its starting value, which says nothing. So the rule sees a
copy of the table in which such entries can win no comparison.
"""

import numpy as np

from games.compilation import inlined, kernel
from games.storage.flat import Floats, Integers, Layout
from marl.learners.rules.stage import Stage
from solvers.stage.kernels import normalise


@kernel
def fill_unshown(
    layout: Layout, axes: tuple[int, ...], stage: Stage, visits: Integers, copy: Floats
) -> None:
    """An action that its player never took becomes the worst for that player. Any other entry with
    no `visits[own action, others' joint action]` becomes the mean of its row."""
    run = visits.size
    for which in range(len(copy)):
        _fill_with_means(stage.table[which], visits, copy[which])
        size = layout.size(axes[which], stage.state)
        run //= size
        _demote_unshown(visits, run, size, copy[which])


@kernel
def drop_unshown(visits: Integers, strategy: Floats) -> None:
    """For the rules that keep a strategy of their own, whatever the table says."""
    if _is_shown(visits, visits.size, 1, 0):
        for own in range(len(strategy)):
            is_shown = _is_shown(visits, visits.shape[1], len(strategy), own)
            strategy[own] = strategy[own] if is_shown else 0.0
        if not normalise(strategy):
            for own in range(len(strategy)):
                strategy[own] = _is_shown(visits, visits.shape[1], len(strategy), own)
            normalise(strategy)


@inlined
def _fill_with_means(entries: Floats, visits: Integers, copy: Floats) -> None:
    for own in range(len(entries)):
        total, count = 0.0, 0
        for others in range(entries.shape[1]):
            if visits[own, others]:
                total, count = total + entries[own, others], count + 1
        for others in range(entries.shape[1]):
            is_guess = count > 0 and not visits[own, others]
            copy[own, others] = total / count if is_guess else entries[own, others]


@inlined
def _demote_unshown(visits: Integers, run: int, size: int, copy: Floats) -> None:
    low, high, width = np.inf, -np.inf, visits.shape[1]
    for entry in range(visits.size):
        if visits[entry // width, entry % width]:
            value = copy[entry // width, entry % width]
            low, high = min(low, value), max(high, value)
    margin = max(high - low, abs(low)) or 1.0
    for action in range(size if low <= high else 0):
        if not _is_shown(visits, run, size, action):
            for first in range(action * run, visits.size, size * run):
                for entry in range(first, first + run):
                    copy[entry // width, entry % width] = low - margin


@inlined
def _is_shown(visits: Integers, run: int, size: int, action: int) -> bool:
    """Of a player with `size` actions, each of which lasts for `run` entries in a row."""
    width = visits.shape[1]
    for first in range(action * run, visits.size, size * run):
        for entry in range(first, first + run):
            if visits[entry // width, entry % width]:
                return True
    return False
