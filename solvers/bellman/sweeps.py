"""Bellman sweeps that pass over the actions which cannot have become the best (Hastings 1976)."""

from typing import NamedTuple

import numpy as np

from games.compilation import compiled, kernel
from games.storage.flat import Floats, Integers, read_only
from solvers.bellman.rows import Model


@compiled
class _Choice(NamedTuple):
    """A row for each state, with a compact copy that sweeps several times as fast as the original."""

    rows: Integers
    chain: Model  # each state has room for its widest row

    def take(self, model: Model, state: int, row: int) -> None:
        chain, first, last = self.chain, model.outcome_start[row], model.outcome_start[row + 1]
        self.rows[state], chain.reward[state] = row, model.reward[row]
        shift = first - chain.outcome_start[state]
        for outcome in range(chain.outcome_start[state], chain.outcome_start[state + 1]):
            real = outcome + shift < last
            chain.probability[outcome] = model.probability[outcome + shift] if real else 0.0
            chain.next_state[outcome] = model.next_state[outcome + shift] if real else state


class Sweeps:
    """Values, and a row for each state, improved in place. `chain` always plays those rows.

    Moving the values can close the distance between two rows by no more than the spread of the
    move. So all those spreads are added up as the *drift*, and a row sleeps until the drift has made
    up for how far it lagged when it was last looked at.
    """

    def __init__(self, model: Model, rows: Integers | None = None) -> None:
        """Start from values of zero, and from `rows` or else the rows that pay the most at once."""
        self._model, self.ends, self._sweeps = model, model.ends(), 0
        self.values, self.rows = model.zero_values(), model.row_start[:-1].copy()
        self._drift, self._wakes_at = 0.0, np.empty(model.row_start[-1])
        start = np.zeros_like(model.row_start)
        _survey(model, self.rows, self._wakes_at, start)
        if rows is not None:
            self.rows[:] = rows
        outcomes = np.empty(start[-1]), np.empty(start[-1], np.int32)
        arrays = np.arange(len(start)), start, *outcomes, *np.zeros((2, model.n_states))
        self._choice = _Choice(self.rows, Model._make([*arrays, model.discount, model.leak]))
        _take_all(model, self._choice)
        self.chain = Model._make(
            [*(read_only(one.view()) for one in arrays), model.discount, model.leak]
        )

    def move_to(self, values: Floats) -> None:
        move = values - self.values
        low, high = float(move.min()), float(move.max())
        self._drift += max(high, 0) - min(low, 0) if self.ends else high - low
        self.values[:] = values

    def sweep(self, margin: float = 0.0, *, turn: bool = True) -> tuple[float, float, float]:
        """Back up each state in turn; a row has to win by this share of the value to take over.

        With `turn` the direction alternates, which spreads values faster but reads memory slower.
        Return the most that a value rose, the most that one fell, and the largest value's size.
        """
        self._sweeps += 1
        state = self._choice, self.values, self._wakes_at, self._drift
        rise, fall, size = _sweep(self._model, *state, margin, turn and self._sweeps % 2 == 0)
        self._drift += rise + fall
        return rise, fall, size


@kernel
def _survey(model: Model, rows: Integers, lags: Floats, start: Integers) -> None:
    """Find each state's best reward, each row's lag behind it, and room for its widest row."""
    for state in range(len(rows)):
        best, most, widest = rows[state], -np.inf, 0
        for row in range(model.row_start[state], model.row_start[state + 1]):
            best += (row - best) * (model.reward[row] > most)
            most = max(most, model.reward[row])
            widest = max(widest, model.outcome_start[row + 1] - model.outcome_start[row])
        for row in range(model.row_start[state], model.row_start[state + 1]):
            lags[row] = most - model.reward[row]
        rows[state], start[state + 1] = best, start[state] + widest


@kernel
def _take_all(model: Model, choice: _Choice) -> None:
    for state in range(len(choice.rows)):
        choice.take(model, state, choice.rows[state])


@kernel
def _sweep(
    model: Model,
    choice: _Choice,
    values: Floats,
    wakes_at: Floats,
    drift: float,
    margin: float,
    backward: bool,
) -> tuple[float, float, float]:
    rise = fall = size = 0.0
    for step in range(len(values)):
        state = len(values) - 1 - step if backward else step
        held, now = choice.rows[state], drift + rise + fall
        best = kept = choice.chain.backup(state, values)
        winner = held
        for row in range(model.row_start[state], model.row_start[state + 1]):
            if wakes_at[row] <= now and row != held:
                value = model.backup(row, values)
                wakes_at[row] = drift + (best - value)
                # A branch here would stall the loads of the next rows whenever it is mispredicted.
                winner += (row - winner) & -np.int64(value > best)
                best = max(best, value)
        if best > kept + margin * abs(kept):
            choice.take(model, state, winner)
        else:
            best = kept
        rise, fall = max(rise, best - values[state]), max(fall, values[state] - best)
        values[state], size = best, max(size, abs(best))
    return rise, fall, size
