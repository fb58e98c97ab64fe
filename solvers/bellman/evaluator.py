"""The precise values of one policy after another, by whichever of sweeps and elimination is cheaper."""

from functools import cached_property

import numpy as np

from games.precision import NOISE
from games.storage.flat import Floats, Integers
from solvers.bellman.advantages import Precise
from solvers.bellman.chains import MAX_ROUNDS, sweep_chain
from solvers.bellman.elimination import Factors, factors_of, is_narrow, sparing_places
from solvers.bellman.graph import is_shallow
from solvers.bellman.rows import Model
from solvers.bellman.selection import chain_of
from solvers.errors import SolverError

MAX_ENTRIES = 300_000_000
_CHEAP_FILL = 16  # entries of the factors for each outcome of the chain
_FEW_STATES, _FEW_ROUNDS = 64, 30
_HEADWAY = 1e-4  # sweeps that shrink the residual to this share in a few rounds are fast enough
_CORRECTIONS = 12  # each of which gains about 14 digits
_SWEPT_CORRECTIONS = 8
_FEW_ACTIONS = 8  # for which one order of elimination suits all policies


class Evaluator:
    """Sweeps are fast unless a chain mixes slowly, and just then its factors tend to stay sparse."""

    def __init__(self, model: Model) -> None:
        self._model = self.chain = model
        self._rows: Integers | None = None
        self._factors: Factors | None = None
        self._eliminates, self._has_tried = model.n_states <= _FEW_STATES, False

    def play(self, rows: Integers) -> None:
        """Make `chain` that of these rows, which have to end or be discounted."""
        if self._rows is None or not np.array_equal(rows, self._rows):
            self.chain, self._rows, self._factors = chain_of(self._model, rows), rows.copy(), None

    def precise(self, values: Precise) -> Precise:
        """Correct `values` by solving for what they miss, until that is only noise."""
        self._eliminates = self._eliminates or (not self._has_tried and is_narrow(self.chain))
        for number in range(_CORRECTIONS):
            missed, noise = values.advantages(self.chain)
            largest = float(np.abs(missed).max(initial=0, where=np.abs(missed) > 2 * noise))
            if not largest:
                return values
            # The noise of large values would drown the rest.
            missed[(np.abs(missed) <= noise / 4) | (np.abs(missed) > largest)] = 0
            step = self.rough(missed, max(noise.min(), NOISE * largest))
            values = values.plus(step)
            # Sweeps round with the size of their result, which may hide what they were to correct.
            is_blurred = NOISE * np.abs(step).max() > largest
            self._eliminates |= is_blurred or number >= _SWEPT_CORRECTIONS
        # Play lasts too long for corrections to settle, but one elimination still gets each value right.
        return Precise.of(self.chain.zero_values()).plus(self.rough(self.chain.reward, 0))

    def rough(self, reward: Floats, residual: float) -> Floats:
        """The chain's values under other rewards, to this residual or better."""
        values, paying = reward.copy(), self.chain.paying(reward.copy())
        if not self._eliminates and not self._has_tried:
            headway = max(residual, _HEADWAY * float(np.abs(reward).max()))
            self._has_tried = not sweep_chain(paying, values, headway, _FEW_ROUNDS)
            if self._has_tried and (is_narrow(self.chain) or not is_shallow(self.chain)):
                self._eliminate(_CHEAP_FILL * int(self.chain.outcome_start[-1]))
            elif headway == residual and not self._has_tried:
                return values
        may_sweep = self._factors is None and not self._eliminates
        if may_sweep and sweep_chain(paying, values, residual, MAX_ROUNDS):
            return values
        self._eliminates = True
        if self._factors is None:
            self._eliminate(min(len(values) ** 2 + 1, MAX_ENTRIES))
        if self._factors is None:
            raise SolverError("play lasts too long for sweeps, among too many states to eliminate")
        return self._factors.values(reward)

    def _eliminate(self, room: int) -> None:
        is_alike = len(self._model.reward) <= _FEW_ACTIONS * self._model.n_states
        places = self._common_places if is_alike else sparing_places(self.chain)
        self._factors = factors_of(self.chain, places, room)

    @cached_property
    def _common_places(self) -> Integers:
        return sparing_places(self._model)
