"""Proposing strategies until exact replies to them agree.

Without a discount, a player may stall on a value instead of earning it, so that solving the stage
games is not enough. The proposals are then the solutions for ever smaller discounts.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from games.precision import LEAST_LEAK, NOISE
from games.storage.flat import Floats, Integers, owners
from solvers.bellman.advantages import Precise
from solvers.bellman.rows import Model
from solvers.budget import Plan
from solvers.core.bounds import common_error, is_enough
from solvers.core.job import Job
from solvers.core.parts import solve_by_parts
from solvers.core.totals import require_an_end
from solvers.criteria import Average, Stationary, Total
from solvers.errors import LimitError, unbounded
from solvers.planners.zero_sum.bracket import Bracket
from solvers.planners.zero_sum.duel import Duel
from solvers.planners.zero_sum.improvement import improved
from solvers.planners.zero_sum.newton import converge

_LEAKS = (1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-12, 1e-15, LEAST_LEAK)


def solve_zero_sum(duel: Duel, criterion: Stationary, job: Job, values: Floats) -> Plan:
    """`values` is a guess, and holds the latest ones if a limit is reached."""
    if isinstance(criterion, Average):
        plan = _certified(duel, criterion, _for_the_long_run(duel, job), job)
        return plan._replace(bias=criterion.values(duel.chain(plan.strategies), Job(job.name)).bias)
    workspace = None if duel.takes_turns else duel.workspace
    solve_part = partial(_solve_part, duel, criterion)
    return solve_by_parts(
        duel.model, duel.space.layout.choice_start, solve_part, values, job, workspace
    )


def _solve_part(
    whole: Duel,
    criterion: Stationary,
    model: Model,
    choice_start: Integers,
    values: Floats,
    job: Job,
) -> Plan:
    duel = whole.part(model, choice_start)
    if not model.leak:
        require_an_end(model, job)
    sweep = converge(duel, values, job, persists=model.leak > NOISE and not duel.takes_turns)
    if not model.leak:
        return _certified(duel, criterion, _for_the_total(duel, sweep.strategies, job), job)
    errors = np.full(len(values), common_error(model, sweep.residual, sweep.size))
    floor = 0 if duel.takes_turns else duel.workspace.unit
    if is_enough(errors, lambda: duel.chain(sweep.strategies), sweep.backed_up, job, floor):
        return Plan(sweep.backed_up, sweep.strategies, 2 * errors)
    return _certified(
        duel, criterion, iter([improved(duel, sweep.strategies, job)[0], sweep.strategies]), job
    )


def _certified(duel: Duel, criterion: Stationary, proposals: Iterator[Floats], job: Job) -> Plan:
    bracket = Bracket(duel, criterion, job)
    try:
        for strategies in proposals:
            bracket.offer(strategies)
            if bracket.is_closed():
                return bracket.plan()
    except LimitError as error:
        if not bracket.has_both_sides:
            raise
        job.budget.shortfall = "; ".join(filter(None, [str(error), bracket.shortfall()]))
    if not bracket.has_both_sides and isinstance(criterion, Total):
        _require_no_gain(duel, job)
    plan = bracket.plan()
    job.budget.shortfall = job.budget.shortfall or bracket.shortfall()
    return plan


def _require_no_gain(duel: Duel, job: Job) -> None:
    """Raise if a player is proved to secure some reward for each step, for ever."""
    job = job.aside()
    plan = _certified(duel, Average(), _for_the_long_run(duel, job), job)
    if (is_paying := np.abs(plan.values) > plan.gaps / 2).any():
        raise unbounded(job.name(int(is_paying.argmax())), "can be made to go on paying for ever")


def _for_the_total(duel: Duel, strategies: Floats, job: Job) -> Iterator[Floats]:
    yield strategies
    values = duel.model.zero_values()
    for leak in _LEAKS:
        for strategies in _discounted(duel.on(duel.model.leaking(leak)), strategies, values, job):  # noqa: B020
            yield strategies
            yield _patient(duel, strategies, values, leak ** (1 / 3))


def _patient(duel: Duel, strategies: Floats, values: Floats, least: float) -> Floats:
    """Without the chances that vanish with the discount, wherever their player is not ahead.

    The other could wait for such a chance to come up (Thuijsman and Vrieze 1992).
    """
    patient, margin = strategies.copy(), least * np.abs(values).max()
    for side, lead in enumerate((values, -values)):
        own, states = patient[duel.choices(side)], owners(duel.space.choice_start(side))
        is_rare = own < least * np.maximum.reduceat(own, duel.space.choice_start(side)[:-1])[states]
        if (dropped := is_rare & (own > 0) & (lead <= margin)[states]).any():
            own[dropped] = 0
            own /= np.bincount(states, own)[states]
    return patient


def _for_the_long_run(duel: Duel, job: Job) -> Iterator[Floats]:
    """Each game pays what the values of those before it have missed, which keeps its own small."""
    model, relative, gain = duel.model, Precise.of(duel.model.zero_values()), 0.0
    strategies = duel.sweep(relative.high).strategies
    for leak in np.repeat(_LEAKS, 2).tolist():
        corrections = model.paying(relative.advantages(model).gain - gain).leaking(leak)
        values = model.zero_values()
        for strategies in _discounted(duel.on(corrections), strategies, values, job):  # noqa: B020
            yield strategies
        level = 0.0 if model.ends() else float(np.median(values))
        relative, gain = relative.plus(values - level), gain + leak * level


def _discounted(duel: Duel, strategies: Floats, values: Floats, job: Job) -> Iterator[Floats]:
    """Strategies for a slightly discounted duel, from those for another. It updates `values`."""
    job = replace(job, aim=0.0)
    if duel.model.leak >= (_LEAKS[0] if duel.takes_turns else _LEAKS[-2]):
        yield (strategies := converge(duel, values, job, persists=False).strategies)
    strategies, values[:] = improved(duel, strategies, job)
    yield strategies
