"""One seat of a game as a Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium

from games.model.game import Game
from games.model.policy import Policy, strategies_of
from games.play.episode import Episode, draw


class GameEnv(gymnasium.Env):
    def __init__(
        self, game: Game, player: int, policies: Sequence[Policy], episode_length: int | None
    ) -> None:
        self.game, self.player = game, player
        self.observation_space = gymnasium.spaces.Discrete(game.n_states)
        self.action_space = gymnasium.spaces.Discrete(len(game.actions[player]))
        self._episode, self._strategies = Episode(game, episode_length), strategies_of(policies)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._episode.start(self.np_random)
        return self._episode.state, self._episode.info(self.player)

    def step(self, action: Any) -> tuple[int, float, bool, bool, dict[str, Any]]:
        actions = [
            action if seat == self.player else self._move_of(seat)
            for seat in range(self.game.n_players)
        ]
        rewards, terminated, truncated = self._episode.step(actions, self.np_random)
        return (
            self._episode.state,
            rewards[self.player],
            terminated,
            truncated,
            self._episode.info(self.player),
        )

    def _move_of(self, player: int) -> int:
        layout, state = self.game.space.layout, self._episode.state
        first, last = layout.choice_start[player, state : state + 2]
        return layout.action(player, state, draw(self._strategies[first:last], self.np_random))
