"""The named temporal-difference algorithms: each is a stage rule, a table and a continuation."""

from collections.abc import Callable
from typing import Annotated, TypedDict, Unpack, get_args

import numpy as np

from games.compilation import is_ours
from games.storage import validation
from marl.agent import Seat
from marl.learners.experience import new_experience
from marl.learners.exploration import Boltzmann, as_explorer
from marl.learners.last_step import no_step_yet
from marl.learners.levels import default_step_size, new_levels
from marl.learners.recipes import Builder, algorithm
from marl.learners.rules.checked import Checked
from marl.learners.rules.correlated import Correlated
from marl.learners.rules.friend import Friend
from marl.learners.rules.greedy import Greedy
from marl.learners.rules.minimax import Minimax
from marl.learners.rules.nash import Nash, PreferredNash
from marl.learners.rules.opponent_model import OpponentModel
from marl.learners.rules.stage import StageRule
from marl.learners.rules.wolf import Wolf
from marl.learners.schedules import Schedule, as_schedule, visit_decay
from marl.learners.signalled import Signalled
from marl.learners.table import InitialValues, TableKind, new_table
from marl.learners.temporal_difference import Continuation, TemporalDifference
from marl.learners.traces import new_traces
from solvers.criteria import criterion_of
from solvers.stage.kernels import OBJECTIVES, objective_number

type Rule = StageRule | Callable[[Seat], StageRule]

# Values have to keep up with a moving opponent, and the strategy has to move slower still.
WOLF_STEP_SIZE = visit_decay(0.5, start=0.5, delay=20)
WOLF_EXPLORATION = visit_decay(0.5, delay=16)  # a lasting rate would shift the equilibrium
WOLF_RATE = visit_decay(1, start=0.005, delay=200)


class Options(TypedDict, total=False):
    """What all these algorithms take, each with its default; `temporal_difference` explains them."""

    step_size: Annotated[float | Schedule | None, None]
    exploration: Annotated[float | Schedule | Boltzmann, 0.2]
    trace_decay: Annotated[float, 0.0]
    initial_values: Annotated[InitialValues, 0.0]


class WatkinsOptions(Options, total=False):
    trace_decay: Annotated[float, 0.7]


class WolfOptions(Options, total=False):
    exploration: Annotated[float | Schedule | Boltzmann, WOLF_EXPLORATION]


@algorithm
def q_learning(**options: Unpack[Options]) -> Builder:
    """Q-learning (Watkins 1989), which treats any other players as part of the world."""
    return _learner(Greedy(), "own", "value", **options)


@algorithm
def watkins_q(**options: Unpack[WatkinsOptions]) -> Builder:
    """Watkins's Q(λ), which cuts its traces at each exploring move, and so stays off-policy."""
    return _learner(Greedy(), "own", "value", cuts_traces=True, **options)


@algorithm
def sarsa(**options: Unpack[Options]) -> Builder:
    """SARSA (Rummery and Niranjan 1994), which learns the value of its play, exploration and all."""
    return _learner(Greedy(), "own", "played", **options)


@algorithm
def expected_sarsa(**options: Unpack[Options]) -> Builder:
    """Expected SARSA (van Seijen et al. 2009), which averages over the move that it may play next."""
    return _learner(Greedy(), "own", "expected", **options)


@algorithm
def minimax_q(**options: Unpack[Options]) -> Builder:
    """Minimax-Q (Littman 1994), which learns what it can secure against the worst the others do."""
    return _learner(Minimax.for_seat, "joint", "value", **options)


@algorithm
def minimax_sarsa(**options: Unpack[Options]) -> Builder:
    """Minimax-SARSA (Banerjee, Sen and Peng), which bootstraps from the joint action played next."""
    return _learner(Minimax.for_seat, "joint", "played", **options)


@algorithm
def foe_q(**options: Unpack[Options]) -> Builder:
    """Foe-Q (Littman 2001): minimax-Q, by the name that it has in general-sum games."""
    return minimax_q(**options)


@algorithm
def friend_q(**options: Unpack[Options]) -> Builder:
    """Friend-Q (Littman 2001), which expects the others to do what is best for it."""
    return _learner(lambda seat: Friend(seat.player, seat.layout), "joint", "value", **options)


@algorithm
def nash_q(
    *, objective: str | int | None = None, label: int | None = None, **options: Unpack[Options]
) -> Builder:
    """Nash-Q (Hu and Wellman 2003), for two players. It learns the other's rewards as well.

    It plays the equilibrium that `solvers.nash` gives for `label`. With an `objective`, as for
    `correlated_q`, it plays the best of the pure equilibria and the ends of all Lemke-Howson paths.
    """
    return _learner(_nash_rule(objective, label), "everyone", "value", **options)


@algorithm
def nash_sarsa(
    *, objective: str | int | None = None, label: int | None = None, **options: Unpack[Options]
) -> Builder:
    """Nash-SARSA (Banerjee, Sen and Peng), the on-policy form of Nash-Q."""
    return _learner(_nash_rule(objective, label), "everyone", "played", **options)


@algorithm
def correlated_q(*, objective: str | int = "welfare", **options: Unpack[Options]) -> Builder:
    """Correlated-Q (Greenwald and Hall 2003), which plays by a signal that all seats see.

    `objective` picks the equilibrium: the highest "welfare" (utilitarian), "minimum" (egalitarian) or
    "maximum" (republican) of the players' values, the best for its "own" (libertarian), or the best
    for the player with this number.
    """
    number = _objective(objective)
    learner = _learner(
        lambda seat: Correlated.for_seat(seat, number(seat)), "everyone", "value", **options
    )
    return lambda seat: Signalled(learner(seat), seat.signal)


@algorithm
def joint_action_learner(**options: Unpack[Options]) -> Builder:
    """Q-learning that replies best to the others' observed frequencies (Claus and Boutilier 1998)."""
    return _learner(OpponentModel.for_seat, "joint", "value", **options)


@algorithm
def wolf_phc(
    *,
    winning_rate: float | Schedule = WOLF_RATE,
    losing_factor: float = 4.0,
    **options: Unpack[WolfOptions],
) -> Builder:
    """WoLF-PHC (Bowling and Veloso 2002): Q-learning whose policy climbs toward the greedy one.

    It moves `winning_rate` of probability a visit, and `losing_factor` times as much while it scores
    below its own average policy.
    """
    rate = as_schedule("winning_rate", winning_rate)
    factor = validation.positive("losing_factor", losing_factor)
    return _learner(
        lambda seat: Wolf.for_seat(seat, rate, factor),
        "own",
        "value",
        default_steps=lambda *_: WOLF_STEP_SIZE,
        **options,
    )


@algorithm
def temporal_difference(
    rule: Rule,
    *,
    table: TableKind = "joint",
    continuation: Continuation = "value",
    **options: Unpack[Options],
) -> Builder:
    """A learner with this stage rule, or with the one that `rule(seat)` returns.

    `table` is "own" for the learner's rewards by its own action, "joint" for them by joint action,
    and "everyone" for all players' rewards by joint action. `continuation` is the next state's
    "value" (Q), the entry "played" next (SARSA), or the one "expected" under exploration.

    `step_size` falls with the visits to an entry by default. `exploration` is the probability of a
    uniformly random action, or `boltzmann(temperature)`. `trace_decay` is λ. `initial_values` is a
    number, an array `[state]` or `[state, action]`, or a function from the seat to one of these.
    """
    validation.one_of("table", table, get_args(TableKind.__value__))
    validation.one_of("continuation", continuation, get_args(Continuation.__value__))
    if continuation == "expected" and table != "own":
        raise ValueError('continuation="expected" needs table="own": how others explore is unknown')
    if isinstance(rule, type) or not (hasattr(rule, "solve") or callable(rule)):
        raise ValueError(f"rule must be an object with a solve(stage) method, not {rule!r}")
    return _learner(rule, table, continuation, **options)


def _learner(
    rule: Rule,
    table: TableKind,
    continuation: Continuation,
    *,
    cuts_traces: bool = False,
    default_steps: Callable[[float, float], Schedule] = default_step_size,
    **options: Unpack[Options],
) -> Callable[[Seat], TemporalDifference]:
    given = options["step_size"]
    step_size = None if given is None else as_schedule("step_size", given)
    explorer = as_explorer(options["exploration"])
    trace_decay = validation.fraction("trace_decay", options["trace_decay"])

    def build(seat: Seat) -> TemporalDifference:
        own_rule = rule if hasattr(rule, "solve") else rule(seat)
        trusted = own_rule if is_ours(type(own_rule)) else Checked.for_seat(own_rule, seat)
        entries = new_table(seat, trusted, table, options["initial_values"])
        n_entries, may_loop = len(entries.visits), not criterion_of(seat.discount).contracts
        return TemporalDifference(
            table=entries,
            traces=new_traces(seat.discount * trace_decay, n_entries),
            stream=seat.stream,
            discount=seat.discount,
            continuation=get_args(Continuation.__value__).index(continuation),
            cuts_traces=cuts_traces,
            step_size=step_size or default_steps(seat.discount, trace_decay),
            levels=new_levels(seat.discount, n_entries, wanted=step_size is None),
            explorer=explorer.for_seat(seat, own_rule),
            paths=new_experience(seat, n_entries if may_loop else 0),
            state_visits=np.zeros(seat.n_states, np.int64),
            last=no_step_yet(len(entries.tracked)),
        )

    return build


def _nash_rule(objective: str | int | None, label: int | None) -> Rule:
    if objective is not None and label is not None:
        raise ValueError("objective and label both choose the equilibrium; give one of them")
    if objective is not None:
        number = _objective(objective)
        return lambda seat: PreferredNash.for_seat(seat, number(seat))
    if label is not None:
        start = validation.whole_number("label", label)
        return lambda seat: Nash.for_seat(seat, start)
    return Nash.for_seat


def _objective(objective: str | int) -> Callable[[Seat], int]:
    if not isinstance(objective, int):
        validation.one_of("objective", objective, (*OBJECTIVES, "own"))
    return lambda seat: (
        seat.player if objective == "own" else objective_number(objective, seat.n_players)
    )
