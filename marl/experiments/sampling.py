"""Payoffs estimated by playing episodes, for when they are wanted so or there is no model."""

import math
from typing import NamedTuple

import numpy as np

from games.adapters.live import LiveGame
from games.compilation import compiled
from games.model.game import Game
from games.play.streams import Stream
from games.precision import NEGLIGIBLE, NOISE
from games.storage.flat import Floats, Layout
from marl.agent import Seat, Step
from marl.training.match import Match

LONGEST_EPISODE = 100_000

# The places in `Scorer.tally`.
TOTAL, WEIGHT, EPISODES_LEFT = range(3)


@compiled
class Scorer(NamedTuple):
    """Plays its part in a joint action that all seats draw alike, and adds up what it earns."""

    player: int
    layout: Layout
    weights: Floats  # [joint action]
    signal: Stream
    discount: float
    tally: Floats

    def act(self, state: int) -> int:
        position = self.signal.part(self.layout, self.weights, self.player, state)
        return self.layout.action(self.player, state, position)

    def observe(self, step: Step) -> None:
        if self.tally[EPISODES_LEFT] > 0:
            over = step.terminated or step.truncated
            self.tally[TOTAL] += self.tally[WEIGHT] * step.rewards[self.player]
            self.tally[WEIGHT] = 1.0 if over else self.tally[WEIGHT] * self.discount
            self.tally[EPISODES_LEFT] -= over


def sampled_payoffs(game: Game | LiveGame, weights: Floats, episodes: int, seed: int) -> Floats:
    """Each player's mean discounted reward, when each joint action is played with this probability."""
    tallies = np.tile([0.0, 1.0, episodes], (game.n_players, 1))

    def scorer(seat: Seat) -> Scorer:
        own_weights, tally = np.array(weights), tallies[seat.player]
        return Scorer(seat.player, seat.layout, own_weights, seat.signal, seat.discount, tally)

    # An episode is cut short once the discount has made its rewards negligible.
    needed = math.log(NEGLIGIBLE) / math.log(min(max(game.discount, NEGLIGIBLE), 1 - NOISE))
    match = Match(game, scorer, seed=seed, episode_length=min(math.ceil(needed), LONGEST_EPISODE))
    while left := int(tallies[0, EPISODES_LEFT]):
        match.run(max(left, match.steps // 4))
    return tallies[:, TOTAL] / episodes
