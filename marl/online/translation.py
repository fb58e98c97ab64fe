"""From a user's labels to the checked numbers that an agent works with."""

from collections.abc import Callable, Collection, Hashable
from functools import cache
from math import isfinite
from typing import cast

import numpy as np

from games.model.game import Dynamics
from games.model.outline import Outline
from games.storage import validation
from games.storage.flat import END
from marl.agent import Step

type Reward = float | Collection[float]


class Translation:
    def __init__(self, outline: Outline, reveal_dynamics: Callable[[], Dynamics]) -> None:
        self.outline, self.space, self.dynamics = outline, outline.space, cache(reveal_dynamics)
        self.state, self.joint = cache(self._state_number), cache(self._joint_numbers)
        self._ends = {END, *np.flatnonzero(outline.ends).tolist()}

    def step(
        self,
        state: Hashable,
        action: object,
        reward: Reward,
        next_state: Hashable,
        *,
        disturbance: Hashable = None,
        truncated: bool = False,
    ) -> Step:
        """The checked step in numbers, as an agent sees it."""
        rewards, outcome = self._rewards(reward), 0
        if isinstance(action, list | np.ndarray):
            action = tuple(action)
        number, actions, joint = self.joint(state, action)
        following = END if next_state is None else self.state(next_state)
        if disturbance is not None:
            outcome = self.disturbance(number, disturbance, "disturbance")
        if self.dynamics.cache_info().currsize:  # the agent asked for them, so it counts outcomes
            given = None if disturbance is None else outcome
            outcome = self._only_outcome(joint, given, following, rewards)
        if following in self._ends:
            return Step(number, actions, rewards, END, outcome, True, False)
        return Step(number, actions, rewards, following, outcome, False, bool(truncated))

    def _rewards(self, reward: Reward) -> tuple[float, ...]:
        n_players = len(self.space.actions)
        each = cast("Collection[float]", reward if hasattr(reward, "__len__") else (reward,))
        try:
            if len(each) == n_players and not isinstance(each, dict) and all(map(isfinite, each)):
                return tuple(map(float, each))
        except TypeError:
            pass  # they are no numbers
        raise ValueError(
            f"reward must be a finite number for each of {n_players} players, not {reward!r}"
        )

    def _state_number(self, state: Hashable) -> int:
        try:
            return self.space.index(state)
        except KeyError as error:
            raise ValueError(f"unknown state: there is {error.args[0]}") from None

    def _joint_numbers(self, state: Hashable, action: object) -> tuple[int, tuple[int, ...], int]:
        """The state's number, each action's, and the joint action's."""
        number, space = self.state(state), self.space
        labels = (action,) if space.n_players == 1 else action
        if not isinstance(labels, tuple) or len(labels) != space.n_players:
            raise ValueError(
                f"action must hold an action for each of {space.n_players} players, not be {action!r}"
            )
        actions = space.action_numbers(number, labels)
        return number, actions, int(space.layout.joint(number, actions))

    def disturbance(self, state: int, disturbance: Hashable, name: str) -> int:
        labels = self.outline.disturbances
        if not labels:
            return validation.whole_number(name, disturbance)
        if disturbance not in labels[state]:
            raise ValueError(
                f"{name} is {disturbance!r}, but the problem lists only {list(labels[state])}"
            )
        return labels[state].index(disturbance)

    def _only_outcome(
        self, joint: int, given: int | None, following: int, rewards: tuple[float, ...]
    ) -> int:
        known = self.dynamics()
        outcomes = slice(*known.outcome_start[joint : joint + 2])
        fits = (known.next_state if following == END else known.destinations)[outcomes] == following
        if given is not None:
            fits &= np.arange(len(fits)) == given
        elif fits.sum() > 1:
            fits &= np.isclose(known.rewards[outcomes], rewards).all(axis=1)
        if fits.sum() == 1:
            return int(fits.argmax())
        place = self.space.describe_joint(joint)
        if fits.any():
            raise ValueError(f"{place}: several disturbances fit this step; give the disturbance")
        raise ValueError(f"{place}: the problem has no outcome like this step")
