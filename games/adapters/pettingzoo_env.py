"""A game as a PettingZoo parallel environment."""

from collections.abc import Mapping

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from pettingzoo import ParallelEnv

from games.model.game import Game
from games.play.episode import Episode

type Observations = dict[str, np.int64]
type Flags = dict[str, bool]
type Infos = dict[str, dict[str, NDArray[np.int8]]]


class ParallelGameEnv(ParallelEnv):
    render_mode = None

    def __init__(self, game: Game, episode_length: int | None) -> None:
        self.game, self.metadata = game, {"name": game.name, "render_modes": []}
        agents = [one if isinstance(one, str) else f"player_{one}" for one in game.players]
        self.possible_agents = agents
        self.agents: list[str] = []
        self.state_space = Discrete(game.n_states)
        self.observation_spaces = {agent: Discrete(game.n_states) for agent in agents}
        self.action_spaces = {agent: Discrete(len(own)) for agent, own in zip(agents, game.actions)}
        self._episode, self._rng = Episode(game, episode_length), np.random.default_rng()

    def observation_space(self, agent: str) -> Discrete:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Discrete:
        return self.action_spaces[agent]

    def state(self) -> np.int64:
        return np.int64(self._episode.state)

    def reset(self, seed: int | None = None, options: object = None) -> tuple[Observations, Infos]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._episode.start(self._rng)
        self.agents = list(self.possible_agents)
        return dict.fromkeys(self.agents, self.state()), self._infos()

    def step(
        self, actions: Mapping[str, int]
    ) -> tuple[Observations, dict[str, float], Flags, Flags, Infos]:
        agents = self.possible_agents
        rewards, *ends = self._episode.step([actions.get(agent) for agent in agents], self._rng)
        self.agents = [] if any(ends) else self.agents
        terminated, truncated = (dict.fromkeys(agents, end) for end in ends)
        observations = dict.fromkeys(agents, self.state())
        return observations, dict(zip(agents, rewards)), terminated, truncated, self._infos()

    def _infos(self) -> Infos:
        return {one: self._episode.info(seat) for seat, one in enumerate(self.possible_agents)}
