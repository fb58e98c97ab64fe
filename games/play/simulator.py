"""A game as a simulator: the part of a match that agents never see."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from games.compilation import compiled, inlined, kernel
from games.model.game import Game
from games.play.errors import ILLEGAL_ACTION, fail
from games.play.restarts import Restarts, restarts_of
from games.play.streams import Stream
from games.storage.flat import ILLEGAL, Floats, Integers, Layout

_worlds: WeakKeyDictionary[Game, World] = WeakKeyDictionary()


@compiled
class World(NamedTuple):
    layout: Layout
    outcome_start: Integers
    thresholds: Floats  # [outcome], cumulative within each joint action
    next_state: Integers
    rewards: Floats  # [outcome, player]
    start_states: Integers
    start_thresholds: Floats
    restarts: Restarts

    def start(self, chance: Stream) -> int:
        index = _first_above(self.start_thresholds, 0, len(self.start_states), chance.random())
        return int(self.start_states[index])

    def step(
        self, state: int, actions: tuple[int, ...], chance: Stream
    ) -> tuple[int, Floats, int, bool]:
        """The next state, the rewards, the disturbance, and whether the world cuts the episode short."""
        layout, joint = self.layout, 0
        for player in range(len(actions)):
            position = layout.position(player, state, actions[player])
            if position == ILLEGAL:
                fail(ILLEGAL_ACTION, player, state, actions[player])
            joint = joint * layout.size(player, state) + position
        joint += layout.joint_start[state]
        first, last = self.outcome_start[joint], self.outcome_start[joint + 1]
        outcome = _first_above(self.thresholds, first, last, chance.random())
        next_state = int(self.next_state[outcome])
        cut = self.restarts.cuts(next_state, chance)
        return next_state, self.rewards[outcome], int(outcome - first), cut


def world_of(game: Game) -> World:
    """The game's simulator, which all its matches share."""
    if game not in _worlds:
        start, probability, _, rewards = game.outcomes
        thresholds, start_states = np.empty_like(probability), np.flatnonzero(game.initial)
        _accumulate(start, probability, thresholds)
        next_state, start_thresholds = (
            game.episodic_next_state,
            game.initial[start_states].cumsum(),
        )
        _worlds[game] = World(
            game.space.layout,
            start,
            thresholds,
            next_state,
            rewards,
            start_states,
            start_thresholds,
            restarts_of(game),
        )
    return _worlds[game]


@inlined
def _first_above(thresholds: Floats, first: int, last: int, chance: float) -> int:
    size = last - first
    while size > 1:
        half = size // 2
        first += half * (thresholds[first + half - 1] <= chance)
        size -= half
    return first


@kernel
def _accumulate(start: Integers, probability: Floats, thresholds: Floats) -> None:
    for joint in range(len(start) - 1):
        total = 0.0
        for outcome in range(start[joint], start[joint + 1]):
            total += probability[outcome]
            thresholds[outcome] = total
