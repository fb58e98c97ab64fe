"""The one learner behind every Q and SARSA variant, with or without traces.

The stage rule decides what a state is worth. An entry moves toward the reward plus a continuation:
that value (Watkins 1989; Littman 1994; Hu and Wellman 2003), the entry played next (Rummery and
Niranjan 1994), or its mean under the exploring policy (van Seijen et al. 2009). Traces go on through
exploring moves (Peng and Williams 1996), unless they are to be cut there (Watkins 1989).
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from games.storage import END, Floats, Integers
from marl.agent import Seat, Step
from marl.checks import check_state, check_step
from marl.learned import Within, counts, finite
from marl.learners.table import Table, solved_copy
from marl.learners.traces import Traces, new_traces
from marl.rules.stage import Stage
from marl.schedules import Schedule
from marl.streams import Stream
from solvers.compilation import compiled

type Continuation = Literal["value", "played", "expected"]
VALUE, PLAYED, EXPECTED = range(3)

NO_ENTRY = -1

# The places in `TemporalDifference.memory`.
STEPS, EXPECTED_STATE, HELD_STATE, HELD_ENTRY = range(4)


@compiled
class TemporalDifference(NamedTuple):
    table: Table
    traces: Traces
    stream: Stream
    discount: float
    continuation: int
    cuts_traces: bool
    step_size: Schedule
    explorer: Any
    entry_visits: Integers
    state_visits: Integers
    memory: Integers
    held_rewards: Floats  # [player]

    def act(self, state: int) -> int:
        check_state(self.table.layout, state)
        weights, exploration = self.behaviour(state)
        position = self.stream.explore(weights, exploration)
        return self.table.layout.action(self.table.tracked[0], state, position)

    def behaviour(self, state: int) -> tuple[Floats, float]:
        """How it plays now: a probability for each action, and that of a uniform move instead."""
        stage, visits = self.table.solved(state), self.state_visits[state]
        return self.explorer.behaviour(self.table.rule, stage, visits, self.memory[STEPS])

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
        if step.terminated or step.truncated or self.continuation != PLAYED:
            self._learn_held(NO_ENTRY)
        if step.truncated:
            memory[EXPECTED_STATE] = END
        self.table.tell_rule(step.state, entry)

    def _learn_held(self, next_entry: int) -> None:
        """Update the held step, from `next_entry` or else from the next state's stage value."""
        table, memory, tracing = self.table, self.memory, self.traces.fade > 0
        state, entry, next_state = memory[HELD_STATE], memory[HELD_ENTRY], memory[EXPECTED_STATE]
        if next_state != END and next_entry == NO_ENTRY:
            table.solved(next_state)
        off_policy = self.continuation == VALUE
        if tracing and off_policy:
            table.solved(state)
            if self.cuts_traces and table.cells[entry] != table.values[state, 0]:
                self.traces.clear()
        step_size = self.step_size.at(self.entry_visits[entry], memory[STEPS])

        for which in range(len(table.tracked)):
            if next_entry != NO_ENTRY:
                future = table.cells[table.cell(next_state, next_entry, which)]
            elif next_state == END:
                future = 0.0
            elif self.continuation == EXPECTED:
                future = self._expected_entry(next_state)
            else:
                future = table.values[next_state, which]
            target = self.held_rewards[which] + self.discount * future
            played = table.cells[table.cell(state, entry, which)]
            if tracing:
                expected = table.values[state, which] if off_policy else played
                self.traces.credit(table, which, target - expected)
            table.add(state, entry, which, step_size * (target - played))

        if tracing:
            self.traces.visit(state, entry, step_size)
        self.entry_visits[entry] += 1
        memory[STEPS] += 1
        memory[HELD_ENTRY] = NO_ENTRY

    def _expected_entry(self, state: int) -> float:
        stage = self.table.stage(state)
        weights, exploration = self.explorer.behaviour(
            self.table.rule, stage, self.state_visits[state], self.memory[STEPS]
        )
        total, floor = 0.0, exploration / len(weights)
        for action in range(len(weights)):
            total += (floor + (1 - exploration) * weights[action]) * stage.table[0, action, 0]
        return total

    def solved_stage(self, state: int) -> Stage:
        return self.table.solved(state)

    def learned(self) -> dict[str, Any]:
        n_states, n_entries = len(self.state_visits), len(self.entry_visits)
        return {
            "table": self.table,
            "traces": self.traces.learned_within(n_states, n_entries),
            "stream": self.stream,
            "entry_visits": counts(self.entry_visits),
            "state_visits": counts(self.state_visits),
            "memory": Within(
                self.memory,
                [0, END, 0, NO_ENTRY],
                [2**62, n_states - 1, n_states - 1, n_entries - 1],
            ),
            "held_rewards": finite(self.held_rewards),
        }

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
    continuation: int,
    cuts_traces: bool,
    step_size: Schedule,
    explorer: Any,
    trace_decay: float,
) -> TemporalDifference:
    n_entries = table.entry_start[-1]
    return TemporalDifference(
        table=table,
        traces=new_traces(seat.discount * trace_decay, n_entries),
        stream=seat.stream,
        discount=seat.discount,
        continuation=continuation,
        cuts_traces=cuts_traces,
        step_size=step_size,
        explorer=explorer,
        entry_visits=np.zeros(n_entries, np.int64),
        state_visits=np.zeros(seat.n_states, np.int64),
        memory=np.array([0, END, 0, NO_ENTRY], np.int64),
        held_rewards=np.zeros(len(table.tracked)),
    )
