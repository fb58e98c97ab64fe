"""Optimistic value iteration, after the Nash-VI of Liu, Yu, Bai and Jin (2021).

It counts what follows each joint action. It plays by upper values, in which whatever is rarely tried
looks better than it has been, and reports the solution of the game that it has counted.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled
from games.play.errors import DIVERGED, NO_ROOM, fail
from games.play.streams import Stream
from games.storage import validation
from games.storage.flat import END, Booleans, Floats, Integers, Layout
from marl.agent import Seat, Step
from marl.learners.checks import check_state, check_step
from marl.learners.estimation import Estimate
from marl.learners.experience import Experience, new_experience
from marl.learners.memory import counts
from marl.learners.recipes import Builder, algorithm
from marl.learners.rules.minimax import Minimax
from marl.learners.schedules import Schedule, as_schedule, visit_decay
from marl.learners.table import Table, new_table
from solvers.criteria import criterion_of

DEFAULT_EXPLORATION = visit_decay(0.5, delay=10, end=0.1)

# The places in `OptimisticVi.memory`.
STEPS, LAST_BACKUP = range(2)


@compiled
class OptimisticVi(NamedTuple):
    upper: Table
    experience: Experience
    stream: Stream
    discount: float
    horizon: float
    exploration: Schedule
    optimism: float
    caution: float
    backups: int
    reward_range: Floats  # the lowest and the highest seen
    visits: Integers  # [state]
    memory: Integers
    from_log: Booleans  # [1]

    @property
    def layout(self) -> Layout:
        return self.upper.layout

    @property
    def player(self) -> int:
        return self.upper.tracked[0]

    def act(self, state: int) -> int:
        check_state(self.upper.layout, state)
        exploration = self.exploration.at(self.visits[state], self.memory[STEPS])
        position = self.stream.explore(self.upper.solved(state).strategy, exploration)
        return self.upper.layout.action(self.upper.tracked[0], state, position)

    def observe(self, step: Step) -> None:
        check_step(self.upper.layout, step)
        player, state, memory = self.upper.tracked[0], step.state, self.memory
        entry, reward = self.upper.entry(state, step.actions), step.rewards[player]
        if not self.experience.record(entry, reward, END if step.terminated else step.next_state):
            fail(NO_ROOM, player, state, len(self.experience.links) - 1)
        self.reward_range[0] = min(self.reward_range[0], reward)
        self.reward_range[1] = max(self.reward_range[1], reward)
        self.visits[state] += 1
        memory[STEPS] += 1
        for extra in range(self.backups + 1):
            memory[LAST_BACKUP] = (memory[LAST_BACKUP] + (extra > 0)) % len(self.visits)
            self._back_up(memory[LAST_BACKUP] if extra else state)

    def _back_up(self, state: int) -> None:
        upper, seen = self.upper, self.experience
        low, high = self.reward_range[0], self.reward_range[1]
        span = high - low if high > low else max(abs(high), 1.0)
        ceiling = max(high + span, 0.0) * self.horizon  # the best reward may be yet to come
        if not np.isfinite(ceiling):
            fail(DIVERGED, upper.tracked[0], state, ceiling)
        values = block(upper.values, 0, self.visits.shape)
        for entry in range(upper.entry_start[state], upper.entry_start[state + 1]):
            upper.cells[entry] = ceiling
            if seen.first_link[entry]:
                bonus = self.optimism * span * seen.spread[entry]
                earned = seen.rewards[entry] + self.discount * seen.future(entry, values)
                upper.cells[entry] = min(earned + bonus, ceiling)
        upper.stale[state] = True
        upper.solved(state)

    def keep_to_log(self) -> None:
        self.from_log[0] = True

    def learned(self) -> dict[str, object]:
        return {
            "upper": self.upper,
            "experience": self.experience.learned_within(len(self.visits)),
            "stream": self.stream,
            "reward_range": self.reward_range,
            "visits": counts(self.visits),
            "memory": counts(self.memory),
            "from_log": self.from_log,
        }

    def policy(self) -> Floats:
        """The cautious solution of the counted game, without optimism or exploration."""
        return self._estimate().strategies(self.caution)

    def values(self) -> Floats:
        return self._estimate().values()

    def _estimate(self) -> Estimate:
        from_log = bool(self.from_log[0])
        return Estimate(self.experience, *self.upper.shapes(), self.discount, from_log)


@algorithm
def optimistic_vi(
    *,
    exploration: float | Schedule = DEFAULT_EXPLORATION,
    optimism: float = 0.03,
    caution: float = 0.8,
    backups: int = 1,
) -> Builder:
    """Model-based and optimistic, for MDPs and zero-sum games. It needs far less play than minimax-Q.

    An entry tried `n` times gets a bonus of `optimism / sqrt(n)` times the range of the rewards seen.
    Each step backs up the state visited, and `backups` others in turn. The policy that it reports is
    optimal if each entry is `caution` standard errors worse than counted.
    """
    options = (
        as_schedule("exploration", exploration),
        validation.not_negative("optimism", optimism),
        validation.not_negative("caution", caution),
        validation.whole_number("backups", backups),
    )

    def build(seat: Seat) -> OptimisticVi:
        n_entries, criterion = seat.space.n_joints, criterion_of(seat.discount)
        return OptimisticVi(
            new_table(seat, Minimax.for_seat(seat), "joint", 0.0),
            new_experience(seat, n_entries),
            seat.stream,
            seat.discount,
            criterion.reach if criterion.contracts else float(max(seat.n_states, 100)),
            *options,
            reward_range=np.array([np.inf, -np.inf]),
            visits=np.zeros(seat.n_states, np.int64),
            memory=np.zeros(2, np.int64),
            from_log=np.zeros(1, bool),
        )

    return build
