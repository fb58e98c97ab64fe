"""Sweeps that approach the values of a Markov chain with rewards."""

import numpy as np
from scipy.linalg.lapack import dposv

from games.compilation import kernel
from games.precision import NOISE, ROUNDING, TINY
from games.storage.flat import Floats
from solvers.bellman.rows import Model
from solvers.errors import require_finite

_MEMORY = 6  # how many earlier sweeps the extrapolation draws on
MAX_ROUNDS = 300
_SLIGHT_LEAK = 0.005
_SLOWEST_MIXING = 0.8
_HEAD_START = 2.5  # where actions take effect with a delay, the first steps mix nothing


def shift_chain(chain: Model, values: Floats, residual: float) -> bool:
    """Plain backups and a common shift (MacQueen 1966), for a discounted chain that never ends.

    They gain as fast as the chain mixes. Return whether that was fast enough to reach the residual.
    """
    current, bar = values.copy(), 0.0
    for number in range(MAX_ROUNDS):
        backed_up = chain.backups(current)
        current -= backed_up
        spread = float(current.max()) - float(current.min())
        if spread <= residual:
            values[:] = backed_up - current.mean() * chain.discount / chain.leak
            return True
        bar = _SLOWEST_MIXING * bar if number else _HEAD_START * spread
        if not spread < bar:
            break
        current = backed_up
    return False


def sweep_chain(chain: Model, values: Floats, residual: float, rounds: int) -> bool:
    """Gauss-Seidel sweeps with Anderson's extrapolation. Return whether they reached the residual."""
    moves, results = np.empty((2, _MEMORY, len(values)))
    products, least = np.zeros((_MEMORY, _MEMORY)), np.inf
    best, unit = values.copy(), 0.0
    shift = _shift_of(chain)
    for number in range(rounds):
        slot, known = number % _MEMORY, min(number + 1, _MEMORY)
        change, size = _sweep(chain, values, results[slot], moves[slot])
        require_finite(size)
        if change < least:
            least, best[:] = change, results[slot]
        if change <= max(residual, ROUNDING * size):
            break
        if shift is not None:
            level = moves[slot].sum() / shift.sum()
            moves[slot] -= level * shift
            results[slot] += level * (1 / chain.leak - shift)
        unit = unit or 1 / max(size, change, TINY)  # keeps the products from overflowing
        moves[slot] *= unit
        products[slot, :known] = products[:known, slot] = moves[:known] @ moves[slot]
        np.dot(_mixture(products[:known, :known]), results[:known], out=values)
    values[:] = best
    return least <= max(residual, ROUNDING * size)


def _shift_of(chain: Model) -> Floats | None:
    """What a sweep makes of a reward of 1 for each step, if that just raises all values alike.

    A common shift is the slowest part of such a chain's error, and with this it is undone at once.
    """
    if not NOISE < chain.leak < _SLIGHT_LEAK or chain.ends():
        return None
    values, moves = np.empty((2, chain.n_states))
    _sweep(chain.paying(np.ones(chain.n_states)), chain.zero_values(), values, moves)
    return values


def _mixture(products: Floats) -> Floats:
    """The weights, summing to one, under which the latest moves cancel best."""
    system, diagonal = products.copy(), products.diagonal()
    system.flat[:: len(system) + 1] += NOISE * diagonal + TINY
    _, weights, failed = dposv(system, np.full((len(system), 1), min(diagonal) + TINY))
    if failed:
        return np.eye(len(system))[diagonal.argmin()]
    return weights[:, 0] / weights.sum()


@kernel
def _sweep(chain: Model, start: Floats, values: Floats, moves: Floats) -> tuple[float, float]:
    """There and back. Return the last changes' size, which bounds the residual, and the values'."""
    for state in range(len(values)):
        values[state] = start[state]
    for state in range(len(values)):
        values[state] = chain.backup(state, values)
    change = size = 0.0
    for state in range(len(values) - 1, -1, -1):
        value = chain.backup(state, values)
        change, size = max(change, abs(value - values[state])), max(size, abs(value))
        values[state], moves[state] = value, value - start[state]
    return change, size
