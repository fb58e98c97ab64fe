"""Sets of states in which a player can stay for ever and go anywhere (de Alfaro 1997).

Where staying costs nothing, such a set is as good as one state, and merging it leaves a problem
in which play has to end.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import kernel
from games.storage.flat import Booleans, Integers, offsets, owners
from solvers.bellman.graph import Arrivals, arrivals_of, leaving_rows, strong_components, ways_to
from solvers.bellman.rows import Model
from solvers.bellman.selection import STOP, Places, only, select


class EndComponents(NamedTuple):
    labels: Integers  # [state]: equal within an end component, and its own for any other state
    inner: Booleans  # [row]: whether it keeps to its end component


def end_components(model: Model, usable: Booleans) -> EndComponents:
    """The largest ones that consist of `usable` rows."""
    inner, arrivals = usable.copy(), None
    while True:
        kept = model if inner.all() else only(model, inner)
        found = strong_components(kept)
        labels = found.labels()
        if len(found.start) == 2 and not kept.ends():
            return EndComponents(labels, inner)
        leaving = np.flatnonzero(inner)[leaving_rows(kept, labels)]
        if not len(leaving):
            return EndComponents(labels, inner)
        if arrivals is None:
            arrivals, moving = arrivals_of(model), leaving_rows(model, np.arange(model.n_states))
        inner[leaving] = False
        ways_on = np.diff(offsets(inner & moving)[model.row_start])
        _drop_rows_to_dead_ends(arrivals, inner, moving, ways_on, np.empty_like(ways_on))


@kernel
def _drop_rows_to_dead_ends(
    arrivals: Arrivals, inner: Booleans, moving: Booleans, ways_on: Integers, dead_ends: Integers
) -> None:
    """The next search would find them too, but only one layer at a time."""
    count = 0
    for state in range(len(ways_on)):
        if ways_on[state] == 0:
            dead_ends[count], count = state, count + 1
    while count > 0:
        count -= 1
        for arrival in arrivals.into(dead_ends[count]):
            row = arrivals.row[arrival]
            if inner[row] and moving[row] and arrivals.chance[arrival] > 0:
                inner[row], state = False, arrivals.owner[row]
                ways_on[state] -= 1
                if ways_on[state] == 0:
                    dead_ends[count], count = state, count + 1


class Merged:
    """A model with one state for each label, and no inner rows. With `stops`, each end component
    gets a row that stands for staying in it."""

    def __init__(self, whole: Model, components: EndComponents, *, stops: bool = True) -> None:
        self._whole, self._inner, self._owner = whole, components.inner, owners(whole.row_start)
        _, self.members, self.labels = np.unique(components.labels, True, True)
        row_labels, outer = self.labels[self._owner], np.flatnonzero(~self._inner)
        stopping = np.flatnonzero(np.bincount(row_labels, self._inner) * stops)
        labels = np.append(stopping, row_labels[outer])
        self.origin = np.append(np.full(len(stopping), STOP), outer)[labels.argsort(stable=True)]
        """`[row]`: the one of the whole model that it copies, or STOP."""
        self.model = select(whole, offsets(np.bincount(labels)), self.origin, Places(self.labels))

    def whole_rows(self, rows: Integers, staying: Integers | None = None) -> Integers:
        """Rows of the whole model that play as `rows` do here.

        To stop is to play `staying`, or any inner rows. To leave is first to head for the exit.
        """
        whole, taken = self._whole, self.origin[rows]
        exits = taken[taken != STOP]
        played = (
            whole.best_rows(self._inner.astype(np.float64)) if staying is None else staying.copy()
        )
        played[self._owner[exits]] = exits
        is_placed = (taken == STOP)[self.labels]
        is_placed[self._owner[exits]] = True
        if is_placed.all():
            return played
        return np.where(is_placed, played, ways_to(whole, is_placed, self._inner).rows)
