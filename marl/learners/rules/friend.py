"""The rule of a learner that expects the others to help it (Littman 2001)."""

from typing import NamedTuple

from games.compilation import compiled
from games.storage.flat import Floats, Layout
from marl.learners.rules.stage import Stage
from solvers.stage.kernels import extremes, largest, normalise


@compiled
class Friend(NamedTuple):
    """Its part in the largest entry. Friends with equal tables meet there even if several tie."""

    player: int
    layout: Layout

    def solve(self, stage: Stage) -> None:
        entries, strategy = stage.table[0], stage.strategy
        stage.values[0] = best = extremes(entries)[1]
        n_own, n_others = entries.shape
        # An action will do if it is best with whatever the others may take for their part.
        for own in range(n_own):
            strategy[own] = 1.0
        for others in range(n_others):
            is_in_question = False
            for own in range(n_own):
                is_in_question |= entries[own, others] == best
            for own in range(n_own if is_in_question else 0):
                strategy[own] *= entries[own, others] == best
        if largest(strategy) == 0:
            strategy[self._first_in_seat_order(stage.state, entries, best)] = 1.0
        normalise(strategy)

    def score(self, stage: Stage, scores: Floats) -> None:
        for own in range(len(scores)):
            scores[own] = largest(stage.table[0, own])

    def _first_in_seat_order(self, state: int, entries: Floats, best: float) -> int:
        run = self.layout.stride(self.player, state)
        for first in range(0, entries.shape[1], run):
            for own in range(len(entries)):
                for others in range(first, first + run):
                    if entries[own, others] == best:
                        return own
        return 0
