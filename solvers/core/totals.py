"""The most that one player can earn in all, with a discount or without."""

from functools import partial
from typing import NamedTuple

import numpy as np

from games.precision import ROUNDING, TINY, TOLERANCE
from games.storage.flat import Floats, Integers
from solvers.bellman.advantages import Precise
from solvers.bellman.end_components import Merged, end_components
from solvers.bellman.graph import Ways, is_shallow
from solvers.bellman.rows import Model
from solvers.bellman.selection import chain_of
from solvers.budget import Plan
from solvers.core.bounds import common_error, inherited_error, is_enough, precise_errors
from solvers.core.iteration import iterate
from solvers.core.job import Job
from solvers.core.lifting import lifted_errors
from solvers.core.parts import solve_by_parts
from solvers.core.refinement import PolicyIteration, ending_rows, ways_to_the_end


class _Answer(NamedTuple):
    values: Floats
    rows: Integers
    errors: Floats


def best_total(model: Model, job: Job, guess: Floats | None = None) -> Plan:
    """Without a discount, that is among the policies that end or stop paying.

    If a limit is reached, `guess` holds the latest values.
    """
    values = model.zero_values() if guess is None else guess
    return solve_by_parts(model, model.row_start[None], _solve_part, values, job)


def require_an_end(model: Model, job: Job) -> None:
    """Raise unless some way of playing ends or stops paying, from every state."""
    resting = end_components(model, model.reward == 0).inner
    ways_to_the_end(model, np.logical_or.reduceat(resting, model.row_start[:-1]), job)


def _solve_part(model: Model, _: Integers, guess: Floats, job: Job) -> Plan:
    is_free = model.reward == 0 if model.leak == 0 else np.zeros(1, bool)
    if is_free.any() and (components := end_components(model, is_free)).inner.any():
        merged = Merged(model, components)
        values, rows, errors = _solve(
            merged.model, guess[merged.members], job.among(merged.members)
        )
        values, rows, errors = values[merged.labels], merged.whole_rows(rows), errors[merged.labels]
    else:
        values, rows, errors = _solve(model, guess, job)
    return Plan(values, model.strategy(rows), 2 * errors)


def _solve(model: Model, values: Floats, job: Job) -> _Answer:
    """Where play cannot stay for ever at no cost. Each way is slower and surer than the one before."""
    start = None if model.leak else _start(model, job)
    rows = start.rows if isinstance(start, Ways) else start
    # Where play can linger at no cost, an extrapolated value that is too high never comes down.
    free_share = 0 if model.leak else np.mean(model.reward == 0)
    if free_share < 0.5 or not isinstance(start, Ways):
        found, residual = iterate(model, values, start, job.residual(model), job)
        if residual < np.inf:
            errors = _rough_errors(model, found, values, residual, job)
            if is_enough(errors, partial(chain_of, model, found), values, job):
                return _Answer(values, found, errors)
        rows = rows if free_share else found
    assert rows is not None

    search, precise = PolicyIteration(model, job), Precise.of(values)
    # Gains too small for plain floats to show are a long pursuit where play can linger.
    for share in (ROUNDING, 0.0) if free_share else (0.0,):
        fit = search.optimum(precise, rows, share)
        precise, rows, errors = fit.values, fit.rows, precise_errors(model, fit, job)
        if is_enough(errors, lambda: search.evaluator.chain, precise.high, job):
            break
    return _Answer(precise.high, rows, errors)


def _start(model: Model, job: Job) -> Integers | Ways:
    if is_shallow(model):
        return ending_rows(model, model.best_rows(model.reward), job)
    return ways_to_the_end(model, np.zeros(model.n_states, bool), job)


def _rough_errors(
    model: Model, rows: Integers, values: Floats, residual: float, job: Job
) -> Floats:
    size = float(np.abs(values).max())
    if model.leak:
        return np.full(len(values), common_error(model, residual, size))
    chain = chain_of(model, rows)
    # Margins in proportion to the values leave each row the same share of its reward to spare.
    share = (job.aim / (size + TINY) or TOLERANCE) / 4
    needed = 8 * (residual + ROUNDING * size) / (np.abs(chain.reward).mean() + TINY)
    return lifted_errors(
        model, chain, values, min(share, needed) * np.abs(values) + inherited_error(chain)
    )
