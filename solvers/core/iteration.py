"""Bellman sweeps in plain floats, which bring one player's values near the optimum quickly."""

from functools import cache
from typing import NamedTuple

import numpy as np

from games.precision import NOISE, ROUNDING
from games.storage.flat import Floats, Integers
from solvers.bellman.chains import MAX_ROUNDS, shift_chain, sweep_chain
from solvers.bellman.elimination import is_narrow
from solvers.bellman.graph import Ways, is_shallow
from solvers.bellman.rows import Model
from solvers.bellman.sweeps import Sweeps
from solvers.bellman.wave import spread_values
from solvers.core.job import Job
from solvers.errors import require_finite

METHODS = ("modified_policy_iteration", "policy_iteration", "value_iteration")
MODIFIED, POLICY, VALUE = METHODS

_LOOSENESS = 0.05  # the share of the Bellman residual to which a modified evaluation goes
_ROUNDS = 10  # and the most rounds of sweeps that it takes
_PLAIN_SWEEPS = 2000  # without a discount, where they need not converge


class Iterate(NamedTuple):
    rows: Integers
    residual: float  # the most that any row gains, or a played one loses


def iterate(
    model: Model, values: Floats, start: Integers | Ways | None, residual: float, job: Job
) -> Iterate:
    """Improve `values` in place, until the residual is this small or they stop making headway.

    They are a guess, unless all are 0. Without a discount, `start` has to lead to the end.
    """
    if isinstance(start, Ways):
        floor = ROUNDING * float(np.abs(model.reward[start.rows]).mean())
        values[:], start = spread_values(model, start, max(residual / 30, floor))
    sweeps, is_warm = Sweeps(model, start), bool(values.any())
    found, may_mix = _start(sweeps, values)
    evaluator = _Evaluator(job.method or MODIFIED, may_mix)
    is_deep = cache(lambda: not is_shallow(model))
    while is_warm or evaluator.evaluate(sweeps, found):
        # Where chains mix fast, the order of the states is of no help, and one sweep does as well.
        turns = not evaluator.mixes_fast and is_deep()
        for _ in range(1 + turns):
            rise, fall, size = sweeps.sweep(turn=turns)
            require_finite(size)
            values[:], found = sweeps.values, model.discount * max(rise, fall)
            if found <= max(residual, 4 * ROUNDING * size):
                return Iterate(sweeps.rows, found)
            job.budget.tick(2 * found / model.leak if model.leak else np.inf)
        evaluator.note(found, size)
        is_warm = False
    return Iterate(sweeps.rows, np.inf)


class _Evaluator:
    """Moves the values toward those of the present policy, as exactly as the method calls for."""

    def __init__(self, method: str, may_mix: bool) -> None:
        self._method, self._effort, self._least_residual = method, 1.0, np.inf
        self._calls = 0
        self._is_narrow: bool | None = None
        self.mixes_fast = may_mix and method == MODIFIED

    def evaluate(self, sweeps: Sweeps, residual: float) -> bool:
        """Return False where exact evaluations would do better."""
        chain, values, rounds = sweeps.chain, sweeps.values.copy(), self._effort * _ROUNDS
        self._calls += 1
        if self._method == POLICY or rounds > MAX_ROUNDS:
            return False
        if self._method == VALUE:
            return chain.leak > 0 or self._calls < _PLAIN_SWEEPS
        wanted = max(_LOOSENESS / self._effort * residual, ROUNDING * float(np.abs(values).max()))
        self.mixes_fast = self.mixes_fast and shift_chain(chain, values, wanted)
        if not self.mixes_fast and not sweep_chain(chain, values, wanted, int(rounds)):
            self._is_narrow = is_narrow(chain) if self._is_narrow is None else self._is_narrow
        sweeps.move_to(values)
        return not self._is_narrow

    def note(self, residual: float, size: float) -> None:
        """Where loose evaluations make no headway they tighten, until this is policy iteration."""
        if self._method == VALUE:
            self._effort *= 1.5 if self._least_residual <= residual <= NOISE * size else 1
        elif residual >= 0.7 * self._least_residual:
            self._effort *= 1.5
        self._least_residual = min(self._least_residual, residual)


def _start(sweeps: Sweeps, guess: Floats) -> tuple[float, bool]:
    """From below, one sweep carries good news across the whole state space.

    Return the spread of the rewards played, and whether the chain may be one that mixes.
    """
    chain = sweeps.chain
    low, high = float(chain.reward.min()), float(chain.reward.max())
    is_discounted, first = chain.leak > NOISE, chain.outcome_start[:-1]
    absorbs = (chain.next_state[first] == np.arange(len(guess))) & (chain.probability[first] == 1)
    if is_discounted and not guess.any():
        require_finite(max(-low, high) / chain.leak)
        guess = np.where(absorbs, chain.reward, min(low, 0) if sweeps.ends else low) / chain.leak
    sweeps.move_to(guess)
    return high - low or abs(low), is_discounted and not (sweeps.ends or absorbs.any())
