"""One seat of a game as a Gymnasium environment."""

from collections.abc import Sequence

import gymnasium
import numpy as np
from numpy.typing import NDArray

from games.model.game import Game
from games.model.policy import Policy
from games.play.episode import Episode

type Info = dict[str, NDArray[np.int8]]


class GameEnv(gymnasium.Env):
    def __init__(
        self, game: Game, player: int, policies: Sequence[Policy], episode_length: int | None
    ) -> None:
        self.game, self.player = game, player
        self.observation_space = gymnasium.spaces.Discrete(game.n_states)
        self.action_space = gymnasium.spaces.Discrete(len(game.actions[player]))
        self._episode, self._policies = Episode(game, episode_length), policies

    def reset(self, *, seed: int | None = None, options: object = None) -> tuple[int, Info]:
        super().reset(seed=seed)
        self._episode.start(self.np_random)
        return self._episode.state, self._episode.info(self.player)

    def step(self, action: int) -> tuple[int, float, bool, bool, Info]:
        actions = [
            action if seat == self.player else self._episode.move_of(policy, self.np_random)
            for seat, policy in enumerate(self._policies)
        ]
        rewards, terminated, truncated = self._episode.step(actions, self.np_random)
        info = self._episode.info(self.player)
        return self._episode.state, rewards[self.player], terminated, truncated, info
