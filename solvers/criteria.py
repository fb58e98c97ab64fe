"""What players maximise. A criterion finds one player's best, and knows what is unbounded."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from games.model.game import Game
from games.precision import EPSILON, ROUNDING
from games.storage import validation
from games.storage.flat import Floats
from solvers.bellman.graph import endless_classes, reaching
from solvers.bellman.rows import Model, joint_model
from solvers.bellman.selection import STOP, chain_of
from solvers.budget import Plan
from solvers.core.averages import best_average
from solvers.core.job import Job
from solvers.core.totals import best_total, require_an_end
from solvers.errors import UnboundedError, require_finite

MAX_ENTRIES = 500_000_000
"""How many probabilities the policies of all steps may hold together."""

type Criterion = Stationary | Horizon
type CriterionName = Literal["average"] | None
type TerminalValues = ArrayLike | Mapping[Hashable, ArrayLike] | Callable[..., ArrayLike] | None
"""`[player, state]`, or `[state]` with one player; or a mapping or function from a state to those."""


def criterion_of(discount: float) -> Discounted | Total:
    return Discounted(discount) if discount < 1 else Total()


def chosen_criterion(
    game: Game, criterion: CriterionName, horizon: int | None, terminal_values: TerminalValues
) -> Criterion:
    """From the options that `solve` and the measures share."""
    validation.one_of("criterion", criterion, (None, "average"))
    if horizon is None:
        if terminal_values is not None:
            raise ValueError("terminal_values need a horizon, after which they are paid")
        return Average() if criterion else criterion_of(game.discount)
    if criterion:
        raise ValueError("give either a horizon or criterion='average', which has none")
    steps = validation.whole_number("horizon", horizon, least=1)
    return Horizon(steps, _terminal(game, terminal_values))


class Stationary:
    """A criterion under which a policy need not change with time."""

    def model(self, game: Game, player: int) -> Model:
        return joint_model(game, player)

    def best(self, model: Model, job: Job, guess: Floats | None = None) -> Plan:
        return best_total(model, job, guess)

    def secured(self, model: Model, job: Job) -> Plan:
        """Like `best`, where only the values and gaps are needed."""
        return self.best(model, job)

    def values(self, chain: Model, job: Job) -> Plan:
        """Like `best`, where there is no choice."""
        return self.best(chain, job)

    def require_bounded(self, game: Game, players: Iterable[int]) -> None:
        pass


@dataclass(frozen=True)
class Discounted(Stationary):
    discount: float
    contracts = True
    """Whether each backup shrinks an error, so that a small residual proves a small gap."""

    @property
    def reach(self) -> float:
        """The number of steps that count, each at its weight."""
        return 1 / (1 - self.discount)


class Total(Stationary):
    """The sum of all rewards, which is finite only where play ends or stops paying."""

    contracts = False
    reach = math.inf

    def values(self, chain: Model, job: Job) -> Plan:
        """They are infinite wherever it may go on paying for ever."""
        endless, reward = endless_classes(chain) >= 0, chain.reward
        if not reward[endless].any():
            return self.best(chain, job)
        gains, losses = (reaching(chain, endless & paying) for paying in (reward > 0, reward < 0))
        if (gains & losses).any():
            raise UnboundedError(
                f"from state {job.name(int(np.argmax(gains & losses)))!r} play may never end, with "
                "both gains and losses, so its total reward is undefined; ask for the long-run "
                "reward per step with criterion='average', or use a discount below 1"
            )
        plan = self.best(
            chain_of(chain, np.where(gains | losses, STOP, np.arange(len(reward)))), job
        )
        return plan._replace(values=np.select([gains, losses], [np.inf, -np.inf], plan.values))

    def require_bounded(self, game: Game, players: Iterable[int]) -> None:
        for player in players:
            require_an_end(self.model(game, player), Job(game.states.__getitem__))


class Average(Stationary):
    """The reward for each step in the long run. An episode that has ended earns nothing more."""

    def model(self, game: Game, player: int) -> Model:
        return joint_model(game, player).leaking(0.0)

    def best(self, model: Model, job: Job, guess: Floats | None = None) -> Plan:
        return best_average(model, job)

    def secured(self, model: Model, job: Job) -> Plan:
        return best_average(model, job, with_bias=False)


@dataclass(frozen=True, eq=False)
class Horizon:
    """The discounted rewards of so many steps, and then the terminal values."""

    steps: int
    terminal: Floats  # [player, state]

    def model(self, game: Game, player: int) -> Model:
        return joint_model(game, player)

    def require_room(self, game: Game) -> None:
        """For policies and values at every step."""
        if self.steps * (len(game.space.layout.choice_action) + 200) > MAX_ENTRIES:
            raise ValueError(
                f"horizon={self.steps:,} needs policies of more than {MAX_ENTRIES:,} entries"
            )

    def end(self, player: int) -> Plan:
        return Plan(self.terminal[player], np.empty(0), np.zeros(self.terminal.shape[1]))

    @staticmethod
    def earnings(model: Model, later: Plan) -> tuple[Floats, Floats]:
        """What each row earns when that plan follows, and how far that may be off."""
        earned, rounding = model.backups(later.values), ROUNDING + EPSILON * model.widest_row()
        require_finite(float(np.abs(earned).max()))
        doubts = model.paying(model.doubt + rounding * np.abs(model.reward))
        return earned, doubts.backups(later.gaps / 2 + rounding * np.abs(later.values))

    def step_before(self, model: Model, later: Plan) -> Plan:
        """One player's best."""
        earned, doubts = self.earnings(model, later)
        rows = model.best_rows(earned)
        doubts += earned - np.repeat(earned[rows], np.diff(model.row_start))
        return Plan(earned[rows], model.strategy(rows), 2 * doubts[model.best_rows(doubts)])


def _terminal(game: Game, given: TerminalValues) -> Floats:
    shape, name = (game.n_players, game.n_states), "terminal_values"
    if given is None:
        return np.zeros(shape)
    if isinstance(given, Mapping):
        if unknown := given.keys() - set(game.states):
            raise ValueError(f"{name} names the unknown state {unknown.pop()!r}")
        nothing = np.zeros(np.shape(next(iter(given.values()), np.zeros(game.n_players))))
        given = validation.numbers(name, [given.get(state, nothing) for state in game.states]).T
    elif callable(given):
        given = validation.numbers(name, list(map(given, game.states))).T
    values = validation.finite(name, validation.numbers(name, given))
    if values.shape not in (shape, shape[1:] * (game.n_players == 1) or shape):
        raise ValueError(
            f"{name} must give each player's value in each state, with shape {shape}, not {values.shape}"
        )
    return values.reshape(shape).copy()
