"""Transitions as a sparse matrix and back, and reasoning backward over them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from games.storage.flat import END, Floats, Integers, Outcomes, owners

if TYPE_CHECKING:
    from scipy.sparse import csr_array

type Sparse = csr_array[np.float64, tuple[int, int]]


def transition_matrix(
    start: Integers, probability: Floats, next_state: Integers, n_states: int
) -> Sparse:
    """Sparse `[row, next_state]`, with a last column for the end of the episode and no zeros."""
    from scipy import sparse

    used = start[-1]
    columns = np.where(next_state[:used] == END, n_states, next_state[:used])
    shape = (len(start) - 1, n_states + 1)
    matrix = sparse.csr_array((probability[:used], columns, start), shape, np.float64, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def outcomes_from(matrix: Sparse, rewards: Floats, n_states: int) -> Outcomes:
    """The inverse, with `rewards[row, player]`. The column for the episode's end may be missing."""
    next_state = matrix.indices.astype(np.int32, copy=False)
    if matrix.shape[1] > n_states:
        next_state = np.where(next_state == n_states, END, next_state)
    paid = np.repeat(rewards, np.diff(matrix.indptr), axis=0)
    return Outcomes(matrix.indptr.astype(np.int64), matrix.data, next_state, paid)


class Backward:
    """The transitions `matrix[row, next_state]` reversed, for rows that are grouped by state."""

    def __init__(self, row_start: Integers, matrix: Sparse) -> None:
        by_target = matrix.tocsc()
        self._start, self._rows = by_target.indptr.tolist(), by_target.indices
        self._state, self._sizes = owners(row_start).tolist(), np.diff(row_start).tolist()

    def forced(self, rows: Iterable[int], risky: set[int]) -> Iterator[int]:
        """The states from which any way of playing may come to use one of `rows`, nearest first.

        `risky` is filled with the rows that may lead there. Once the search is over, any other row
        keeps clear of them for ever.
        """
        safe_left: dict[int, int] = {}
        queue = list(rows)
        for row in queue:  # grows on the way
            if row not in risky:
                risky.add(row)
                state = self._state[row]
                safe_left[state] = safe_left.get(state, self._sizes[state]) - 1
                if not safe_left[state]:
                    yield state
                    queue += self._rows[self._start[state] : self._start[state + 1]].tolist()
