"""What players maximise. A criterion evaluates a chain, bounds errors, and knows what is unbounded."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from games.model.game import Game
from games.precision import EPSILON
from games.storage.flat import Floats
from solvers.bellman.chains import solve_chain
from solvers.bellman.components import endless_states, reaching, resting_rows, rows_toward_the_end
from solvers.bellman.rows import Model, joint_model
from solvers.bellman.sweeps import chain_of
from solvers.errors import UnboundedError, require_finite


def criterion_of(discount: float) -> Discounted | Total:
    return Discounted(discount) if discount < 1 else Total()


@dataclass(frozen=True)
class Discounted:
    discount: float
    contracts = True
    """Whether each backup shrinks an error, so that a small residual proves a small gap."""

    @property
    def reach(self) -> float:
        """The number of steps that count, each at its weight."""
        return 1 / (1 - self.discount)

    def values(
        self, chain: Model, states: Sequence[Hashable], guess: Floats | None = None
    ) -> Floats:
        values = chain.zero_values() if guess is None else guess.copy()
        solve_chain(chain, values)
        return values

    def gap(self, residual: float, size: float) -> float:
        """The most that can be gained in all, if `residual` is the most in one step, plus rounding."""
        require_finite(residual + size)
        return (residual + 2 * EPSILON * size) * self.reach

    def require_bounded(self, game: Game, players: Iterable[int]) -> None:
        pass


@dataclass(frozen=True)
class Total:
    """The sum of all rewards, which is finite only where play ends or stops paying."""

    contracts = False
    reach = math.inf

    def values(
        self, chain: Model, states: Sequence[Hashable], guess: Floats | None = None
    ) -> Floats:
        """They are infinite wherever it may go on paying for ever."""
        moves, reward = chain.matrix(), chain.reward
        endless = endless_states(moves)
        gains, losses = (reaching(moves, endless & paying) for paying in (reward > 0, reward < 0))
        if (gains & losses).any():
            raise UnboundedError(
                f"from state {states[int(np.argmax(gains & losses))]!r} play may never end, with both "
                "gains and losses, so its total reward is undefined; use a discount below 1"
            )
        values, rows = chain.zero_values(), np.arange(len(reward))
        rows[endless | gains | losses] = len(rows)
        solve_chain(chain_of(chain.with_stop(), rows), values)
        return np.select([gains, losses], [np.inf, -np.inf], values)

    def gap(self, residual: float, size: float, steps: float = math.inf) -> float:
        """Like `Discounted.gap`, if play is known to last no more than this many steps on average."""
        return (residual + EPSILON * size) * steps

    def require_bounded(self, game: Game, players: Iterable[int]) -> None:
        """Raise unless, for each of them, some way of playing ends or stops paying from every state."""
        for player in players:
            model = joint_model(game, player)
            rows_toward_the_end(model, resting_rows(model) >= 0, game.states)


@dataclass(frozen=True)
class Horizon:
    """The discounted rewards of so many steps. Their sum is always bounded."""

    steps: int
    discount: float

    def gap(self, residual: float, size: float, later_gap: float) -> float:
        """At a step that leaves this residual, given the gap at the step after it."""
        return residual + EPSILON * size + self.discount * later_gap
