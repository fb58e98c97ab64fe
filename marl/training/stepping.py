"""Calling one agent from Python, a step at a time."""

from numbers import Integral

import numpy as np

from games.compilation import at, bound, kernel
from games.play.errors import ILLEGAL_ACTION, PlayError
from games.storage.space import Space
from marl.agent import Agent, Step


class Stepper:
    """An agent that can be compiled does its own work compiled, so states and steps must be valid."""

    def __init__(self, agent: Agent, player: int, space: Space) -> None:
        self._player, self._n_actions = player, len(space.actions[player])
        example = Step(0, (0,) * space.n_players, (0.0,) * space.n_players, 0)
        self._act, self.observe = bound(_act, agent, 0), bound(_observe, agent, example)

    def act(self, state: int) -> int:
        action = self._act(state)
        is_whole = type(action) is int or isinstance(action, Integral | np.bool_)
        if not (is_whole and 0 <= int(action) < self._n_actions):
            raise PlayError(ILLEGAL_ACTION, self._player, state, action)
        return int(action)


@kernel
def _act(agent: Agent, state: int) -> int:
    return at(agent).act(state)


@kernel
def _observe(agent: Agent, step: Step) -> None:
    at(agent).observe(step)
