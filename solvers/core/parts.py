"""Solving the strongly connected components in turn, each after all that it can lead to.

Most are small and settle in a few compiled sweeps. One that does not is copied out as a problem of
its own, with the values beyond it as rewards, for a solver that suits the kind of game.
"""

from collections.abc import Callable

import numpy as np

from games.storage.flat import Floats, Integers, offsets
from solvers.bellman.graph import Components, is_tangled, strong_components
from solvers.bellman.rows import Model
from solvers.bellman.selection import Places, items_of, select
from solvers.budget import Plan
from solvers.core.following import new_follower
from solvers.core.job import Job
from solvers.core.small_parts import Progress, effort_for, new_progress, settle
from solvers.errors import LimitError
from solvers.stage.kernels.pivoting import Workspace

type PartSolver = Callable[[Model, Integers, Floats, Job], Plan]
"""Takes a model, its `choice_start`, and a guess at its values, which it keeps up to date."""

_STATES_BETWEEN_LOOKS = 200_000  # at the clock, and for Ctrl-C


def solve_by_parts(
    model: Model,
    choice_start: Integers,
    solve_part: PartSolver,
    values: Floats,
    job: Job,
    workspace: Workspace | None = None,
) -> Plan:
    """`choice_start` is that of a maximiser, and perhaps a minimiser. The `workspace` is for states
    in which both choose. `values` is a guess, and holds the latest ones if a limit is reached."""
    effort = effort_for(model, job.residual(model), workspace is not None)
    if effort.sweeps(model.n_states) == 0 and is_tangled(model):
        return solve_part(model, choice_start, values, job)
    components, progress = strong_components(model), new_progress(model, choice_start, values)
    start = components.start
    places, number, n_components = np.empty(0, np.int64), 0, len(start) - 1
    follower = new_follower(model, progress.known)
    while number < n_components:
        last = min(int(start.searchsorted(start[number] + _STATES_BETWEEN_LOOKS)), n_components)
        number = settle(progress, follower, workspace, components, number, last, effort)
        if number < last:
            if not len(places):
                places = np.empty_like(components.order)
                places[components.order] = np.arange(len(places))
            last = min(int(start.searchsorted(start[number] + effort.least_part)), n_components)
            _solve_apart(
                progress,
                components,
                slice(start[number], start[last]),
                places,
                solve_part,
                values,
                job,
            )
            number = last
        if number < n_components:
            job.budget.start_part()
    found, errors = progress.known[1:].T
    return Plan(found + 0.0, progress.strategies, 2 * errors)


def _solve_apart(
    progress: Progress,
    components: Components,
    span: slice,
    places: Integers,
    solve_part: PartSolver,
    values: Floats,
    job: Job,
) -> None:
    model, choice_start, known = progress.model, progress.choice_start, progress.known
    if span.stop - span.start == model.n_states:
        plan = solve_part(model, choice_start, values, job)
        known[1:, 0], known[1:, 1], progress.strategies[:] = (
            plan.values,
            plan.gaps / 2,
            plan.strategies,
        )
        return
    states = np.sort(components.order[span])  # the user's order tends to keep neighbours together
    places[states] = np.arange(span.start, span.stop)
    part = select(model, *items_of(model.row_start, states), Places(places, span.start, known))
    starts, choices = zip(*(items_of(own, states) for own in choice_start))
    own_start = np.array(starts) + offsets([len(own) for own in choices])[:-1, None]
    guess = values[states]
    try:
        plan = solve_part(part, own_start, guess, job.among(states))
    except LimitError:
        values[:] = known[1:, 0]
        values[states] = guess
        raise
    known[states + 1, 0], known[states + 1, 1] = plan.values, plan.gaps / 2
    progress.strategies[np.concatenate(choices)] = plan.strategies
