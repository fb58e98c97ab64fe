"""The three kinds of running environment behind one interface, in which all players move at once."""

import math
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from games.adapters import spaces

if TYPE_CHECKING:
    from gymnasium import Env, Space
    from pettingzoo import AECEnv, ParallelEnv

type StateRule = Callable[..., Hashable]
"""From an observation, of whatever type the environment has, to its state."""
type ByAgent[T] = Mapping[Hashable, T]


class Sight(NamedTuple):
    state: Hashable
    masks: Sequence[ArrayLike | None]  # for each player, None if all its actions are legal


type Result = tuple[Sight | None, tuple[float, ...], bool]
"""What follows, or None at the end; the rewards; and whether it is truncated."""


class Environment:
    state_space: Space | None = None
    """The space of the states, if they are those of one."""

    def __init__(self, env: object, state: StateRule | None, action_spaces: list[Space]) -> None:
        for space in action_spaces:
            if not spaces.is_discrete(space):
                raise ValueError(f"actions must come from a Discrete space, not from {space}")
        self._env, self.given_state = env, state
        self.actions = tuple(map(spaces.listed, action_spaces))
        self.has_time_limit = bool(getattr(getattr(env, "spec", None), "max_episode_steps", None))

    def reset(self, seed: int | None) -> Sight:
        raise NotImplementedError

    def step(self, actions: Sequence[Hashable]) -> Result:
        raise NotImplementedError

    def labels(self, states: Sequence[Hashable]) -> Sequence[Hashable]:
        """The labels that sights have, if the observations give these states."""
        return states

    def layers(self) -> Iterator[object]:
        """Its wrappers, and last the environment itself."""
        layer: object = self._env
        while layer is not None:
            yield layer
            inner = (vars(layer).get(name) for name in ("env", "aec_env"))
            layer = next((one for one in inner if hasattr(one, "step")), None)

    def _require_discrete(self, observation_spaces: list[Space]) -> None:
        if self.given_state is None and spaces.count(self.state_space) == math.inf:
            for space in filter(spaces.is_continuous, observation_spaces):
                raise ValueError(
                    f"observations from {space} are not discrete; "
                    "give a state function that makes them so"
                )


class Single(Environment):
    """A Gymnasium environment."""

    _env: Env

    def __init__(self, env: Env, state: StateRule | None) -> None:
        super().__init__(env, state, [env.action_space])
        self._state = state or spaces.label_of
        self.state_space = None if state else env.observation_space
        self._require_discrete([env.observation_space])

    def reset(self, seed: int | None) -> Sight:
        return self._sight(*self._env.reset(seed=seed))

    def step(self, actions: Sequence[Hashable]) -> Result:
        observation, reward, terminated, truncated, info = self._env.step(actions[0])
        sight = None if terminated else self._sight(observation, info)
        return sight, (float(reward),), bool(truncated)

    def _sight(self, observation: object, info: Mapping[str, ArrayLike]) -> Sight:
        return Sight(self._state(observation), (spaces.mask_of(observation, info),))


class _Several(Environment):
    _env: AECEnv | ParallelEnv

    def __init__(self, env: AECEnv | ParallelEnv, state: StateRule | None) -> None:
        self._agents = tuple(env.possible_agents)
        super().__init__(env, state, list(map(env.action_space, self._agents)))
        space = getattr(env, "state_space", None)
        self.state_space = space if state is None and spaces.count(space) < math.inf else None
        self._state = state or self._default_state
        self._require_discrete(list(map(env.observation_space, self._agents)))

    def _default_state(self, observations: ByAgent[object]) -> Hashable:
        if self.state_space is not None:
            return spaces.label_of(self._env.state())
        return tuple(spaces.label_of(observations.get(agent)) for agent in self._agents)


class Parallel(_Several):
    """A PettingZoo environment whose agents move at once."""

    def reset(self, seed: int | None) -> Sight:
        return self._sight({}, *self._env.reset(seed=seed))

    def step(self, actions: Sequence[Hashable]) -> Result:
        moves = zip(self._agents, actions)
        playing = {agent: action for agent, action in moves if agent in self._env.agents}
        observations, rewards, terminated, _, infos = self._env.step(playing)
        paid = tuple(float(rewards.get(agent, 0)) for agent in self._agents)
        if self._env.agents:  # one that is cut short while the others play on has simply left
            gone = {one: one not in self._env.agents for one in self._agents}
            return self._sight(gone, observations, infos), paid, False
        if all(terminated.values()):
            return None, paid, False
        return self._sight(terminated, observations, infos), paid, True

    def _sight(
        self, gone: ByAgent[bool], observations: ByAgent[object], infos: ByAgent[dict]
    ) -> Sight:
        staying = [one for one in self._agents if one in observations and not gone.get(one)]
        present = {one: observations[one] for one in staying}
        masks = [
            spaces.mask_of(present[one], infos.get(one, {})) if one in present else None
            for one in self._agents
        ]
        return Sight(self._state(present), masks)


class TurnBased(_Several):
    """A PettingZoo environment whose agents take turns. A step is one move, and a state says whose.

    The others have only their first action, which does nothing.
    """

    def reset(self, seed: int | None) -> Sight:
        self._env.reset(seed=seed)
        return self._sight()

    def step(self, actions: Sequence[Hashable]) -> Result:
        env = self._env
        env.step(actions[self._agents.index(env.agent_selection)])
        paid = tuple(float(env.rewards.get(agent, 0)) for agent in self._agents)
        if all(env.terminations[agent] for agent in env.agents):
            return None, paid, False
        is_cut = all(map(self._has_left, env.agents))
        while not is_cut and self._has_left(env.agent_selection):
            env.step(None)
        return self._sight(), paid, is_cut

    def labels(self, states: Sequence[Hashable]) -> Sequence[Hashable]:
        return tuple((agent, state) for agent in self._agents for state in states)

    def _has_left(self, agent: Hashable) -> bool:
        return self._env.terminations[agent] or self._env.truncations[agent]

    def _sight(self) -> Sight:
        env, mover = self._env, self._env.agent_selection
        observers = [one for one in env.agents if one == mover or not env.terminations[one]]
        observations = {agent: env.observe(agent) for agent in observers}
        masks: list[ArrayLike | None] = [np.arange(len(own)) == 0 for own in self.actions]
        seat = self._agents.index(mover)
        masks[seat] = spaces.mask_of(observations[mover], env.infos.get(mover, {}))
        return Sight((mover, self._state(observations)), masks)


def name_of(env: object) -> str:
    core = getattr(env, "unwrapped", env)
    declared = (getattr(core, "metadata", None) or {}).get("name", type(core).__name__)
    return getattr(getattr(env, "spec", None), "id", declared)


def environment_of(env: Env | AECEnv | ParallelEnv, state: StateRule | None) -> Environment:
    if not (hasattr(env, "reset") and hasattr(env, "step")):
        raise ValueError(f"env must be a Gymnasium or PettingZoo environment, not {env!r}")
    if hasattr(env, "agent_iter"):
        return TurnBased(env, state)
    return (Parallel if hasattr(env, "possible_agents") else Single)(env, state)
