"""Accumulating eligibility traces, as a short list of the entries whose trace is still alive."""

from typing import NamedTuple

import numpy as np

from games.compilation import compiled
from games.precision import NEGLIGIBLE
from games.storage.flat import Floats, Integers
from marl.learners.memory import Within, finite
from marl.learners.table import Table


@compiled
class Traces(NamedTuple):
    fade: float  # discount times trace decay
    live: Integers  # [1]: the length of the list
    places: Integers  # [trace, (state, entry)]
    weights: Floats  # [trace, (trace, step size at the entry's latest visit)]

    def clear(self) -> None:
        self.live[0] = 0

    def credit(self, table: Table, which: int, error: float) -> None:
        """Move every earlier entry by its share of this step's error."""
        for item in range(self.live[0]):
            amount = self.weights[item, 1] * self.weights[item, 0] * error
            table.add(self.places[item, 0], self.places[item, 1], which, amount)

    def visit(self, state: int, entry: int, step_size: float) -> None:
        """Add one to this entry's trace, and fade all the traces for the next step."""
        kept, own = 0, 1.0
        for item in range(self.live[0]):
            trace = self.weights[item, 0]
            if self.places[item, 1] == entry:
                own += trace
            elif trace * self.fade >= NEGLIGIBLE:
                its_state, its_entry = self.places[item, 0], self.places[item, 1]
                self._put(kept, its_state, its_entry, trace, self.weights[item, 1])
                kept += 1
        # Only a damaged list, with an entry twice, is longer.
        kept = min(kept, len(self.places) - 1)
        self._put(kept, state, entry, own, step_size)
        self.live[0] = kept + 1

    def learned_within(self, n_states: int, n_entries: int) -> dict[str, object]:
        places = Within(self.places, 0, [n_states - 1, n_entries - 1])
        return {
            "live": Within(self.live, 0, len(self.places)),
            "places": places,
            "weights": finite(self.weights),
        }

    def _put(self, item: int, state: int, entry: int, trace: float, step_size: float) -> None:
        self.places[item, 0], self.places[item, 1] = state, entry
        self.weights[item, 0], self.weights[item, 1] = trace * self.fade, step_size


def new_traces(fade: float, n_entries: int) -> Traces:
    room = n_entries if fade else 0
    return Traces(fade, np.zeros(1, np.int64), np.zeros((room, 2), np.int64), np.zeros((room, 2)))
