"""Optimal policies of one player. The three methods differ in how well they evaluate each policy."""

from collections.abc import Hashable, Sequence

import numpy as np

from solvers.bellman.chains import MAX_ROUNDS, ROUNDING, shift_chain, solve_chain, sweep_chain
from solvers.bellman.rows import Model
from solvers.bellman.sweeps import Sweeps
from solvers.errors import require_finite
from solvers.planners.budget import Budget, Plan, gap_bound
from solvers.planners.total_reward import solve_episodic

METHODS = ("modified_policy_iteration", "policy_iteration", "value_iteration")
MODIFIED, POLICY, VALUE = METHODS

_LOOSENESS = 0.05  # the share of the Bellman residual to which a modified evaluation goes
_ROUNDS = 10  # and the most rounds of sweeps that it takes


def solve_mdp(
    model: Model, states: Sequence[Hashable], run: Budget | None = None, method: str = MODIFIED
) -> Plan:
    """`states` holds the labels, for an error to name."""
    run = run or Budget()
    if model.discount == 1:
        return solve_episodic(model, states, run, {POLICY: 1, MODIFIED: 8, VALUE: 1000}[method])
    greedy, effort, least = Sweeps(model), 1.0, np.inf
    residual, may_mix = _start_from_below(greedy)
    mixes_fast = may_mix and method == MODIFIED
    while True:
        if method != VALUE:
            chain, values = greedy.chain, greedy.values.copy()
            wanted = max(_LOOSENESS / effort * residual, ROUNDING * float(np.abs(values).max()))
            mixes_fast = mixes_fast and shift_chain(chain, values, wanted)
            if method == POLICY or effort * _ROUNDS > MAX_ROUNDS:
                solve_chain(chain, values)
            elif not mixes_fast:
                sweep_chain(chain, values, wanted, int(effort * _ROUNDS))
            greedy.move_to(values)
        for _ in range(1 if mixes_fast else 2):
            rise, fall, size = greedy.sweep(turn=not mixes_fast)
            residual = model.discount * (rise + fall)
            gap = gap_bound(residual, size, model.discount)
            run.offer(plan := Plan(greedy.values.copy(), model.strategy(greedy.rows), gap))
            if run.is_enough(gap, residual, size, 1e-12 * size, model.reward):
                return plan
            run.tick()
        # Where loose evaluations make no headway they tighten, until this is policy iteration.
        effort, least = effort * (1 if residual < 0.7 * least else 1.5), min(least, residual)


def _start_from_below(greedy: Sweeps) -> tuple[float, bool]:
    """From there, one sweep carries good news across the whole state space.

    Return the spread of the rewards played, and whether the chain may be one that mixes.
    """
    chain, first = greedy.chain, greedy.chain.outcome_start[:-1]
    absorbing = (chain.next_state[first] == np.arange(len(first))) & (chain.probability[first] == 1)
    low, high = float(chain.reward.min()), float(chain.reward.max())
    require_finite(max(-low, high) / (1 - chain.discount))
    floor = min(low, 0) if greedy.ends else low
    greedy.move_to(np.where(absorbing, chain.reward, floor) / (1 - chain.discount))
    return high - low, not (greedy.ends or absorbing.any())
