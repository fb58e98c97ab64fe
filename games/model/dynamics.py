"""A problem whose rewards and evolution are known, but not the law of its disturbances."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from games.building import from_rules
from games.model.board import Board
from games.model.outline import Outline
from games.precision import NOISE
from games.storage import validation
from games.storage.flat import (
    Booleans,
    Floats,
    Integers,
    Outcomes,
    absorbing_ends,
    ending_at,
    owners,
    read_only,
)
from games.storage.space import Space


@dataclass(frozen=True, eq=False, repr=False)
class Mechanics:
    """All of a `Dynamics` but the ways to make a game of it, which stand beside `Game`."""

    space: Space
    outcome_start: Integers
    destinations: Integers
    """`[outcome]`: the next state as it was defined, which may be one of the `ends`."""
    rewards: Floats
    initial: Floats
    discount: float
    ends: Booleans
    """`[state]`: whether it pays nothing and is never left."""
    action_free: Booleans
    """`[state]`: whether the law of the disturbance is the same for all its actions."""
    shared_laws: Integers | None = None
    """`[state]`: equal numbers for states that are declared to have the same law."""
    name: str = "problem"
    board: Board | None = None
    disturbances: Sequence[Sequence[Hashable]] = field(default=())
    """`[state]`: the labels of its outcomes, if it was defined with any."""

    def __post_init__(self) -> None:
        validation.outcome_arrays(self.space, self.outcome_start, self.destinations, self.rewards)
        for name in ("initial", "ends", "action_free"):
            validation.shaped(name, getattr(self, name), (self.space.n_states,))

    @classmethod
    def from_costs[State: Hashable, Action: Hashable, Chance: Hashable](
        cls,
        start: State | Mapping[State, float],
        actions: Callable[[State], Iterable[Action]],
        cost: Callable[[State, Action, Chance], float],
        evolve: Callable[[State, Action, Chance], State | None],
        disturbances: Iterable[Chance] | Callable[[State], Iterable[Chance]],
        *,
        discount: float,
        shared_law: Callable[[State], Hashable] | None = None,
        name: str = "problem",
        max_states: int = from_rules.MAX_STATES,
        max_outcomes: int = from_rules.MAX_OUTCOMES,
    ) -> Self:
        """One decision maker who pays `cost(s, a, w)` and moves to `evolve(s, a, w)`, or None to end.

        `actions(s)` lists what is legal, and `disturbances` what `w` can be, as a list or a function
        of `s`. The law of `w` must not depend on the action. States for which `shared_law(s)` is
        equal have the same law. Rewards, and so values, are the costs negated.
        """
        discount = validation.fraction("discount", discount)
        validation.functions(actions=actions, cost=cost, evolve=evolve, shared_law=shared_law or id)
        if not (callable(disturbances) or isinstance(disturbances, Iterable)):
            raise ValueError(f"disturbances must be a list or a function, not {disturbances!r}")
        common = None if callable(disturbances) else tuple(disturbances)
        listed: dict[State, tuple[Chance, ...]] = {}

        def legal(state: State) -> list[Iterable[Action]]:
            found = tuple(disturbances(state)) if callable(disturbances) else common
            if not found:
                raise ValueError(f"disturbances lists nothing for state {state!r}")
            listed[state] = validation.distinct("disturbances", found)
            return [actions(state)]

        def outcomes(
            state: State, joint_action: tuple[Action, ...]
        ) -> list[from_rules.Outcome[State]]:
            chance, (action,) = 1 / len(listed[state]), joint_action
            return [
                (chance, evolve(state, action, w), cost(state, action, w)) for w in listed[state]
            ]

        chances = from_rules.start_chances(start)
        tabulation = from_rules.Tabulation(legal, outcomes, max_states, max_outcomes)
        space, table = tabulation.walk(chances)
        table = validation.checked_outcomes(space, table._replace(rewards=0 - table.rewards))
        arrays = table.start, table.next_state, table.rewards, validation.initial(space, chances)
        for array in arrays:
            read_only(array)
        return cls(
            space,
            *arrays,
            discount=discount,
            ends=absorbing_ends(space.layout, table),
            action_free=np.ones(space.n_states, dtype=bool),
            shared_laws=None if shared_law is None else _law_numbers(listed, shared_law),
            name=name,
            disturbances=tuple(listed.values()),
        )

    @cached_property
    def next_state(self) -> Integers:
        """`[outcome]`, with END wherever the episode is over."""
        return ending_at(self.ends, self.destinations)

    @cached_property
    def outline(self) -> Outline:
        known = self.space, self.discount
        return Outline.of(
            *known, ends=self.ends, disturbances=self.disturbances, rewards=self.rewards
        )

    def reveal_dynamics(self) -> Self:
        return self

    def laws(self, *, pooled: bool) -> Integers:
        """For each joint action, the first that is known to have the same law."""
        joint_start = self.space.layout.joint_start
        states = owners(joint_start)
        leader = leaders(self.shared_laws) if pooled and self.shared_laws is not None else None
        first = joint_start[states if leader is None else leader[states]]
        return np.where(self.action_free[states], first, np.arange(len(states)))

    def __repr__(self) -> str:
        return f"Dynamics({self.name!r}, states={self.space.n_states}, discount={self.discount})"


def leaders(groups: Integers) -> Integers:
    """For each item, the first of its group."""
    _, first, inverse = np.unique(groups, return_index=True, return_inverse=True)
    return first[inverse]


def same_law(outcomes: Outcomes, others: Integers) -> Booleans:
    """For each joint action, whether it has the probabilities of the one that `others` names."""
    start, sizes = outcomes.start, np.diff(outcomes.start)
    comparable = sizes == sizes[others]
    shift = np.repeat(np.where(comparable, start[others] - start[:-1], 0), sizes)
    difference = outcomes.probability - outcomes.probability[np.arange(len(shift)) + shift]
    return comparable & np.logical_and.reduceat(np.abs(difference) <= NOISE, start[:-1])


def _law_numbers[State: Hashable](
    listed: Mapping[State, tuple[Hashable, ...]], shared_law: Callable[[State], Hashable]
) -> Integers:
    first: dict[Hashable, tuple[int, State]] = {}
    numbers = []
    for state in listed:
        number, leader = first.setdefault(shared_law(state), (len(first), state))
        if listed[state] != listed[leader]:
            raise ValueError(
                f"states {leader!r} and {state!r} share a law, but not their disturbances"
            )
        numbers.append(number)
    return np.array(numbers)
