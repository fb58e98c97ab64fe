"""Telling for how many steps the agents' policies have stayed as they are."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from games.compilation import block, compiled
from games.model.policy import Policy
from games.storage.flat import Floats, Integers
from marl.agent import Agent, Step
from marl.learners.memory import counts
from marl.learners.rules.stage import Stage


@runtime_checkable
class Inspectable(Agent, Protocol):
    def solved_stage(self, state: int) -> Stage: ...


@compiled
class Watched(NamedTuple):
    """An agent whose strategy is looked at after each step, in the state where it has just learned."""

    agent: Inspectable
    choice_start: Integers
    reference: Floats  # each state's strategy, as of its last change
    tolerance: float
    quiet_steps: Integers  # [1]

    def act(self, state: int) -> int:
        return self.agent.act(state)

    def observe(self, step: Step) -> None:
        self.agent.observe(step)
        strategy = self.agent.solved_stage(step.state).strategy
        reference = block(self.reference, self.choice_start[step.state], strategy.shape)
        moved = False
        for action in range(len(strategy)):
            moved |= abs(strategy[action] - reference[action]) > self.tolerance
        for action in range(len(strategy) if moved else 0):
            reference[action] = strategy[action]
        self.quiet_steps[0] = 0 if moved else self.quiet_steps[0] + 1


class Watch:
    """Whole policies are compared whenever a quiet stretch has grown long enough, which covers the
    states that changed unvisited, and the agents that cannot be looked at step by step."""

    def __init__(self, policies: Sequence[Policy | None], length: int, tolerance: float) -> None:
        self.length, self.tolerance = length, tolerance
        self.references = {p: one.probabilities.copy() for p, one in enumerate(policies) if one}
        if not self.references:
            raise ValueError("until_stable needs an agent with a policy() method")
        # By seat, and last for whole policies.
        self.quiet_steps = np.full(len(policies) + 1, length)
        self.quiet_steps[-1] = 0

    def around(self, agent: Agent, player: int, choice_start: Integers) -> Agent:
        if not isinstance(agent, Inspectable):
            return agent
        quiet_steps = self.quiet_steps[player : player + 1]
        return Watched(agent, choice_start, self.references[player], self.tolerance, quiet_steps)

    def steps_to_go(self) -> int:
        return max(self.length - int(self.quiet_steps.min()), 0)

    def count(self, steps: int) -> None:
        self.quiet_steps[-1] += steps

    def compare(self, policies: Sequence[Policy | None]) -> None:
        for player, reference in self.references.items():
            policy = policies[player]
            if policy and np.abs(policy.probabilities - reference).max() > self.tolerance:
                reference[:], self.quiet_steps[-1] = policy.probabilities, 0

    def learned(self) -> dict[str, object]:
        return {"references": self.references, "quiet_steps": counts(self.quiet_steps)}
