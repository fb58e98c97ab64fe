"""A game as a PettingZoo parallel environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import ParallelEnv

from games.model.game import Game
from games.play.episode import Episode


class ParallelGameEnv(ParallelEnv):
    render_mode = None

    def __init__(self, game: Game, episode_length: int | None) -> None:
        self.game, self.metadata = game, {"name": game.name, "render_modes": []}
        self.possible_agents = [
            one if isinstance(one, str) else f"player_{one}" for one in game.players
        ]
        self.agents: list[str] = []
        self.state_space: Any = Discrete(game.n_states)
        self.observation_spaces = {agent: Discrete(game.n_states) for agent in self.possible_agents}
        self.action_spaces = {
            agent: Discrete(len(own)) for agent, own in zip(self.possible_agents, game.actions)
        }
        self._episode, self._rng = Episode(game, episode_length), np.random.default_rng()

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def state(self) -> Any:
        return np.int64(self._episode.state)

    def reset(
        self, seed: int | None = None, options: Any = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        if seed is not None:
            self._rng = np.random.default_rng(seed)
        self._episode.start(self._rng)
        self.agents = list(self.possible_agents)
        return dict.fromkeys(self.agents, self.state()), self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        agents = self.possible_agents
        rewards, *ends = self._episode.step([actions.get(agent) for agent in agents], self._rng)
        self.agents = [] if any(ends) else self.agents
        terminated, truncated = (dict.fromkeys(agents, end) for end in ends)
        return (
            dict.fromkeys(agents, self.state()),
            dict(zip(agents, rewards)),
            terminated,
            truncated,
            self._infos(),
        )

    def _infos(self) -> dict[str, Any]:
        return {
            agent: self._episode.info(player) for player, agent in enumerate(self.possible_agents)
        }
