"""Calling one agent from Python, a step at a time, with what goes in and out checked."""

from numbers import Integral
from typing import Any

import numpy as np

from games.space import Space
from marl.agent import Agent, Step
from marl.faults import ILLEGAL_ACTION, PlayError
from solvers.compilation import fastest, kernel


class Stepper:
    """An agent in an interpreted loop. One that can be compiled still does its own work compiled."""

    def __init__(self, agent: Agent, player: int, space: Space) -> None:
        self._agent, self._player, self._n_actions = agent, player, len(space.actions[player])
        example = Step(0, (0,) * space.n_players, (0.0,) * space.n_players, 0)
        self._act, self._observe = fastest(_act, agent, 0), fastest(_observe, agent, example)

    def act(self, state: int) -> int:
        action = self._act(self._agent, state)
        if not isinstance(action, Integral | np.bool_) or not 0 <= int(action) < self._n_actions:
            raise PlayError(ILLEGAL_ACTION, self._player, state, action)
        return int(action)

    def observe(self, step: Step) -> None:
        self._observe(self._agent, step)


@kernel
def _act(agent: Any, state: int) -> int:
    return agent.act(state)


@kernel
def _observe(agent: Any, step: Step) -> None:
    agent.observe(step)
