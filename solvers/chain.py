"""The values of a Markov chain with rewards: one sparse linear system, checked by its residual."""

from typing import Any

import numpy as np

from games.storage import Floats, Integers
from solvers.compilation import kernel
from solvers.errors import SolverError
from solvers.model import Model

ROUNDING = 4e-15
"""The residual, relative to the largest value, that rounding alone can leave."""

_SWEEPS_AT_A_TIME = 8
_MAX_SWEEPS = 400


def solve_chain(model: Model, rows: Integers, values: Floats, *, residual: float = 0.0) -> None:
    """Improve `values` into those of playing `rows[state]`, until their residual is this small.

    Sweeps are the fastest where they converge quickly, a Krylov method where the chain mixes well,
    and factoring where it mixes slowly, since then the factors stay sparse. They go in that order.
    """
    previous = np.inf
    for done in range(0, _MAX_SWEEPS, _SWEEPS_AT_A_TIME):
        change, largest = _sweep(model, rows, values, _SWEEPS_AT_A_TIME)
        if not np.isfinite(largest):
            raise SolverError("the values overflow; scale the rewards down")
        target = max(residual, ROUNDING * largest)
        if change <= target:
            return
        rounds_left = (_MAX_SWEEPS - done) / _SWEEPS_AT_A_TIME
        if (
            done >= 4 * _SWEEPS_AT_A_TIME
            and change * min(change / previous, 1) ** rounds_left > target
        ):
            break
        previous = change
    _solve_system(model, rows, values, residual)


@kernel
def _sweep(model: Model, rows: Integers, values: Floats, sweeps: int) -> tuple[float, float]:
    """Gauss-Seidel, there and back. Return the last change, which bounds the residual, and the size."""
    n_states, change, largest = len(rows), 0.0, 0.0
    for sweep in range(sweeps):
        change = largest = 0.0
        for step in range(n_states):
            state = step if sweep % 2 else n_states - 1 - step
            value = model.backup(rows[state], values)
            change = max(change, abs(value - values[state]))
            largest = max(largest, abs(value))
            values[state] = value
    return change, largest


def _solve_system(model: Model, rows: Integers, values: Floats, residual: float) -> None:
    from scipy import sparse
    from scipy.sparse import linalg

    system = sparse.eye_array(len(rows)) - model.discount * model.matrix()[rows][:, :-1]
    reward = model.reward[rows]

    def krylov(excess: Floats) -> Floats:
        with np.errstate(all="ignore"):  # a breakdown just leaves the job to the next method
            return linalg.bicgstab(system, excess, rtol=1e-8, maxiter=150)[0]

    def refine(correct: Any, slack: float) -> bool:
        excess = reward - system @ values
        while (size := np.abs(excess).max()) > max(residual, ROUNDING * np.abs(values).max()):
            improved = values + size * correct(excess / size)
            excess = reward - system @ improved
            if not np.abs(excess).max() < 1e-2 * size:
                return bool(size <= slack * ROUNDING * np.abs(values).max())
            values[:] = improved
        return True

    if len(rows) > 1000 and refine(krylov, slack=100):
        return
    try:
        factors = linalg.splu(system.tocsc())
    except RuntimeError as error:
        raise SolverError(
            f"the policy's values cannot be told apart from infinite: {error}"
        ) from None
    if not refine(factors.solve, slack=1000):
        raise SolverError("the policy's values are too ill-conditioned to be computed")
