"""A learner's latest step, which SARSA cannot learn from until it has seen what is played next."""

from typing import NamedTuple

import numpy as np

from games.compilation import compiled
from games.storage.flat import END, Floats, Integers
from marl.agent import Step
from marl.learners.memory import Within, finite

NO_ENTRY = -1

# The places in `LastStep.numbers`.
_STEPS_LEARNED, _NEXT_STATE, _STATE, _ENTRY = range(4)


@compiled
class LastStep(NamedTuple):
    numbers: Integers
    rewards: Floats  # [tracked player]

    def hold(self, step: Step, entry: int, tracked: tuple[int, ...]) -> None:
        self.numbers[_STATE], self.numbers[_ENTRY] = step.state, entry
        self.numbers[_NEXT_STATE] = END if step.terminated else step.next_state
        for which in range(len(tracked)):
            self.rewards[which] = step.rewards[tracked[which]]

    def is_held(self) -> bool:
        return self.numbers[_ENTRY] != NO_ENTRY

    def release(self) -> tuple[int, int, int]:
        """Its state, entry and next state, to be learned now."""
        entry, self.numbers[_ENTRY] = self.numbers[_ENTRY], NO_ENTRY
        self.numbers[_STEPS_LEARNED] += 1
        return self.numbers[_STATE], entry, self.numbers[_NEXT_STATE]

    def steps_learned(self) -> int:
        return self.numbers[_STEPS_LEARNED]

    def leads_to(self, state: int) -> bool:
        return self.numbers[_NEXT_STATE] == state

    def cut(self) -> None:
        """Whatever comes next does not follow from it."""
        self.numbers[_NEXT_STATE] = END

    def learned_within(self, n_states: int, n_entries: int) -> dict[str, object]:
        low, high = [0, END, 0, NO_ENTRY], [2**62, n_states - 1, n_states - 1, n_entries - 1]
        return {"memory": Within(self.numbers, low, high), "held_rewards": finite(self.rewards)}


def no_step_yet(n_tracked: int) -> LastStep:
    return LastStep(np.array([0, END, 0, NO_ENTRY], np.int64), np.zeros(n_tracked))
