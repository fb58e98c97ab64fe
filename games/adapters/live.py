"""A running Gymnasium or PettingZoo environment, seen as a game whose model is unknown."""

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from games import rules, validation
from games.space import Space
from games.storage import full_layout

MAX_STATES = 100_000


class Sight(NamedTuple):
    state: Hashable
    masks: Sequence[Any]  # for each player, None if all its actions are legal


class _Environment:
    def __init__(self, env: Any, state: Callable[[Any], Hashable] | None) -> None:
        self._env, self._given_state = env, state
        self.has_time_limit = bool(getattr(getattr(env, "spec", None), "max_episode_steps", None))

    def identity(self) -> tuple[Any, ...]:
        """What tells it from another, whatever has been played in it."""
        core, spec = getattr(self._env, "unwrapped", self._env), getattr(self._env, "spec", None)
        made_with = getattr(spec, "kwargs", None), getattr(spec, "max_episode_steps", None)
        return (
            str(self._env).partition(" at 0x")[0],
            type(core),
            made_with,
            getattr(core, "game", None),
            self._given_state,
        )


class _Gymnasium(_Environment):
    players = range(1)

    def __init__(self, env: Any, state: Callable[[Any], Hashable] | None) -> None:
        super().__init__(env, state)
        self._state = state or _label
        self.action_spaces, self.state_space = (
            [env.action_space],
            None if state else env.observation_space,
        )
        self.observation_spaces = [env.observation_space]

    def reset(self, seed: int | None) -> Sight:
        return self._sight(*self._env.reset(seed=seed))

    def step(self, actions: Sequence[Any]) -> tuple[Sight | None, tuple[float, ...], bool]:
        """What follows, or None at the end; the rewards; and whether it is truncated."""
        observation, reward, terminated, truncated, info = self._env.step(actions[0])
        return (
            None if terminated else self._sight(observation, info),
            (float(reward),),
            bool(truncated),
        )

    def _sight(self, observation: Any, info: Any) -> Sight:
        return Sight(self._state(observation), (_mask(observation, info),))


class _PettingZoo(_Environment):
    def __init__(self, env: Any, state: Callable[[Any], Hashable] | None) -> None:
        super().__init__(env, state)
        self.players = tuple(env.possible_agents)
        self.action_spaces = list(map(env.action_space, self.players))
        self.observation_spaces = list(map(env.observation_space, self.players))
        space = getattr(env, "state_space", None)
        self.state_space = space if state is None and _count(space) < math.inf else None
        self._state = state or self._default_state

    def reset(self, seed: int | None) -> Sight:
        return self._sight({}, *self._env.reset(seed=seed))

    def step(self, actions: Sequence[Any]) -> tuple[Sight | None, tuple[float, ...], bool]:
        playing = {
            agent: action
            for agent, action in zip(self.players, actions)
            if agent in self._env.agents
        }
        observations, rewards, terminated, _, infos = self._env.step(playing)
        paid = tuple(float(rewards.get(agent, 0)) for agent in self.players)
        if self._env.agents:  # one that is cut short while the others play on has simply left
            gone = {one: one not in self._env.agents for one in self.players}
            return self._sight(gone, observations, infos), paid, False
        if all(terminated.values()):
            return None, paid, False
        return self._sight(terminated, observations, infos), paid, True

    def _sight(self, gone: Mapping[Any, bool], observations: Any, infos: Any) -> Sight:
        present = {
            one: observations[one]
            for one in self.players
            if one in observations and not gone.get(one)
        }
        masks = [
            _mask(present[one], infos.get(one, {})) if one in present else None
            for one in self.players
        ]
        return Sight(self._state(present), masks)

    def _default_state(self, observations: Mapping[Any, Any]) -> Hashable:
        if self.state_space is not None:
            return _label(self._env.state())
        return tuple(_label(observations.get(agent)) for agent in self.players)


@dataclass(frozen=True, eq=False, repr=False)
class LiveGame:
    """What `live` returns. If its states are not listed, `space` has a number for each that may come."""

    environment: _Gymnasium | _PettingZoo
    space: Space
    states_are_listed: bool
    discount: float
    name: str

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
    """A Gymnasium or PettingZoo parallel environment with discrete actions, for `marl.train`.

    `state(observation)` gives any hashable; in PettingZoo it gets the observations by agent. Without
    it, observations must be discrete. States are numbered as they come, up to `max_states`, unless
    `states` or the environment lists them. An "action_mask" in an observation or its info is obeyed.
    """
    if hasattr(env, "agent_iter") or not (hasattr(env, "reset") and hasattr(env, "step")):
        raise ValueError(f"env must be a gymnasium.Env or a pettingzoo.ParallelEnv, not {env!r}")
    validation.functions(state=state or id)
    max_states = validation.whole_number("max_states", max_states, least=1)
    environment = (_PettingZoo if hasattr(env, "possible_agents") else _Gymnasium)(env, state)
    for space in environment.action_spaces:
        if type(space).__name__ != "Discrete":
            raise ValueError(f"actions must come from a Discrete space, not from {space}")
    if state is None and _count(environment.state_space) == math.inf:
        for space in filter(_is_continuous, environment.observation_spaces):
            raise ValueError(
                f"observations from {space} are not discrete; give a state function that makes them so"
            )
    if states is None and _count(environment.state_space) <= max_states:
        states = _listed(environment.state_space)
    if states is not None and not isinstance(states, range):
        states = validation.distinct("states", tuple(states))

    actions = tuple(map(_listed, environment.action_spaces))
    labels: Any = range(max_states) if states is None else states
    if not 0 < len(labels) * math.prod(map(len, actions)) <= rules.MAX_OUTCOMES:
        raise ValueError(
            f"{len(labels):,} states of {math.prod(map(len, actions)):,} joint actions must make 1 to "
            f"{rules.MAX_OUTCOMES:,} table entries; change max_states or states"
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


def _label(observation: Any) -> Hashable:
    if type(observation) is int:
        return observation
    if isinstance(observation, np.ndarray | np.generic):
        observation = observation.tolist()
    if isinstance(observation, Mapping):
        parts = [observation[key] for key in sorted(observation) if key != "action_mask"]
        observation = parts[0] if len(parts) == 1 else parts
    return tuple(map(_label, observation)) if isinstance(observation, list | tuple) else observation


def _mask(observation: Any, info: Mapping[str, Any]) -> Any:
    in_observation = isinstance(observation, dict) and "action_mask" in observation
    return (observation if in_observation else info).get("action_mask")


def _count(space: Any) -> float:
    """How many states `_listed` would give."""
    if type(space).__name__ == "Tuple":
        return math.prod(map(_count, space))
    return int(space.n) if type(space).__name__ == "Discrete" else math.inf


def _listed(space: Any) -> Sequence[Hashable]:
    if type(space).__name__ == "Tuple":
        return tuple(itertools.product(*map(_listed, space)))
    return range(int(space.start), int(space.start + space.n))


def _is_continuous(space: Any) -> bool:
    parts = getattr(space, "spaces", None)
    if isinstance(parts, Mapping):
        parts = [part for key, part in parts.items() if key != "action_mask"]
    return (
        any(map(_is_continuous, parts)) if parts else np.issubdtype(space.dtype or int, np.floating)
    )
