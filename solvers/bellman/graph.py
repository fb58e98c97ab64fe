"""What the graph of transitions alone decides: which states lead to which, and by what rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from games.compilation import compiled, inlined, kernel
from games.storage.flat import END, Booleans, Floats, Integers, owners, read_only
from solvers.bellman.rows import Model
from solvers.bellman.selection import items_of

NO_WAY = -1
_NEW, _DONE = -1, 2**31 - 1  # in the place of a state's rank in the search
_FEW_STEPS, _FEW_STATES, _THOUSANDS = 9, 24, 2000
_GROWTH = 1.35
_BOTH = 3  # of two marks
_GRADES = 32  # of chances, each half the one before


class Components(NamedTuple):
    """The strongly connected components. Each comes after all that it can lead to."""

    order: Integers  # the states, as a depth-first search left them
    start: Integers  # [component + 1], into order

    def labels(self) -> Integers:
        """`[state]`: its component."""
        labels = np.empty(len(self.order), np.int64)
        labels[self.order] = owners(self.start)
        return labels


def strong_components(model: Model) -> Components:
    n = model.n_states
    found = Components(np.empty(n, np.int64), np.zeros(n + 1, np.int64))
    ranks = np.append(np.int32(_DONE), np.full(n, _NEW, np.int32))
    edge_start = model.outcome_start[model.row_start]
    count = _search(model, edge_start, ranks, np.empty((4, n), np.int64), found)
    return Components(found.order, found.start[: count + 1])


@kernel
def _search(
    model: Model, edge_start: Integers, ranks: Integers, stacks: Integers, found: Components
) -> int:
    """The path-based method (Gabow 2000). `ranks` starts with an entry for the episode's end."""
    path, resume_at, roots, waiting = stacks[0], stacks[1], stacks[2], stacks[3]
    n, n_seen, n_roots, n_waiting, n_placed, n_found = len(path), 0, 0, 0, 0, 0
    # Later states tend to come later in play, so that starting with them keeps the search shallow.
    for first in range(n - 1, -1, -1):
        depth, entered = 0, first if ranks[first + 1] == _NEW else END
        while depth > 0 or entered != END:
            if entered != END:
                path[depth], resume_at[depth] = entered, edge_start[entered]
                ranks[entered + 1] = roots[n_roots] = n_seen
                depth, n_roots, n_seen, entered = depth + 1, n_roots + 1, n_seen + 1, END
            state, edge = path[depth - 1], resume_at[depth - 1]
            is_decided = n_seen == n and n_roots == 1
            while edge < edge_start[state + 1] and entered == END and not is_decided:
                rank = ranks[model.next_state[edge] + 1]
                if rank < roots[n_roots - 1] and model.probability[edge] > 0:
                    if rank == _NEW:
                        entered = model.next_state[edge]
                    while rank != _NEW and rank < roots[n_roots - 1]:
                        n_roots -= 1
                edge += 1
            resume_at[depth - 1] = edge
            if entered != END:
                continue
            waiting[n_waiting], n_waiting, depth = state, n_waiting + 1, depth - 1
            if roots[n_roots - 1] == ranks[state + 1]:
                n_roots, last = n_roots - 1, n_waiting
                while n_waiting > 0 and ranks[waiting[n_waiting - 1] + 1] >= roots[n_roots]:
                    n_waiting -= 1
                for place in range(n_waiting, last):
                    found.order[n_placed], ranks[waiting[place] + 1] = waiting[place], _DONE
                    n_placed += 1
                n_found += 1
                found.start[n_found] = n_placed
    return n_found


def is_tangled(model: Model) -> bool:
    """Whether all states lead to the same two ordinary ones, and so are most likely one component.

    That takes a fraction of the time of finding the components.
    """
    marks = np.zeros(model.n_states + 1, np.uint8)
    marks[[1 + model.n_states // 3, 1 + model.n_states // 2]] = 1, 2
    return _pass_marks_back(model, marks)


@kernel
def _pass_marks_back(model: Model, marks: NDArray[np.uint8]) -> bool:
    """There and back. `marks` starts with the episode's end."""
    n = len(marks) - 1
    for step in range(2 * n):
        state = step if step < n else 2 * n - 1 - step
        mark, edge = marks[state + 1], model.outcome_start[model.row_start[state]]
        while mark != _BOTH and edge < model.outcome_start[model.row_start[state + 1]]:
            mark, edge = mark | marks[model.next_state[edge] + 1], edge + 1
        marks[state + 1] = mark
        if step >= n and mark != _BOTH and not (model.leak > 0 and _is_idle(model, state)):
            return False
    return True


@inlined
def _is_idle(model: Model, state: int) -> bool:
    """Whether it is never left, and pays nothing."""
    is_idle = True
    for row in range(model.row_start[state], model.row_start[state + 1]):
        for edge in range(model.outcome_start[row], model.outcome_start[row + 1]):
            is_idle &= model.reward[row] == 0 and model.next_state[edge] == state
    return is_idle


def is_shallow(model: Model) -> bool:
    """Whether the states within reach keep multiplying, as they do at random and never on a map."""
    edge_start, middle = model.outcome_start[model.row_start], model.n_states // 2
    near = np.arange(middle, middle + min(1 + model.n_states // 200, _FEW_STATES))
    for _ in range(_FEW_STEPS):
        before = len(near)
        near = np.unique(model.next_state[items_of(edge_start, near[near != END])[1]])
        if len(near) > min(_THOUSANDS, model.n_states / 4):
            break
    return len(near) > _GROWTH * before


def leaving_rows(model: Model, labels: Integers) -> Booleans:
    """The rows that may end the episode, or lead to a state with another label than their own."""
    leaves = np.zeros(len(model.reward), bool)
    _mark_leaving(model, labels, leaves)
    return leaves


@kernel
def _mark_leaving(model: Model, labels: Integers, leaves: Booleans) -> None:
    for state in range(len(labels)):
        for row in range(model.row_start[state], model.row_start[state + 1]):
            for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
                target = model.next_state[outcome]
                if target == END or labels[target] != labels[state]:
                    leaves[row] |= model.probability[outcome] > 0


def endless_classes(chain: Model) -> Integers:
    """`[state]`: a label for each class of a chain that play never leaves, and -1 elsewhere."""
    labels = strong_components(chain).labels()
    is_left = np.bincount(labels, leaving_rows(chain, labels)) > 0
    return np.where(is_left[labels], -1, labels)


@compiled
class Arrivals(NamedTuple):
    """The transitions reversed."""

    start: Integers  # [next state + 2], after those that end the episode
    row: Integers
    chance: Floats
    owner: Integers  # [row]: its state

    def into(self, state: int) -> range:
        return range(self.start[state + 1], self.start[state + 2])


def arrivals_of(model: Model) -> Arrivals:
    from scipy import sparse

    used, shape = model.outcome_start[-1], (len(model.reward), model.n_states + 1)
    outcomes = model.probability[:used], model.next_state[:used] + 1, model.outcome_start
    turned = sparse.csr_array(outcomes, shape).tocsc()
    places = (np.asarray(one, np.int64) for one in (turned.indptr, turned.indices))
    return Arrivals(
        next(places), next(places), np.asarray(turned.data, np.float64), owners(model.row_start)
    )


class Ways(NamedTuple):
    rows: Integers  # [state]: the first row on its way, or NO_WAY
    order: Integers  # the states that have a way, nearest first
    noticed: Integers  # [state]: how many of those had been found when one first led there


def ways_to(model: Model, goals: Booleans, usable: Booleans | None = None) -> Ways:
    """Short and likely ways by the `usable` rows, to the end of the episode or to one of `goals`."""
    arrivals, n_rows = arrivals_of(model), len(model.reward)
    ways = Ways(
        np.full(model.n_states, NO_WAY),
        np.empty(model.n_states, np.int64),
        np.full(model.n_states, model.n_states),
    )
    progress = np.zeros(n_rows) if usable is None else np.where(usable, 0, -np.inf)
    queues = _Queues(np.full((2, _GRADES), -1), np.empty(len(arrivals.row), np.int64))
    count = _spread(
        arrivals, np.append(END, np.flatnonzero(goals)), goals.copy(), progress, queues, ways
    )
    return ways._replace(order=ways.order[:count])


def reaching(chain: Model, goals: Booleans) -> Booleans:
    """The states from which play may come to one of `goals`."""
    if not goals.any():
        return goals
    staying = np.where(chain.next_state == END, 0, chain.probability)
    return goals | (ways_to(chain._replace(probability=read_only(staying)), goals).rows != NO_WAY)


@compiled
class _Queues(NamedTuple):
    """Of arrivals, one for each grade."""

    ends: Integers  # [first or last, grade]
    behind: Integers  # [arrival]

    def add(self, arrival: int, grade: int) -> None:
        if self.ends[0, grade] < 0:
            self.ends[0, grade] = arrival
        else:
            self.behind[self.ends[1, grade]] = arrival
        self.ends[1, grade], self.behind[arrival] = arrival, -1

    def take(self) -> int:
        """The first of the best grade, or -1."""
        for grade in range(_GRADES):
            arrival = self.ends[0, grade]
            if arrival >= 0:
                self.ends[0, grade] = self.behind[arrival]
                return arrival
        return -1


@kernel
def _spread(
    arrivals: Arrivals,
    goals: Integers,
    reached: Booleans,
    progress: Floats,
    queues: _Queues,
    ways: Ways,
) -> int:
    """Breadth first, but a row waits while others are far likelier to lead to the states reached."""
    count = 0
    for number in range(len(goals) + len(reached)):
        if number < len(goals):
            state = goals[number]
        else:
            arrival = queues.take()
            while arrival >= 0 and reached[arrivals.owner[arrivals.row[arrival]]]:
                arrival = queues.take()
            if arrival < 0:
                break
            state = arrivals.owner[arrivals.row[arrival]]
            reached[state], ways.rows[state], ways.order[count] = True, arrivals.row[arrival], state
            count += 1
        for arrival in arrivals.into(state):
            row = arrivals.row[arrival]
            source = arrivals.owner[row]
            if reached[source]:
                continue
            progress[row] += arrivals.chance[arrival]
            if progress[row] > 0:
                ways.noticed[source] = min(ways.noticed[source], count)
                grade, level = 0, 0.5
                while progress[row] <= level and grade < _GRADES - 1:
                    grade, level = grade + 1, level / 2
                queues.add(arrival, grade)
    return count
