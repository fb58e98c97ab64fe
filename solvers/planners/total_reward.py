"""The most that one player can earn in all, without a discount."""

from collections.abc import Hashable, Sequence

import numpy as np

from games.precision import NOISE, OUTLIER
from games.storage.flat import Floats
from solvers.bellman.chains import factor_chain, solve_chain
from solvers.bellman.components import endless_states, resting_rows, rows_toward_the_end
from solvers.bellman.rows import Model
from solvers.bellman.sweeps import Sweeps
from solvers.criteria import Total
from solvers.errors import SolverError, UnboundedError
from solvers.planners.budget import Budget, Plan, ordinary_size

# An action replaces another only if it is better by this share of the values. Were rounding
# allowed to decide, a tie could close a loop that never reaches the end.
_MARGIN = 10 * NOISE


def solve_total_reward(
    model: Model, states: Sequence[Hashable], budget: Budget, between: int
) -> Plan:
    """Policy iteration among the policies that end or come to rest, starting from one that does.

    Strict improvements can leave them only for a loop that gains on average. Up to `between` Bellman
    sweeps come between two evaluations.
    """
    stop, stopping, resting = len(model.reward), model.with_stop(), resting_rows(model)
    start = np.where(resting >= 0, stop, rows_toward_the_end(model, resting >= 0, states))
    sweeps = Sweeps(stopping, start)
    rows, chain, ordinary = sweeps.rows, sweeps.chain, ordinary_size(model.reward)
    while True:
        evaluated = rows.copy()
        values, margins = _values_and_margins(chain, sweeps.values, ordinary)
        sweeps.move_to(values)
        strategy = model.strategy(np.where(rows == stop, resting, rows))
        sweeps.sweep(margins)
        if np.array_equal(rows, evaluated):
            break
        budget.offer(Plan(values, strategy, np.inf))
        budget.tick()
        for _ in range(between - 1):
            if sweeps.sweep(margins)[0] <= margins.max():
                break
        looping = endless_states(chain.matrix()) & (rows != stop)
        if looping.any():
            if chain.reward[looping].max() <= 0:
                raise SolverError("play lasts so long that rounding decides between its policies")
            raise UnboundedError(
                f"from state {states[int(looping.argmax())]!r} play can go on gaining for ever, "
                "so its total reward is unbounded; use a discount below 1"
            )

    steps = model.zero_values()
    solve_chain(chain.paying(np.ones(len(rows))), steps)
    gap = Total().gap(sweeps.sweep()[0], float(np.abs(values).max()), float(steps.max()))
    plan = Plan(values, strategy, gap)
    budget.offer(plan)
    if budget.tolerance is not None and plan.gap > budget.tolerance:
        raise budget.failure("the tolerance is finer than rounding allows")
    return plan


def _values_and_margins(chain: Model, guess: Floats, ordinary: float) -> tuple[Floats, Floats]:
    """A chain's values, and by state how much of a gain could be rounding."""
    values, sizes = guess.copy(), chain.zero_values()
    if np.abs(chain.reward).max() <= OUTLIER * ordinary:
        solve_chain(chain, values)
        sizes += np.abs(values).max()
    else:  # a huge penalty must not drown the gains of states that never incur it
        factor_chain(chain, values)
        factor_chain(chain.paying(np.abs(chain.reward)), sizes)
    return values, _MARGIN * np.maximum(sizes, ordinary)
