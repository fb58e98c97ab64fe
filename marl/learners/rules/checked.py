"""A user's rule, kept from the learner's own table, and with its answer checked."""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled, if_offered
from games.play.errors import BAD_SCORE, BAD_STRATEGY, BAD_VALUE, fail
from games.precision import SUM_TOLERANCE
from games.storage.flat import Floats
from marl.agent import Seat
from marl.learners.rules.stage import LearningRule, Stage, StageRule


@compiled
class Checked(NamedTuple):
    rule: StageRule
    player: int
    scratch: Floats  # for a copy of the table, which the rule may then write to

    @classmethod
    def for_seat(cls, rule: StageRule, seat: Seat) -> Checked:
        if not hasattr(rule, "solve"):
            raise ValueError(f"a stage rule needs a solve(stage) method, which {rule!r} lacks")
        n_cells = seat.n_players * np.diff(seat.layout.joint_start).max()
        return cls(rule, seat.player, np.empty(n_cells))

    def solve(self, stage: Stage) -> None:
        for action in range(len(stage.strategy)):
            stage.strategy[action] = 0.0
        for player in range(len(stage.values)):
            stage.values[player] = np.nan
        self.rule.solve(self.with_copied_table(stage))
        total = 0.0
        for probability in stage.strategy:
            total += probability if probability >= 0 else np.inf
        if not abs(total - 1) <= SUM_TOLERANCE:
            fail(BAD_STRATEGY, self.player, stage.state, total)
        for value in stage.values:
            if not np.isfinite(value):
                fail(BAD_VALUE, self.player, stage.state, value)

    def score(self, stage: Stage, scores: Floats) -> None:
        for action in range(len(scores)):
            scores[action] = np.nan
        self.rule.score(self.with_copied_table(stage), scores)  # type: ignore[attr-defined]
        for score in scores:
            if not np.isfinite(score):
                fail(BAD_SCORE, self.player, stage.state, score)

    def observe(self, stage: Stage, own: int, others: int) -> None:
        _pass_on(self.rule, self, stage, own, others)

    def learned(self) -> dict[str, object]:
        return {"users": self.rule}

    def with_copied_table(self, stage: Stage) -> Stage:
        cells = block(stage.table, 0, (stage.table.size,))
        for cell in range(len(cells)):
            self.scratch[cell] = cells[cell]
        copy = block(self.scratch, 0, stage.table.shape)
        return Stage(stage.state, copy, stage.strategy, stage.values)


@if_offered("observe")
def _pass_on(rule: LearningRule, checked: Checked, stage: Stage, own: int, others: int) -> None:
    rule.observe(checked.with_copied_table(stage), own, others)
