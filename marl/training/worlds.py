"""What a match plays in. It is handed a world, and does not know of which kind."""

from collections.abc import Hashable, Mapping, Sequence
from functools import singledispatch
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from games.adapters.live import LiveGame
from games.model.game import Game, require_game
from games.model.policy import Policy
from games.play.restarts import Restarts, restarts_of
from games.play.simulator import Simulator, simulator_of
from games.storage.flat import Floats
from marl.training.live_world import LiveWorld
from marl.training.loop import Steppable
from solvers.measures.regret import require_bounded

_restarts: WeakKeyDictionary[Game, Restarts] = WeakKeyDictionary()


class World(Protocol):
    is_compilable: bool

    @property
    def states(self) -> Sequence[Hashable]:
        """The labels of the states that are known so far, by number."""

    def simulator(self, restarts: bool, fixed: Mapping[int, Floats]) -> Steppable:
        """With `restarts`, it cuts play short that is stuck, given the strategies of `fixed` players."""

    def resumes(self) -> bool:
        """Take the world up for another run. Return whether its episode is still under way."""

    def seen_policy(self, policy: Policy) -> Policy:
        """An agent's policy over the states and the legal actions that are known."""


class TabulatedWorld:
    is_compilable = True

    def __init__(self, game: Game) -> None:
        require_bounded(game)
        self._game, self.states = game, game.states

    def simulator(self, restarts: bool, fixed: Mapping[int, Floats]) -> Simulator:
        simulator = simulator_of(self._game)
        return simulator._replace(restarts=self._restarts(fixed)) if restarts else simulator

    def resumes(self) -> bool:
        return True

    def seen_policy(self, policy: Policy) -> Policy:
        return policy

    def _restarts(self, fixed: Mapping[int, Floats]) -> Restarts:
        game, layout = self._game, self._game.space.layout
        if fixed:
            sizes = np.ptp(layout.choice_start, axis=1)
            own = (fixed.get(player, np.ones(size)) for player, size in enumerate(sizes))
            return restarts_of(game, game.space.joint_weights(np.concatenate(list(own))))
        if game not in _restarts:
            _restarts[game] = restarts_of(game)
        return _restarts[game]


@singledispatch
def world_of(game: Game | LiveGame) -> World:
    return TabulatedWorld(require_game(game))


world_of.register(LiveGame, LiveWorld)
