"""One seat of a game as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium

from games.model.game import Game
from games.model.policy import Policy
from games.play.episode import Episode


class GameEnv(gymnasium.Env):
    def __init__(
        self, game: Game, player: int, policies: Sequence[Policy], episode_length: int | None
    ) -> None:
        self.game, self.player = game, player
        self.observation_space = gymnasium.spaces.Discrete(game.n_states)
        self.action_space = gymnasium.spaces.Discrete(len(game.actions[player]))
        self._episode, self._policies = Episode(game, episode_length), policies

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode.start(self.np_random)
        return self._episode.state, self._episode.info(self.player)

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        actions = [
            action if seat == self.player else self._episode.move_of(policy, self.np_random)
            for seat, policy in enumerate(self._policies)
        ]
        rewards, terminated, truncated = self._episode.step(actions, self.np_random)
        return (
            self._episode.state,
            rewards[self.player],
            terminated,
            truncated,
            self._episode.info(self.player),
        )
