"""From a user's labels to the checked numbers that an agent works with."""

import math
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

import numpy as np

from games.model.game import Dynamics
from games.model.outline import Outline
from games.storage import validation
from games.storage.flat import END
from marl.agent import Step


class Translation:
    def __init__(self, outline: Outline, reveal_dynamics: Callable[[], Dynamics]) -> None:
        self.outline, self.space, self.dynamics = outline, outline.space, cache(reveal_dynamics)
        self.state, self.joint = cache(self._state_number), cache(self._joint_numbers)
        self._ends = {END, *np.flatnonzero(outline.ends).tolist()}

    def step(
        self,
        state: Hashable,
        action: Any,
        reward: Any,
        next_state: Hashable,
        *,
        disturbance: Hashable = None,
        truncated: bool = False,
    ) -> Step:
        """The checked step in numbers, as an agent sees it."""
        n_players = len(self.space.actions)
        try:
            rewards = reward if hasattr(reward, "__len__") else (reward,)
            is_sound = (
                len(rewards) == n_players
                and not isinstance(rewards, dict)
                and all(map(math.isfinite, rewards))
            )
        except TypeError:
            is_sound = False
        if not is_sound:
            raise ValueError(
                f"reward must be a finite number for each of {n_players} players, not {reward!r}"
            )
        number, actions, joint = self.joint(
            state, tuple(action) if isinstance(action, list | np.ndarray) else action
        )
        rewards, outcome = tuple(map(float, rewards)), 0
        following = END if next_state is None else self.state(next_state)
        ended = following in self._ends
        if disturbance is not None:
            outcome = self.disturbance(number, disturbance, "disturbance")
        if self.dynamics.cache_info().currsize:  # the agent asked for them, so it counts outcomes
            outcome = self._only_outcome(
                joint, None if disturbance is None else outcome, following, rewards
            )
        return Step(
            number,
            actions,
            rewards,
            END if ended else following,
            outcome,
            ended,
            not ended and bool(truncated),
        )

    def _state_number(self, state: Hashable) -> int:
        try:
            return self.space.index(state)
        except KeyError as error:
            raise ValueError(f"unknown state: there is {error.args[0]}") from None

    def _joint_numbers(self, state: Hashable, action: Any) -> tuple[int, tuple[int, ...], int]:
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
        if fits.sum() != 1:
            fault = (
                "several disturbances fit this step; give the disturbance"
                if fits.any()
                else "the problem has no outcome like this step"
            )
            raise ValueError(f"{self.space.describe_joint(joint)}: {fault}")
        return int(fits.argmax())
