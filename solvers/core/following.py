"""Sweeps of a small component that keep to the rows last played, at a fraction of a full sweep's cost.

They only speed the way. A full sweep always has the last word.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import compiled
from games.storage.flat import Floats, Integers
from solvers.bellman.rows import Model

NO_ROW = -1
_OWN, _SCALE, _MOVE = range(3)
_MOST_SWEEPS = 30
_STEADY = 0.1  # how much the rate of convergence may change, as a share of what it lacks of 1


@compiled
class Follower(NamedTuple):
    """Of some figures, each of which is its own part plus the mean of those that come next."""

    model: Model
    known: Floats  # [state + 1, column]
    rows: Integers  # [place in the component]
    terms: Floats  # [place in the component, _OWN and so on]

    def note(self, place: int, state: int, column: int, row: int, leaving: float) -> None:
        """The state's figure is right for the present ones after this row."""
        self.rows[place] = row if leaving > 0 else NO_ROW
        if self.rows[place] != NO_ROW:
            self.terms[place, _SCALE] = self.model.discount / leaving
            self.terms[place, _OWN] = self.known[state + 1, column] - self.ahead(
                place, state, column
            )

    def ahead(self, place: int, state: int, column: int) -> float:
        model, row, total = self.model, self.rows[place], 0.0
        for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
            target = model.next_state[outcome]
            chance = model.probability[outcome] if target != state else 0.0
            total += chance * self.known[target + 1, column]
        return self.terms[place, _SCALE] * total

    def follow(self, states: Integers, column: int, enough: float) -> int:
        """Until no figure moves by more than `enough`. Return the number of sweeps."""
        # The sum of the last sweep's squared moves, and the share of them that recurs.
        before = rate = np.nan
        for sweep in range(1, _MOST_SWEEPS):
            squares = overlap = largest = 0.0
            for place in range(len(states)):
                state, move = states[place], 0.0
                if self.rows[place] != NO_ROW:
                    figure = self.terms[place, _OWN] + self.ahead(place, state, column)
                    move = figure - self.known[state + 1, column]
                    self.known[state + 1, column] = figure
                overlap += move * self.terms[place, _MOVE]
                squares, largest = squares + move * move, max(largest, abs(move))
                self.terms[place, _MOVE] = move
            if largest <= enough or squares == 0:
                return sweep
            earlier_rate, rate, before = rate, overlap / before, squares
            if rate > 0 and abs(rate - earlier_rate) < _STEADY * (1 - rate):
                # The moves to come are a geometric series (Aitken 1926).
                for place in range(len(states)):
                    jump = self.terms[place, _MOVE] * rate / (1 - rate)
                    self.known[states[place] + 1, column] += jump
                before = np.nan
        return _MOST_SWEEPS


def new_follower(model: Model, known: Floats) -> Follower:
    return Follower(model, known, np.empty(model.n_states, np.int64), np.empty((model.n_states, 3)))
