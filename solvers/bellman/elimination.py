"""Solving a chain by eliminating its states, with no subtraction (Grassmann, Taksar and Heyman 1985).

Ordinary elimination takes the chance of staying from 1, and so loses a loop that is rarely left.
Here the chances of leaving are added up instead, and every factor keeps all its digits.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import compiled, kernel
from games.compilation.interrupts import heed_interrupts
from games.storage.flat import END, Floats, Integers, owners
from solvers.bellman.rows import Model
from solvers.bellman.selection import Places, select

_SWEEPS_WORTH = 50
_ALWAYS_CHEAP = 2_000_000  # operations


def is_narrow(model: Model) -> bool:
    """Whether moves stay so near in the order of the states that eliminating in it is cheap."""
    if model.n_states**3 <= _ALWAYS_CHEAP:
        return True
    sources, targets = _edges(model)
    width = float(np.abs(targets - sources).max(initial=0))
    outcomes = len(sources) * model.n_states / len(model.reward)
    return model.n_states * width**2 <= _ALWAYS_CHEAP + _SWEEPS_WORTH * outcomes


def sparing_places(model: Model) -> Integers:
    """For each state, its place in an order that keeps the factors of the model's chains sparse."""
    from scipy import sparse
    from scipy.sparse import linalg

    n = model.n_states
    if is_narrow(model):
        return np.arange(n)
    sources, targets = _edges(model)
    # A state that many others lead to goes last. It would slow the search for an order.
    is_hub = np.bincount(np.append(sources, targets), minlength=n) > 20 * len(sources) / n + n**0.5
    kept = ~is_hub[sources] & ~is_hub[targets]
    pattern = sparse.csc_array((np.ones(kept.sum()), (sources[kept], targets[kept])), (n, n))
    diagonal = sparse.eye_array(n, format="csc") * (len(sources) + 1)
    # SciPy gives the order only along with factors of its own, so those are kept empty.
    places = linalg.spilu(
        pattern + diagonal, drop_tol=1, fill_factor=1, permc_spec="MMD_AT_PLUS_A"
    ).perm_c
    return (places + n * is_hub).argsort().argsort()


def _edges(model: Model) -> tuple[Integers, Integers]:
    sources = owners(model.outcome_start[model.row_start])
    targets = model.next_state[: len(sources)]
    return sources[targets != END], targets[targets != END]


@compiled
class Factors(NamedTuple):
    """Each state has two runs of entries: how often it visits each earlier state before it returns
    or passes to a later one, and then the chances of those later ones."""

    places: Integers
    start: Integers  # [2 * state + 1]
    targets: Integers
    weights: Floats
    leaving: Floats  # [state]: its chance of not returning

    def values(self, reward: Floats) -> Floats:
        values = np.empty(len(reward))
        values[self.places] = reward
        _substitute(self, values)
        return values[self.places]


def factors_of(chain: Model, places: Integers, room: int) -> Factors | None:
    """For a chain that ends or is discounted. None if they take more entries than there is room for."""
    n = chain.n_states
    chain = select(chain, np.arange(n + 1), places.argsort(), Places(places))
    entries = np.empty(room, np.int32), np.empty(room)
    factors = Factors(places, np.zeros(2 * n + 1, np.int64), *entries, np.empty(n))
    row = _Row(np.zeros(n), np.full(n, -1), np.empty(n + 1, np.int64), np.empty(n, np.int64))
    return factors if _eliminate(chain, factors, row, np.empty(n)) else None


@compiled
class _Row(NamedTuple):
    """Where the state at hand leads."""

    chances: Floats  # [state]
    listed_by: Integers  # [state]: the last one that led there
    earlier: Integers  # a heap
    later: Integers

    def add(
        self, state: int, target: int, chance: float, counts: tuple[int, int]
    ) -> tuple[int, int]:
        """`counts` are the lengths of `earlier` and `later`. Return the new ones."""
        n_earlier, n_later = counts
        if self.listed_by[target] == state:
            self.chances[target] += chance
            return n_earlier, n_later
        self.listed_by[target], self.chances[target] = state, chance
        if target > state:
            self.later[n_later] = target
            return n_earlier, n_later + 1
        place = n_earlier
        while place > 0 and self.earlier[(place - 1) >> 1] > target:
            self.earlier[place], place = self.earlier[(place - 1) >> 1], (place - 1) >> 1
        self.earlier[place] = target
        return n_earlier + 1, n_later

    def take_earliest(self, n_left: int) -> int:
        heap, place = self.earlier, 0
        earliest, moved = heap[0], heap[n_left]
        while 2 * place + 1 < n_left:
            child = 2 * place + 1 + (heap[2 * place + 2] < heap[2 * place + 1])
            if heap[child] >= moved:
                break
            heap[place], place = heap[child], child
        heap[place] = moved
        return earliest


@kernel
def _eliminate(chain: Model, factors: Factors, row: _Row, ending: Floats) -> bool:
    _, start, targets, weights, leaving = factors
    end = work = 0
    for state in range(len(leaving)):
        row.listed_by[state], ending[state], counts = state, chain.leak, (0, 0)
        for outcome in range(chain.outcome_start[state], chain.outcome_start[state + 1]):
            chance = chain.discount * chain.probability[outcome]
            if chain.next_state[outcome] == END:
                ending[state] += chance
            else:
                counts = row.add(state, int(chain.next_state[outcome]), chance, counts)
        while counts[0] > 0 and end < len(targets):
            counts = counts[0] - 1, counts[1]
            passed = row.take_earliest(counts[0])
            visits = row.chances[passed] / leaving[passed]
            targets[end], weights[end], end = passed, visits, end + 1
            ending[state] += visits * ending[passed]
            first, last = start[2 * passed + 1], start[2 * passed + 2]
            for entry in range(first, last):
                counts = row.add(state, int(targets[entry]), visits * weights[entry], counts)
            heed_interrupts(work, last - first)
            work += last - first
        if end + counts[1] >= len(targets):
            return False
        start[2 * state + 1], leaving[state] = end, ending[state]
        for place in range(counts[1]):
            targets[end], weights[end] = row.later[place], row.chances[row.later[place]]
            leaving[state] += weights[end]
            end += 1
        start[2 * state + 2] = end
    return True


@kernel
def _substitute(factors: Factors, values: Floats) -> None:
    _, start, targets, weights, leaving = factors
    for state in range(len(values)):
        total = values[state]
        for entry in range(start[2 * state], start[2 * state + 1]):
            total += weights[entry] * values[targets[entry]]
        values[state] = total
    for state in range(len(values) - 1, -1, -1):
        total = values[state]
        for entry in range(start[2 * state + 1], start[2 * state + 2]):
            total += weights[entry] * values[targets[entry]]
        values[state] = total / leaving[state]
