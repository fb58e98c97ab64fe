"""A running Gymnasium or PettingZoo environment, seen as a game whose model is unknown."""

import math
from collections.abc import Callable, Hashable, Iterable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Never

from games.adapters import spaces
from games.adapters.environments import Environment, environment_of
from games.building import from_rules
from games.model.outline import Outline
from games.storage import validation
from games.storage.flat import full_layout
from games.storage.space import Space

MAX_STATES = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class LiveGame:
    """What `live` returns. If its states are not listed, `space` has a number for each that may come."""

    environment: Environment
    space: Space
    states_are_listed: bool
    discount: float
    name: str

    model = None

    @cached_property
    def outline(self) -> Outline:
        return Outline.of(self.space, self.discount)

    def reveal_dynamics(self) -> Never:
        raise ValueError(f"this needs the rewards and next states, which {self!r} does not know")

    def own_copy(self) -> LiveGame:
        """One that play elsewhere does not disturb."""
        return replace(self, environment=deepcopy(self.environment))

    @property
    def n_players(self) -> int:
        return self.space.n_players

    def __repr__(self) -> str:
        return f"LiveGame({self.name!r}, players={self.n_players}, discount={self.discount})"


def live(
    env: Any,
    *,
    discount: float,
    state: Callable[[Any], Hashable] | None = None,
    states: Iterable[Hashable] | None = None,
    max_states: int = MAX_STATES,
) -> LiveGame:
    """A Gymnasium or PettingZoo environment with discrete actions, for `marl.train`.

    `state(observation)` gives any hashable; in PettingZoo it gets the observations by agent. Without
    it, observations must be discrete. States are numbered as they come, up to `max_states`, unless
    `states` or the environment lists them. An "action_mask" in an observation or its info is obeyed.
    Where agents take turns, a step is one move, and a state is `(the agent to move, state)`.
    """
    validation.functions(state=state or id)
    max_states = validation.whole_number("max_states", max_states, least=1)
    environment = environment_of(env, state)
    if states is None and spaces.count(environment.state_space) <= max_states:
        states = spaces.listed(environment.state_space)
    if states is not None:
        states = environment.labels(
            states if isinstance(states, range) else validation.distinct("states", tuple(states))
        )

    actions = environment.actions
    labels: Any = range(max_states) if states is None else states
    if not 0 < len(labels) * math.prod(map(len, actions)) <= from_rules.MAX_OUTCOMES:
        raise ValueError(
            f"{len(labels):,} states of {math.prod(map(len, actions)):,} joint actions must make 1 to "
            f"{from_rules.MAX_OUTCOMES:,} table entries; change max_states or states"
        )
    layout = full_layout(len(labels), list(map(len, actions)))
    name = getattr(getattr(env, "spec", None), "id", type(getattr(env, "unwrapped", env)).__name__)
    return LiveGame(
        environment,
        Space(labels, actions, layout),
        states is not None,
        validation.fraction("discount", discount),
        name,
    )
