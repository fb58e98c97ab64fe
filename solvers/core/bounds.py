"""True bounds on the error of one player's values, in each state.

The most that any play can add to the values is itself the optimum of a problem: the one that pays
each row its advantage. That problem is solved with a little extra on each reward, and one
backup then proves the result too high.
"""

from collections.abc import Callable

import numpy as np

from games.precision import EPSILON, NOISE, ROUNDING, TINY, TOLERANCE
from games.storage.flat import END, Floats, Integers, owners, read_only
from solvers.bellman.advantages import Advantages, Precise
from solvers.bellman.end_components import EndComponents, Merged, end_components
from solvers.bellman.graph import leaving_rows, strong_components
from solvers.bellman.rows import Model
from solvers.bellman.selection import chain_of
from solvers.core.job import Job
from solvers.core.refinement import Fit, PolicyIteration, require_fair
from solvers.errors import SolverError

_PADDINGS = 6  # tries at an extra that also covers the rounding of the bound itself
_LEVEL = 2 * ROUNDING  # values within this share of each other make a plateau
_FAR_BELOW = 1e-6 * _LEVEL  # gains that are too small to hide one


def common_error(model: Model, residual: float, size: float) -> float:
    """One bound for all states of a discounted problem, whose largest value has this size."""
    return (
        residual + (ROUNDING + EPSILON * model.widest_row()) * size
    ) / model.leak + inherited_error(model)


def inherited_error(model: Model) -> float:
    """The most that the doubts about rewards add up to, in rows after which play may end."""
    if not model.doubt.any():
        return 0.0
    staying = model.paying(np.zeros(len(model.reward))).backups(np.ones(model.n_states))
    ending = np.where(1 - staying > NOISE, 1 - staying, model.leak or np.inf)
    return float((model.doubt / ending).max())


def is_enough(
    errors: Floats, played: Callable[[], Model], values: Floats, job: Job, floor: float = 0.0
) -> bool:
    """Whether they meet the aim, or else are small beside the payoffs that each state meets
    in the chain that is `played`."""
    if job.aim:
        return bool(2 * errors.max() <= job.aim)
    if (errors <= TOLERANCE * np.maximum(np.abs(values), floor)).all():
        return True
    chain = played()
    sizes = chain.paying(np.abs(chain.reward)).backups(np.abs(values))
    return bool((errors <= TOLERANCE * np.maximum(sizes, floor)).all())


def precise_errors(model: Model, fit: Fit, job: Job) -> Floats:
    job, values, (gain, noise) = job.aside(), fit.values.high, fit.advantages
    losses = chain_of(model, fit.rows).paying((noise + model.doubt - gain)[fit.rows])
    below = _ceiling(losses, noise[fit.rows], np.arange(len(values)), job)
    labels = np.arange(len(values))
    while (plateaus := _plateaus(model, fit.values.high)) is not None:
        merged = Merged(model, plateaus, stops=False)
        was_played = model.strategy(fit.rows)[merged.origin]
        model, labels, job = merged.model, merged.labels[labels], job.among(merged.members)
        level = Precise(*(part[merged.members] for part in fit.values))
        fit = PolicyIteration(model, job).optimum(level, model.best_rows(was_played), _FAR_BELOW)
    gain, noise = fit.advantages
    above = _ceiling(_raised(model.paying(gain), noise + model.doubt), noise, fit.rows, job)
    above = above[labels] + (fit.values.high[labels] - values)
    return np.maximum(above, below) + 2 * EPSILON * np.abs(values)


def _plateaus(model: Model, values: Floats) -> EndComponents | None:
    """Where free moves among states of one value may go on for ages, though not for ever.

    Play there would pile up rounding without limit. To treat each as one state can only add value.
    """
    if model.leak > 0 or model.reward.all():
        return None
    sizes, used = np.diff(model.outcome_start), model.outcome_start[-1]
    own, targets = values[owners(model.outcome_start[model.row_start])], model.next_state[:used]
    is_level = np.abs(values[targets] - own) <= _LEVEL * np.abs(own)
    is_free = np.repeat(model.reward == 0, sizes)
    level_moves = model._replace(next_state=read_only(np.where(is_level & is_free, targets, END)))
    labels = strong_components(level_moves).labels()
    inner = ~leaving_rows(model, labels) & (model.reward == 0)
    return EndComponents(labels, inner) if inner.any() else None


def _raised(model: Model, margins: Floats) -> Model:
    """With rewards that may be too high by twice these margins, and are never too low."""
    return model._replace(
        reward=read_only(model.reward + margins), doubt=read_only(model.doubt + 2 * margins)
    )


def _ceiling(gains: Model, noise: Floats, rows: Integers, job: Job) -> Floats:
    """More than any play earns in all, among those that end."""
    extra, values = (
        noise + 4 * ROUNDING * np.abs(gains.reward) + TINY,
        Precise.of(gains.zero_values()),
    )
    for _ in range(_PADDINGS):
        search = PolicyIteration(gains.paying(gains.reward + 2 * extra), job)
        values, rows, (gain, own_noise), loop = search.improve(values, rows, extra / 2)
        if len(loop):
            exact = Advantages(gains.reward, ROUNDING * np.abs(gains.reward))
            require_fair(gains, Fit(values, rows, exact, loop), job)
            return _ceiling_with_fair_loops(gains, noise, loop, job)
        if (gain + 2 * own_noise < 2 * extra).all():
            return values.high + 2 * EPSILON * np.abs(values.high)
        # A row's noise may be 0 by luck, but the next values will round in their low parts too.
        least_noise = ROUNDING * EPSILON * np.abs(values.high)[owners(gains.row_start)]
        extra = np.maximum(2 * extra, 16 * (own_noise + least_noise))
    raise SolverError("play lasts so long that rounding decides between its policies")


def _ceiling_with_fair_loops(gains: Model, noise: Floats, loop: Integers, job: Job) -> Floats:
    """A loop whose gains and losses cancel but for rounding counts as fair, and so as one state."""
    is_fair = np.abs(gains.reward) <= 4 * noise
    is_fair[loop] = True
    merged = Merged(gains, end_components(gains, is_fair), stops=False)
    outer, labels = merged.origin, merged.labels[owners(gains.row_start)]
    within = np.abs(gains.reward) + noise
    within[outer] = 0
    unevenness = 2 * np.bincount(labels, within)
    beyond = _raised(merged.model, unevenness[labels[outer]])
    found = _ceiling(
        beyond, noise[outer], beyond.best_rows(beyond.reward), job.among(merged.members)
    )
    return (found + unevenness)[merged.labels]
