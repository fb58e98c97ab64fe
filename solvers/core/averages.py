"""The most that one player can earn for each step in the long run.

Play ends up in some end component. Within one the best gain is the same from every state, and any
relative values bound it from both sides (Odoni 1969). Which one to head for is then a problem of
totals, in which stopping pays that gain (Ashok, Chatterjee, Daca, Křetínský and Meggendorfer 2017).
"""

from typing import NamedTuple

import numpy as np

from games.precision import EPSILON, LEAST_LEAK, ROUNDING, TOLERANCE
from games.storage.flat import Booleans, Floats, Integers, offsets, owners, read_only
from solvers.bellman.advantages import Precise
from solvers.bellman.end_components import Merged, end_components
from solvers.bellman.graph import endless_classes
from solvers.bellman.rows import Model
from solvers.bellman.selection import STOP, Places, chain_of, select
from solvers.budget import Plan
from solvers.core.iteration import iterate
from solvers.core.job import Job
from solvers.core.refinement import PolicyIteration
from solvers.core.totals import best_total
from solvers.errors import LimitError, SolverError

_LEAK = 1e-7  # which leaves half the digits of a float for the relative values
_GAIN_PER_ROUND = 5 * _LEAK
_ROUNDS = 16


class _Gains(NamedTuple):
    values: Floats
    errors: Floats
    rows: Integers
    relative: Floats  # known only where `stays`
    stays: Booleans  # whether the rows keep to the state's end component


def best_average(model: Model, job: Job, *, with_bias: bool = True) -> Plan:
    """The model has no discount. Where gains tie, the policy makes the most of its way there."""
    gains = _best_gains(model, job)
    if not with_bias:
        return Plan(gains.values, model.strategy(gains.rows), 2 * gains.errors)
    gains, aside = _with_best_ways(model, gains, job.aside(job.aim)), job.aside(job.aim)
    chain = chain_of(model, gains.rows)
    only_rows = gains._replace(rows=np.arange(model.n_states))
    relative, _ = _relative_values(chain, only_rows, np.ones(model.n_states, bool), aside)
    bias = relative - _long_run_means(chain.paying(relative), aside)
    return Plan(gains.values, model.strategy(gains.rows), 2 * gains.errors, bias)


def _long_run_means(chain: Model, job: Job) -> Floats:
    classes = endless_classes(chain)
    lasting = np.flatnonzero(classes >= 0)
    if chain.ends() or np.ptp(classes[lasting]):
        return _best_gains(chain, job).values
    if 2 * len(lasting) < chain.n_states:
        places = Places(np.cumsum(classes >= 0) - 1)
        chain = select(chain, np.arange(len(lasting) + 1), lasting, places)
    return _steady_gains(chain, np.zeros(chain.n_states, int), job).values[:1]


def _best_gains(model: Model, job: Job) -> _Gains:
    components = end_components(model, np.ones(len(model.reward), bool))
    if components.inner.all():
        return _steady_gains(model, components.labels, job)
    n_inner, rows = np.diff(offsets(components.inner)[model.row_start]), model.row_start[:-1].copy()
    inside, inner = n_inner > 0, np.flatnonzero(components.inner)
    values, errors, relative = np.zeros((3, model.n_states))
    if inside.any():
        within = select(model, offsets(n_inner[inside]), inner, Places(np.cumsum(inside) - 1))
        steady = _steady_gains(within, components.labels[inside], job)
        values[inside], errors[inside], relative[inside] = (
            steady.values,
            steady.errors,
            steady.relative,
        )
        rows[inside] = inner[steady.rows]

    merged = Merged(model, components)
    stops, members = merged.origin == STOP, merged.members[owners(merged.model.row_start)]
    prizes = merged.model.paying(stops * values[members])
    plan = best_total(
        prizes._replace(doubt=read_only(stops * errors[members])), job.among(merged.members)
    )
    chosen, labels = np.flatnonzero(plan.strategies), merged.labels
    rows = merged.whole_rows(chosen, rows)
    return _Gains(plan.values[labels], plan.gaps[labels] / 2, rows, relative, stops[chosen][labels])


def _steady_gains(model: Model, labels: Integers, job: Job, *, tighten: bool = True) -> _Gains:
    """Where all states with one label have one gain, and no row leaves them.

    Each round corrects the gains and relative values by the solution of a slightly discounted
    problem, whose rewards are what they still miss. Periodic chains are no harder for that.
    """
    _, first, labels = np.unique(labels, True, True)
    row_labels = labels[owners(model.row_start)] if len(first) > 1 else np.zeros(1, int)
    relative, gains = Precise.of(model.zero_values()), np.zeros(len(first))
    excess, noise = model.reward.copy(), ROUNDING * np.abs(model.reward)
    rows, previous, mixes_slowly = model.best_rows(excess), np.inf, False
    for _ in range(_ROUNDS):
        missed = np.abs(excess[rows])
        largest = missed.max(initial=0, where=missed > np.maximum(2 * noise[rows], job.aim / 3))
        if not largest:
            break
        mixes_slowly, previous = mixes_slowly or largest > previous / 30, largest
        corrections = model.paying(np.where(np.abs(excess) > noise / 4, excess, 0))
        aim = max(job.aim / 2, _GAIN_PER_ROUND * largest) / _LEAK
        found = (
            None if mixes_slowly else _swept(corrections, len(first), job.aside(aim, job.method))
        )
        if found is None:
            search = PolicyIteration(corrections.leaking(LEAST_LEAK), job.aside())
            step, leak = search.optimum(Precise.of(model.zero_values()), rows).values, LEAST_LEAK
        else:
            step, leak = Precise.of(found), _LEAK
        gains += leak * step.high[first]
        relative = relative.plus(
            (step.high - step.high[first][labels]) + (step.low - step.low[first][labels])
        )
        excess, noise = relative.advantages(model)
        excess -= gains[row_labels]
        noise += EPSILON * np.abs(gains[row_labels])
        rows = model.best_rows(excess)
        job.budget.tick(float(largest))

    most = excess + noise + model.doubt
    most[rows] += np.abs(excess[rows]) - excess[rows]
    errors = np.zeros(len(first))
    np.maximum.at(errors, labels, np.maximum.reduceat(most, model.row_start[:-1]))
    errors, gains = errors[labels], gains[labels]
    if tighten and (2 * errors > (job.aim or TOLERANCE * np.abs(gains))).any():
        # The rounding of a huge penalty counts only as often as play can incur it for nothing.
        shares = _steady_gains(model.paying(most), labels, job.aside(), tighten=False)
        errors = np.minimum(errors, shares.values + shares.errors)
    return _Gains(gains, errors, rows, relative.high, np.ones(len(rows), bool))


def _swept(model: Model, n_components: int, job: Job) -> Floats | None:
    """Its values with a slight discount, unless sweeps are too slow to find them."""
    model, values = model.leaking(_LEAK), model.zero_values()
    if n_components > 1:
        return best_total(model, job).values
    return (
        values if iterate(model, values, None, job.residual(model), job).residual < np.inf else None
    )


def _with_best_ways(model: Model, gains: _Gains, job: Job) -> _Gains:
    """Of the rows that keep the gain, take those that earn the most until play settles."""
    if gains.stays.all() or len(model.reward) == model.n_states:
        return gains
    unpaid, states = model.paying(np.zeros(len(model.reward))), owners(model.row_start)
    change, noise = Precise.of(gains.values).advantages(unpaid)
    keeps_gain = change + noise + unpaid.backups(gains.errors) + gains.errors[states] >= 0
    keeps_gain[gains.rows] = True
    try:
        _, rows = _relative_values(model, gains, keeps_gain, job)
    except LimitError:
        raise
    except SolverError:  # a loop among those rows is too close a call
        return gains
    earned = _best_gains(chain_of(model, rows), job)
    errors = np.maximum(gains.errors, gains.values - earned.values + earned.errors)
    if (
        errors > np.maximum(4 * gains.errors, job.aim / 2 or TOLERANCE * np.abs(gains.values))
    ).any():
        return gains  # losses too small to see in one step have added up
    return earned._replace(values=gains.values, errors=errors, rows=rows)


def _relative_values(
    model: Model, gains: _Gains, usable: Booleans, job: Job
) -> tuple[Floats, Integers]:
    """The most that can be earned beyond the gain by these rows, and the rows that earn it."""
    if gains.stays.all():
        return gains.relative, gains.rows
    states = owners(model.row_start)
    usable = usable & ~gains.stays[states]
    usable[gains.rows] = True
    rows = np.flatnonzero(usable)
    stays, own = gains.stays[states[rows]], states[rows]
    ways = select(model, offsets(usable)[model.row_start], np.where(stays, STOP, rows))
    reward = np.where(stays, gains.relative[own], ways.reward - gains.values[own])
    doubt = ways.doubt + gains.errors[own] + ROUNDING * np.abs(ways.reward)
    plan = best_total(ways.paying(reward)._replace(doubt=read_only(doubt)), job.aside())
    return plan.values, rows[plan.strategies > 0]
