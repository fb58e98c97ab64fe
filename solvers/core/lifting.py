"""Quick bounds on totals without a discount, which suffice where most steps cost something.

Values that no backup can raise are at least the optimal ones. So a guess just above the values is
lifted wherever a backup exceeds it, until none does (after Hartmanns and Kaminski 2020). The same,
upside down, shows what the policy earns at least.
"""

import numpy as np

from games.compilation import kernel
from games.precision import EPSILON
from games.storage.flat import Floats
from solvers.bellman.rows import Model

_SWEEPS = 30


def lifted_errors(model: Model, chain: Model, values: Floats, margins: Floats) -> Floats:
    """By state, from a guess of `margins`. They are infinite unless a few sweeps settle them."""
    above = _ceiling(model, values + margins) - values
    if np.isinf(above[0]):
        return above
    return np.maximum(above, _ceiling(chain.negated(), margins - values) + values) * (1 + EPSILON)


def _ceiling(model: Model, guess: Floats) -> Floats:
    ceiling = np.append(0.0, guess)
    for sweep in range(_SWEEPS):
        if not _lift(model, ceiling, sweep % 2 == 0):
            return ceiling[1:]
    return np.full(len(guess), np.inf)


@kernel
def _lift(model: Model, ceiling: Floats, backward: bool) -> bool:
    """Return whether any was lifted. `ceiling` starts with the episode's end."""
    n_states, is_lifted = len(ceiling) - 1, False
    for step in range(n_states):
        state = n_states - 1 - step if backward else step
        own = needed = ceiling[state + 1]
        for row in range(model.row_start[state], model.row_start[state + 1]):
            change = terms = 0.0
            for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
                rise = model.probability[outcome] * (ceiling[model.next_state[outcome] + 1] - own)
                change, terms = change + rise, terms + abs(rise)
            paid = model.reward[row] + model.doubt[row]
            gain = paid + change + model.rounding(row) * (abs(paid) + terms)
            if not gain <= 0:
                needed, is_lifted = max(needed, own + 1.5 * gain + 4 * EPSILON * abs(own)), True
        ceiling[state + 1] = needed
    return is_lifted
