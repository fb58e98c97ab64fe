"""The named temporal-difference algorithms: each is a stage rule, a table and a continuation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypedDict, Unpack, get_args

from games import validation
from marl.agent import Agent, Algorithm, Seat
from marl.learners.table import TableKind, new_table
from marl.learners.temporal_difference import new_learner
from marl.rules import Checked, Greedy, Minimax, Nash, StageRule
from marl.schedules import Schedule, as_schedule, visit_decay
from solvers.compilation import is_ours


class Options(TypedDict, total=False):
    """What every named algorithm passes on to `temporal_difference`."""

    step_size: float | Schedule | None
    exploration: float | Schedule
    trace_decay: float
    initial_values: Any


def temporal_difference(
    rule: StageRule | Callable[[Seat], StageRule],
    *,
    table: TableKind = "joint",
    on_policy: bool = False,
    step_size: float | Schedule | None = None,
    exploration: float | Schedule = 0.2,
    trace_decay: float = 0.0,
    initial_values: Any = 0.0,
) -> Algorithm:
    """A learner with this stage rule, or with the one that `rule(seat)` returns.

    `table` is "own" for the learner's rewards by its own action, "joint" for them by joint action,
    and "everyone" for all players' rewards by joint action. `on_policy` bootstraps from the entry
    played next (SARSA) instead of the stage value (Q). `step_size` falls with the visits to an entry
    by default. `exploration` is the probability of a uniformly random action, and `trace_decay` is
    λ. `initial_values` is a number, an array `[state]` or `[state, action]`, or a function from the
    seat to one of these.
    """
    if table not in get_args(TableKind):
        raise ValueError(f"table must be one of {get_args(TableKind)}, not {table!r}")
    if isinstance(rule, type) or not (hasattr(rule, "solve") or callable(rule)):
        raise ValueError(f"rule must be an object with a solve(stage) method, not {rule!r}")
    options: dict[str, Any] = {
        "step_size": None if step_size is None else as_schedule("step_size", step_size),
        "exploration": as_schedule("exploration", exploration),
        "trace_decay": validation.fraction("trace_decay", trace_decay),
    }

    def build(seat: Seat) -> Agent:
        own_rule = rule if hasattr(rule, "solve") else rule(seat)
        if not is_ours(type(own_rule)):
            own_rule = Checked.for_seat(own_rule, seat)
        own_table = new_table(seat, own_rule, table, initial_values)
        settings = options.copy()
        if step_size is None:
            settings["step_size"] = default_step_size(seat.discount, trace_decay)
        return new_learner(seat, own_table, on_policy=bool(on_policy), **settings)

    return Algorithm("temporal_difference", build, options | {"initial_values": initial_values})


def default_step_size(discount: float, trace_decay: float) -> Schedule:
    """Averages noise away like `1 / visits`, but forgets early targets within about one horizon.

    A trace can pile up to `1 / (1 - discount * trace_decay)`, and a larger start would overshoot.
    """
    horizon = max(5, 1 / max(1 - discount, 0.01))
    return visit_decay(1, start=max(1 - discount * trace_decay, 0.01), delay=horizon)


def q_learning(**options: Unpack[Options]) -> Algorithm:
    """Q-learning (Watkins 1989), which treats any other players as part of the world."""
    return _named("q_learning", Greedy(), "own", False, options)


def sarsa(**options: Unpack[Options]) -> Algorithm:
    """SARSA (Rummery and Niranjan 1994), which learns the value of its play, exploration and all."""
    return _named("sarsa", Greedy(), "own", True, options)


def minimax_q(**options: Unpack[Options]) -> Algorithm:
    """Minimax-Q (Littman 1994), which learns what it can secure against the worst the others do."""
    return _named("minimax_q", Minimax.for_seat, "joint", False, options)


def minimax_sarsa(**options: Unpack[Options]) -> Algorithm:
    """Minimax-SARSA (Banerjee, Sen and Peng), which bootstraps from the joint action played next."""
    return _named("minimax_sarsa", Minimax.for_seat, "joint", True, options)


def nash_q(**options: Unpack[Options]) -> Algorithm:
    """Nash-Q (Hu and Wellman 2003), for two players. It learns the other's rewards as well."""
    return _named("nash_q", Nash.for_seat, "everyone", False, options)


def nash_sarsa(**options: Unpack[Options]) -> Algorithm:
    """Nash-SARSA (Banerjee, Sen and Peng), the on-policy form of Nash-Q."""
    return _named("nash_sarsa", Nash.for_seat, "everyone", True, options)


def _named(name: str, rule: Any, table: TableKind, on_policy: bool, options: Options) -> Algorithm:
    if unknown := options.keys() - Options.__optional_keys__:
        known = ", ".join(Options.__annotations__)
        raise TypeError(f"{name} has no option {min(unknown)!r}; its options are {known}")
    return replace(
        temporal_difference(rule, table=table, on_policy=on_policy, **options), name=name
    )
