"""One episode of a game, played a step at a time for an exported environment."""

from collections.abc import Sequence
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray

from games.model.game import Game
from games.model.policy import Policy
from games.play.simulator import simulator_of
from games.storage import validation
from games.storage.flat import END, ILLEGAL


class Episode:
    """An action that the mask rules out is replaced by a random legal one, as checkers play such."""

    def __init__(self, game: Game, length: int | None) -> None:
        self._game, self._layout, self._simulator = game, game.space.layout, simulator_of(game)
        self._length = length and validation.whole_number("episode_length", length, least=1)
        self.state, self.is_over, self._steps = 0, True, 0

    def start(self, rng: np.random.Generator) -> None:
        self.state, self.is_over, self._steps = self._simulator.start(rng), False, 0

    def step(
        self, actions: Sequence[SupportsIndex | None], rng: np.random.Generator
    ) -> tuple[list[float], bool, bool]:
        """Return the rewards, and whether it is terminated or truncated. An end keeps the last state."""
        if self.is_over:
            raise RuntimeError("no episode is under way; call reset")
        legal = tuple(self._legal(player, action, rng) for player, action in enumerate(actions))
        next_state, rewards, _, _ = self._simulator.step(self.state, legal, rng)
        terminated, self._steps = next_state == END, self._steps + 1
        self.state = self.state if terminated else next_state
        self.is_over = terminated or self._steps == self._length
        return rewards.tolist(), terminated, self.is_over and not terminated

    def move_of(self, policy: Policy, rng: np.random.Generator) -> int:
        """An action drawn from the policy, in the present state."""
        thresholds = policy.strategy(self.state).cumsum()
        position = int(thresholds.searchsorted(rng.random() * thresholds[-1], side="right"))
        return self._layout.action(policy.player, self.state, position)

    def info(self, player: int) -> dict[str, NDArray[np.int8]]:
        mask = np.zeros(len(self._game.actions[player]), np.int8)
        mask[self._layout.legal(player, self.state)] = 1
        return {"action_mask": mask}

    def _legal(self, player: int, action: SupportsIndex | None, rng: np.random.Generator) -> int:
        if action is None or action not in range(len(self._game.actions[player])):
            raise ValueError(f"player {player}'s action {action!r} is outside its action space")
        if self._layout.position(player, self.state, int(action)) != ILLEGAL:
            return int(action)
        return int(rng.choice(self._layout.legal(player, self.state)))
