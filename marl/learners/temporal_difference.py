"""The one learner behind every Q and SARSA variant, with or without traces.

The stage rule decides what a state is worth. Off-policy, an entry moves toward the reward plus that
value (Watkins 1989; Littman 1994; Hu and Wellman 2003); on-policy, toward the reward plus the entry
played next (Rummery and Niranjan 1994). Traces are never cut, as in Peng and Williams (1996).
"""

from typing import NamedTuple

import numpy as np

from games.storage import END, Floats, Integers
from marl.agent import Seat, Step
from marl.checks import check_state, check_step
from marl.learners.table import Table, solved_copy
from marl.learners.traces import Traces, new_traces
from marl.schedules import Schedule
from marl.streams import Stream
from solvers.compilation import compiled

NO_ENTRY = -1

# The places in `TemporalDifference.memory`.
STEPS, EXPECTED_STATE, HELD_STATE, HELD_ENTRY = range(4)


@compiled
class TemporalDifference(NamedTuple):
    table: Table
    traces: Traces
    stream: Stream
    discount: float
    on_policy: bool
    step_size: Schedule
    exploration: Schedule
    entry_visits: Integers
    state_visits: Integers
    memory: Integers
    held_rewards: Floats  # [player]

    def act(self, state: int) -> int:
        check_state(self.table.layout, state)
        exploration = self.exploration.at(self.state_visits[state], self.memory[STEPS])
        position = self.stream.explore(self.table.solved(state).strategy, exploration)
        return self.table.layout.action(self.table.tracked[0], state, position)

    def observe(self, step: Step) -> None:
        check_step(self.table.layout, step)
        memory, entry = self.memory, self.table.entry(step.state, step.actions)
        follows_on = step.state == memory[EXPECTED_STATE]  # a log may jump
        if memory[HELD_ENTRY] != NO_ENTRY:
            self._learn_held(entry if follows_on else NO_ENTRY)
        if not follows_on:
            self.traces.clear()

        self.state_visits[step.state] += 1
        memory[HELD_STATE], memory[HELD_ENTRY] = step.state, entry
        memory[EXPECTED_STATE] = END if step.terminated else step.next_state
        for which in range(len(self.table.tracked)):
            self.held_rewards[which] = step.rewards[self.table.tracked[which]]
        if step.terminated or step.truncated or not self.on_policy:
            self._learn_held(NO_ENTRY)
        if step.truncated:
            memory[EXPECTED_STATE] = END

    def _learn_held(self, next_entry: int) -> None:
        """Update the held step, from `next_entry` or else from the next state's stage value."""
        table, memory, tracing = self.table, self.memory, self.traces.fade > 0
        state, entry, next_state = memory[HELD_STATE], memory[HELD_ENTRY], memory[EXPECTED_STATE]
        if next_state != END and next_entry == NO_ENTRY:
            table.solved(next_state)
        if tracing and not self.on_policy:
            table.solved(state)
        step_size = self.step_size.at(self.entry_visits[entry], memory[STEPS])

        for which in range(len(table.tracked)):
            if next_entry != NO_ENTRY:
                future = table.cells[table.cell(next_state, next_entry, which)]
            else:
                future = 0.0 if next_state == END else table.values[next_state, which]
            target = self.held_rewards[which] + self.discount * future
            played = table.cells[table.cell(state, entry, which)]
            if tracing:
                expected = played if self.on_policy else table.values[state, which]
                self.traces.credit(table, which, target - expected)
            table.add(state, entry, which, step_size * (target - played))

        if tracing:
            self.traces.visit(state, entry, step_size)
        self.entry_visits[entry] += 1
        memory[STEPS] += 1
        memory[HELD_ENTRY] = NO_ENTRY

    def policy(self) -> Floats:
        """The stage rule's strategies, without exploration."""
        starts = self.table.layout.choice_start[self.table.tracked[0]]
        return solved_copy(self.table).strategies[starts[0] : starts[-1]]

    def values(self) -> Floats:
        """The stage value of each state."""
        return solved_copy(self.table).values[:, 0]

    def action_values(self, state: int) -> Floats:
        """A copy of the state's table, laid out as `Stage.table`."""
        check_state(self.table.layout, state)
        return self.table.stage(state).table.copy()


def new_learner(
    seat: Seat,
    table: Table,
    *,
    on_policy: bool,
    step_size: Schedule,
    exploration: Schedule,
    trace_decay: float,
) -> TemporalDifference:
    n_entries = table.entry_start[-1]
    return TemporalDifference(
        table=table,
        traces=new_traces(seat.discount * trace_decay, n_entries),
        stream=seat.stream,
        discount=seat.discount,
        on_policy=on_policy,
        step_size=step_size,
        exploration=exploration,
        entry_visits=np.zeros(n_entries, np.int64),
        state_visits=np.zeros(seat.n_states, np.int64),
        memory=np.array([0, END, END, NO_ENTRY], np.int64),
        held_rewards=np.zeros(len(table.tracked)),
    )
