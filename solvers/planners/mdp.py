"""Optimal policies of one player. The three methods differ in how well they evaluate each policy."""

from collections.abc import Hashable, Sequence

import numpy as np

from games.precision import NOISE, ROUNDING
from solvers.bellman.chains import MAX_ROUNDS, shift_chain, solve_chain, sweep_chain
from solvers.bellman.rows import Model
from solvers.bellman.sweeps import Sweeps
from solvers.criteria import criterion_of
from solvers.errors import require_finite
from solvers.planners.budget import Budget, Plan
from solvers.planners.total_reward import solve_total_reward

METHODS = ("modified_policy_iteration", "policy_iteration", "value_iteration")
MODIFIED, POLICY, VALUE = METHODS

_LOOSENESS = 0.05  # the share of the Bellman residual to which a modified evaluation goes
_ROUNDS = 10  # and the most rounds of sweeps that it takes
_SWEEPS_BETWEEN_EVALUATIONS = {POLICY: 1, MODIFIED: 8, VALUE: 1000}  # without a discount


def solve_mdp(
    model: Model, states: Sequence[Hashable], budget: Budget | None = None, method: str = MODIFIED
) -> Plan:
    """`states` holds the labels, for an error to name."""
    budget, criterion = budget or Budget(), criterion_of(model.discount)
    if not criterion.contracts:
        return solve_total_reward(model, states, budget, _SWEEPS_BETWEEN_EVALUATIONS[method])
    sweeps = Sweeps(model)
    residual, may_mix = _start_from_below(sweeps)
    evaluator = _Evaluator(method, may_mix)
    while True:
        evaluator.evaluate(sweeps, residual)
        # Where chains mix fast, the order of the states is of no help, and one sweep does as well.
        for _ in range(1 if evaluator.mixes_fast else 2):
            rise, fall, size = sweeps.sweep(turn=not evaluator.mixes_fast)
            residual = model.discount * (rise + fall)
            gap = criterion.gap(residual, size)
            budget.offer(plan := Plan(sweeps.values.copy(), model.strategy(sweeps.rows), gap))
            if budget.is_enough(gap, residual, size, NOISE * size, model.reward):
                return plan
            budget.tick()
        evaluator.note(residual)


class _Evaluator:
    """Moves the values toward those of the present policy, as exactly as the method calls for."""

    def __init__(self, method: str, may_mix: bool) -> None:
        self._method, self._effort, self._least_residual = method, 1.0, np.inf
        self.mixes_fast = may_mix and method == MODIFIED

    def evaluate(self, sweeps: Sweeps, residual: float) -> None:
        if self._method == VALUE:
            return
        chain, values, rounds = sweeps.chain, sweeps.values.copy(), self._effort * _ROUNDS
        wanted = max(_LOOSENESS / self._effort * residual, ROUNDING * float(np.abs(values).max()))
        self.mixes_fast = self.mixes_fast and shift_chain(chain, values, wanted)
        if self._method == POLICY or rounds > MAX_ROUNDS:
            solve_chain(chain, values)
        elif not self.mixes_fast:
            sweep_chain(chain, values, wanted, int(rounds))
        sweeps.move_to(values)

    def note(self, residual: float) -> None:
        """Where loose evaluations make no headway they tighten, until this is policy iteration."""
        if residual >= 0.7 * self._least_residual:
            self._effort *= 1.5
        self._least_residual = min(self._least_residual, residual)


def _start_from_below(sweeps: Sweeps) -> tuple[float, bool]:
    """From there, one sweep carries good news across the whole state space.

    Return the spread of the rewards played, and whether the chain may be one that mixes.
    """
    chain, first = sweeps.chain, sweeps.chain.outcome_start[:-1]
    absorbing = (chain.next_state[first] == np.arange(len(first))) & (chain.probability[first] == 1)
    low, high = float(chain.reward.min()), float(chain.reward.max())
    require_finite(max(-low, high) / (1 - chain.discount))
    floor = min(low, 0) if sweeps.ends else low
    sweeps.move_to(np.where(absorbing, chain.reward, floor) / (1 - chain.discount))
    return high - low, not (sweeps.ends or absorbing.any())
