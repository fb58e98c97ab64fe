"""A game as a simulator: the part of play that agents never see. It runs compiled or interpreted."""

from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

import numpy as np

from games.compilation import compiled, inlined, kernel
from games.model.game import Game
from games.play.errors import ILLEGAL_ACTION, fail
from games.play.restarts import NEVER, Restarts
from games.storage.flat import END, Floats, Integers, Layout


class Chance(Protocol):
    """A `Stream`, or one of NumPy's generators."""

    def random(self) -> float: ...


@compiled
class Simulator(NamedTuple):
    layout: Layout
    outcome_start: Integers
    thresholds: Floats  # [outcome], cumulative within each joint action
    next_state: Integers
    rewards: Floats  # [outcome, player]
    start_states: Integers
    start_thresholds: Floats
    restarts: Restarts

    def start(self, chance: Chance) -> int:
        index = _first_above(self.start_thresholds, 0, len(self.start_states), chance.random())
        return int(self.start_states[index])

    def step(
        self, state: int, actions: tuple[int, ...], chance: Chance
    ) -> tuple[int, Floats, int, bool]:
        """The next state, the rewards, the disturbance, and whether the episode is cut short."""
        joint = self.layout.joint(state, actions)
        if joint < 0:
            fail(ILLEGAL_ACTION, ~joint, state, actions[~joint])
        first, last = self.outcome_start[joint], self.outcome_start[joint + 1]
        outcome = _first_above(self.thresholds, first, last, chance.random())
        next_state, restarts = int(self.next_state[outcome]), self.restarts
        may_cut = restarts.chance > 0 and next_state != END and restarts.astray[next_state]
        cut = bool(may_cut) and chance.random() < restarts.chance
        return next_state, self.rewards[outcome], int(outcome - first), cut


_simulators: WeakKeyDictionary[Game, Simulator] = WeakKeyDictionary()


def simulator_of(game: Game) -> Simulator:
    """One that never cuts an episode short. It is made once for each game."""
    if game not in _simulators:
        start, probability, _, rewards = game.outcomes
        thresholds, starts = np.empty_like(probability), np.flatnonzero(game.initial)
        _accumulate(start, probability, thresholds)
        outcomes = start, thresholds, game.episodic_next_state, rewards
        _simulators[game] = Simulator(
            game.space.layout, *outcomes, starts, game.initial[starts].cumsum(), NEVER
        )
    return _simulators[game]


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
