"""How much better than given values each row does, to the accuracy of the row's own terms.

A backup rounds with the size of the values, and a loop that is left once in 1e9 steps multiplies
that by 1e9. So the values are kept to twice the usual precision, and only their differences are used.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import kernel
from games.precision import FAINT, LEAST_CHANCE
from games.storage.flat import Floats, smallest_size
from solvers.bellman.rows import Model
from solvers.errors import require_finite


class Advantages(NamedTuple):
    gain: Floats  # [row]: its backup, less the value of its state
    noise: Floats  # [row]: the most that rounding can have changed that by


class Precise(NamedTuple):
    """Values, each the sum of two floats."""

    high: Floats
    low: Floats

    @classmethod
    def of(cls, values: Floats) -> Precise:
        return cls(values.copy(), np.zeros(len(values)))

    def plus(self, step: Floats) -> Precise:
        require_finite(float(np.abs(step).max()))
        high, lost = _exact_sum(self.high, step)
        return Precise(*_exact_sum(high, lost + self.low))

    def advantages(self, model: Model) -> Advantages:
        found = Advantages(*np.empty((2, len(model.reward))))
        pairs = np.zeros((len(self.high) + 1, 2))
        pairs[1:, 0], pairs[1:, 1] = self
        _compare(model, pairs, FAINT * smallest_size(model.reward) + LEAST_CHANCE, found)
        return found


def _exact_sum(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The rounded sum, and what it lost (Knuth's two-sum)."""
    total = first + second
    taken = total - first
    return total, (first - (total - taken)) + (second - taken)


@kernel
def _compare(model: Model, pairs: Floats, least_noise: float, found: Advantages) -> None:
    """`pairs` starts with the zeros of the episode's end."""
    for state in range(len(pairs) - 1):
        high, low = pairs[state + 1, 0], pairs[state + 1, 1]
        for row in range(model.row_start[state], model.row_start[state + 1]):
            change = terms = 0.0
            for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
                target, chance = model.next_state[outcome] + 1, model.probability[outcome]
                rise, other_low = pairs[target, 0] - high, pairs[target, 1]
                change += chance * (rise + (other_low - low))
                terms += chance * (abs(rise) + abs(other_low) + abs(low))
            reward, lost = model.reward[row], model.leak * high
            found.gain[row] = reward + model.discount * change - lost
            terms = abs(reward) + model.discount * terms + abs(lost)
            found.noise[row] = model.rounding(row) * terms + least_noise
