"""Copies of some of a model's rows, as a model of their own."""

from typing import NamedTuple

import numpy as np

from games.compilation import kernel
from games.storage.flat import END, Booleans, Floats, Integers, offsets, read_only
from solvers.bellman.rows import Model

STOP = -1
"""Stands for a row that pays nothing and ends the episode."""


class Places(NamedTuple):
    """Each state's number in a copy is `numbers[state] - first`.

    If that is below 0, the state is left out. Moving there ends the episode, and pays its value.
    """

    numbers: Integers
    first: int = 0
    known: Floats = np.zeros((0, 2))  # [state + 1]: a value and its error, or empty for zeros


def select(
    model: Model, row_start: Integers, rows: Integers, places: Places | None = None
) -> Model:
    """The model of these rows, of which `row_start` says to which states they belong."""
    room = 1 + int((model.outcome_start[rows + 1] - model.outcome_start[rows]).clip(1).sum())
    outcomes = np.zeros(len(rows) + 1, np.int64), np.empty(room), np.empty(room, np.int32)
    arrays = row_start.copy(), *outcomes, *np.empty((2, len(rows)))
    copy = Model._make([*arrays, model.discount, model.leak])
    _copy_rows(model, rows, places or Places(np.arange(model.n_states)), copy)
    for array in arrays:
        read_only(array)
    return copy


def chain_of(model: Model, rows: Integers) -> Model:
    """The model with only `rows[state]` left."""
    return select(model, np.arange(len(rows) + 1), rows)


def only(model: Model, kept: Booleans) -> Model:
    """The model with only these rows left, which may leave a state with none."""
    return select(model, offsets(kept)[model.row_start], np.flatnonzero(kept))


def items_of(starts: Integers, runs: Integers) -> tuple[Integers, Integers]:
    """Where these runs would start if they were laid end to end, and their items."""
    sizes = starts[runs + 1] - starts[runs]
    laid = offsets(sizes)
    return laid, np.arange(laid[-1]) + np.repeat(starts[runs] - laid[:-1], sizes)


@kernel
def _copy_rows(model: Model, rows: Integers, places: Places, copy: Model) -> None:
    end = 0
    for number in range(len(rows)):
        row, reward, doubt = rows[number], 0.0, 0.0
        if row == STOP:
            copy.probability[end], copy.next_state[end] = 1.0, END
            end += 1
        else:
            reward, stake, doubt = model.reward[row], abs(model.reward[row]), model.doubt[row]
            for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
                chance, target = model.probability[outcome], model.next_state[outcome]
                place = END if target == END else places.numbers[target] - places.first
                if place < 0 and chance > 0 and len(places.known):
                    weight = model.discount * chance
                    reward += weight * places.known[target + 1, 0]
                    stake += weight * abs(places.known[target + 1, 0])
                    doubt += weight * places.known[target + 1, 1]
                copy.probability[end], copy.next_state[end] = chance, max(place, END)
                end += chance > 0
            doubt += model.rounding(row) * (stake - abs(reward))
        copy.reward[number], copy.doubt[number], copy.outcome_start[number + 1] = reward, doubt, end
