"""A learner that plays its part in the joint action which a shared signal picks."""

from typing import NamedTuple, cast

import numpy as np

from games.compilation import compiled
from games.play.streams import Stream
from games.storage.flat import Floats, Layout, owners
from marl.agent import Step
from marl.learners.rules.correlated import Correlated
from marl.learners.rules.stage import Stage
from marl.learners.table import solved_copy
from marl.learners.temporal_difference import TemporalDifference


@compiled
class Signalled(NamedTuple):
    learner: TemporalDifference  # with the rule `Correlated`
    signal: Stream

    @property
    def layout(self) -> Layout:
        return self.learner.layout

    @property
    def player(self) -> int:
        return self.learner.player

    def act(self, state: int) -> int:
        rule: Correlated = self.learner.table.rule  # type: ignore[assignment]
        stream = self.learner.stream
        strategy, exploration = self.learner.behaviour(state)
        # It draws even if it explores, to keep in time with the others.
        position = self.signal.part(rule.layout, rule.recommendations, rule.player, state)
        if stream.random() < exploration:
            position = stream.below(len(strategy))
        return rule.layout.action(rule.player, state, position)

    def observe(self, step: Step) -> None:
        self.learner.observe(step)

    def solved_stage(self, state: int) -> Stage:
        return self.learner.solved_stage(state)

    def keep_to_log(self) -> None:
        self.learner.keep_to_log()

    def learned(self) -> dict[str, object]:
        return {"learner": self.learner, "signal": self.signal}

    def policy(self) -> Floats:
        """How it plays as seen by someone without the signal."""
        return self.learner.policy()

    def recommendations(self) -> Floats:
        """For each joint action, the chance that the signal picks it in its state."""
        table, layout = solved_copy(self.learner.table), self.layout
        chances = cast(Correlated, table.rule).recommendations
        starts = layout.choice_start[self.player]
        if self.learner.paths.are_kept():  # where its policy leaves a loop, so does its part
            policy, states = self.policy(), owners(starts)
            changed = np.unique(states[policy != table.strategies[starts[0] : starts[-1]]])
            for state in changed.tolist():
                first, position = layout.joint_start[state], int(policy[states == state].argmax())
                chances[first : layout.joint_start[state + 1]] = 0
                chances[first + position * layout.stride(self.player, state)] = 1
        return chances

    def values(self) -> Floats:
        return self.learner.values()

    def action_values(self, state: int) -> Floats:
        return self.learner.action_values(state)
