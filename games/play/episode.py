"""One episode of a game, played a step at a time for an exported environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from games.model.game import Game
from games.storage import validation
from games.storage.flat import END, ILLEGAL, Floats


class Episode:
    """An action that the mask rules out is replaced by a random legal one, as checkers play such."""

    def __init__(self, game: Game, length: int | None) -> None:
        self._game, self._layout = game, game.space.layout
        self._length = length and validation.whole_number("episode_length", length, least=1)
        self.state, self.is_over, self._steps = 0, True, 0

    def start(self, rng: np.random.Generator) -> None:
        self.state, self.is_over, self._steps = draw(self._game.initial, rng), False, 0

    def step(
        self, actions: Sequence[Any], rng: np.random.Generator
    ) -> tuple[list[float], bool, bool]:
        """Return the rewards, and whether it is terminated or truncated. An end keeps the last state."""
        if self.is_over:
            raise RuntimeError("no episode is under way; call reset")
        joint = 0
        for player, action in enumerate(actions):
            if action not in range(len(self._game.actions[player])):
                raise ValueError(f"player {player}'s action {action!r} is outside its action space")
            size, position = (
                self._layout.size(player, self.state),
                self._layout.position(player, self.state, int(action)),
            )
            joint = joint * size + (int(rng.integers(size)) if position == ILLEGAL else position)
        start, probability, _, rewards = self._game.outcomes
        joint += self._layout.joint_start[self.state]
        outcome = start[joint] + draw(probability[start[joint] : start[joint + 1]], rng)
        next_state, self._steps = int(self._game.episodic_next_state[outcome]), self._steps + 1
        terminated = next_state == END
        self.state = self.state if terminated else next_state
        self.is_over = terminated or self._steps == self._length
        return rewards[outcome].tolist(), terminated, self.is_over and not terminated

    def info(self, player: int) -> dict[str, Any]:
        mask = np.zeros(len(self._game.actions[player]), np.int8)
        mask[self._layout.legal(player, self.state)] = 1
        return {"action_mask": mask}


def draw(probabilities: Floats, rng: np.random.Generator) -> int:
    thresholds = probabilities.cumsum()
    return int(thresholds.searchsorted(rng.random() * thresholds[-1], side="right"))
