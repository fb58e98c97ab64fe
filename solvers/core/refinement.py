"""Policy iteration on precise values, which leaves no gain that exceeds the rounding of its own row."""

from typing import NamedTuple

import numpy as np

from games.precision import NOISE
from games.storage.flat import END, Booleans, Floats, Integers, owners, read_only
from solvers.bellman.advantages import Advantages, Precise
from solvers.bellman.evaluator import Evaluator
from solvers.bellman.graph import NO_WAY, Ways, endless_classes, ways_to
from solvers.bellman.rows import Model
from solvers.bellman.selection import chain_of
from solvers.bellman.sweeps import Sweeps
from solvers.core.job import Job
from solvers.errors import unbounded

_SWEEPS = 16  # between two evaluations


class Fit(NamedTuple):
    values: Precise
    rows: Integers
    advantages: Advantages
    loop: Integers  # the rows of an endless loop that the next improvement would close, if any


class PolicyIteration:
    """Among the policies that end."""

    def __init__(self, model: Model, job: Job) -> None:
        self._model, self._job, self.evaluator = model, job, Evaluator(model)

    def optimum(self, values: Precise, rows: Integers, share: float = 0.0) -> Fit:
        """A gain below this share of its state's value is left. Raises if play can gain for ever."""
        slack = np.zeros(len(self._model.reward))
        while len((fit := self.improve(values, rows, slack, share)).loop):
            require_fair(self._model, fit, self._job)
            values, rows = fit.values, fit.rows
            slack[fit.loop] = np.maximum(slack[fit.loop], 2 * fit.advantages.gain[fit.loop])
        return fit

    def improve(self, values: Precise, rows: Integers, slack: Floats, share: float = 0.0) -> Fit:
        """Until no row gains more than its `slack` and its noise, or until that would close a loop."""
        model, states = self._model, owners(self._model.row_start)
        rows, seen, caution = ending_rows(model, rows, self._job), set[int](), 2.0
        while True:
            self.evaluator.play(rows)
            values = self.evaluator.precise(values)
            gain, noise = advantages = values.advantages(model)
            surplus = gain - slack - caution * (noise + share * np.abs(values.high)[states])
            surplus[rows] = 0
            if surplus.max() <= 0:
                return Fit(values, rows, advantages, rows[:0])
            better = _swept(model.paying(surplus), rows)
            if _may_not_end(
                model, better
            ).any():  # by rounding in the sweeps, unless one step agrees
                best = model.best_rows(surplus)
                better = np.where(surplus[best] > 0, best, rows)
                if (endless := _may_not_end(model, better)).any():
                    return Fit(values, rows, advantages, better[endless])
            seen.add(hash(rows.tobytes()))
            rows, caution = better, caution * (4 if hash(better.tobytes()) in seen else 1)
            self._job.budget.tick()


def ending_rows(model: Model, rows: Integers, job: Job) -> Integers:
    """These rows, with a way to the end in the place of any that have none."""
    if not _may_not_end(model, rows).any():
        return rows
    ends = ways_to(chain_of(model, rows), np.zeros(len(rows), bool)).rows != NO_WAY
    return np.where(ends, rows, ways_to_the_end(model, ends, job).rows)


def ways_to_the_end(model: Model, ends: Booleans, job: Job) -> Ways:
    ways = ways_to(model, ends)
    if (trapped := (ways.rows == NO_WAY) & ~ends).any():
        raise unbounded(job.name(int(trapped.argmax())), "can neither end nor stop paying")
    return ways


def _may_not_end(model: Model, rows: Integers) -> Booleans:
    if model.leak > 0:
        return np.zeros(len(rows), bool)
    return endless_classes(chain_of(model, rows)) >= 0


def _swept(gains: Model, rows: Integers) -> Integers:
    """Sweeps carry an improvement much further than one step of policy iteration does."""
    sweeps = Sweeps(gains, rows)
    for _ in range(_SWEEPS):
        before = sweeps.rows.copy()
        sweeps.sweep(NOISE)
        if np.array_equal(before, sweeps.rows):
            break
    return sweeps.rows


def require_fair(model: Model, fit: Fit, job: Job) -> None:
    """Raise if one round of the loop gains more than rounding can explain."""
    states, rows = model.row_start.searchsorted(fit.loop, "right") - 1, fit.rows.copy()
    rows[states] = fit.loop
    chain, (gain, noise) = chain_of(model, rows), fit.advantages
    classes = endless_classes(chain)
    is_first = np.zeros(len(rows), bool)
    is_first[states[np.unique(classes[states], return_index=True)[1]]] = True
    # Play stops when it comes back to the first state of its class, and at once outside any.
    targets = chain.next_state[: chain.outcome_start[-1]]
    stops = np.append(is_first | (classes < 0), True)[targets]
    one_round = chain._replace(next_state=read_only(np.where(stops, END, targets)))
    surely = Evaluator(one_round).rough((gain - noise - model.doubt)[rows], 0)
    if (gaining := is_first & (surely > 0)).any():
        raise unbounded(job.name(int(gaining.argmax())), "can go on gaining for ever")
