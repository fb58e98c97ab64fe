"""A running Gymnasium or PettingZoo environment, seen as a game whose model is unknown."""

import math
from collections.abc import Hashable, Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Never

from games.adapters import spaces
from games.adapters.environments import Environment, StateRule, environment_of, name_of
from games.building import from_rules
from games.model.outline import Outline
from games.storage import validation
from games.storage.flat import full_layout
from games.storage.space import Space

if TYPE_CHECKING:
    from gymnasium import Env
    from pettingzoo import AECEnv, ParallelEnv

type SteppedEnv = Env | AECEnv | ParallelEnv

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
    env: SteppedEnv,
    *,
    discount: float,
    state: StateRule | None = None,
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
    if states is None:
        labels: Sequence[Hashable] = range(max_states)
    elif isinstance(states, range):
        labels = environment.labels(states)
    else:
        labels = environment.labels(validation.distinct("states", tuple(states)))

    sizes = list(map(len, environment.actions))
    if not 0 < len(labels) * math.prod(sizes) <= from_rules.MAX_OUTCOMES:
        raise ValueError(
            f"{len(labels):,} states of {math.prod(sizes):,} joint actions must make 1 to "
            f"{from_rules.MAX_OUTCOMES:,} table entries; change max_states or states"
        )
    space = Space(labels, environment.actions, full_layout(len(labels), sizes))
    discount = validation.fraction("discount", discount)
    return LiveGame(environment, space, states is not None, discount, name_of(env))
