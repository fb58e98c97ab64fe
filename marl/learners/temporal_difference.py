"""The one learner behind every Q and SARSA variant, with or without traces.

The stage rule decides what a state is worth. An entry moves toward the reward plus a continuation:
that value (Watkins 1989; Littman 1994; Hu and Wellman 2003), the entry played next (Rummery and
Niranjan 1994), or its mean under the exploring policy (van Seijen et al. 2009). Traces go on through
exploring moves (Peng and Williams 1996), unless they are to be cut there (Watkins 1989).
"""

from typing import Any, Literal, NamedTuple

import numpy as np

from games.compilation import compiled
from games.play.streams import Stream
from games.storage.flat import END, Floats, Integers, Layout
from marl.agent import Seat, Step
from marl.learners.checks import check_state, check_step
from marl.learners.experience import Experience, new_experience
from marl.learners.loops import Entries, leave_loops
from marl.learners.memory import Within, counts, finite
from marl.learners.rules.stage import Stage
from marl.learners.schedules import Schedule
from marl.learners.step_sizes import Levels
from marl.learners.table import Table, solved_copy
from marl.learners.traces import Traces, new_traces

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
    levels: Levels
    explorer: Any
    paths: Experience  # empty if there is a discount
    state_visits: Integers
    memory: Integers
    held_rewards: Floats  # [player]

    @property
    def layout(self) -> Layout:
        return self.table.layout

    @property
    def player(self) -> int:
        return self.table.tracked[0]

    def act(self, state: int) -> int:
        weights, exploration = self.behaviour(state)
        position = self.stream.explore(weights, exploration)
        return self.table.layout.action(self.table.tracked[0], state, position)

    def behaviour(self, state: int) -> tuple[Floats, float]:
        """How it plays now: a probability for each action, and that of a uniform move instead."""
        check_state(self.table.layout, state)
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
        patient = self.levels.are_kept()
        if next_state != END and (next_entry == NO_ENTRY or patient):
            table.solved(next_state)
        off_policy = self.continuation == VALUE
        if patient or (tracing and off_policy):
            table.solved(state)
            if self.cuts_traces and table.cells[entry] != table.values[state, 0]:
                self.traces.clear()
        step_size, level_step = self.step_size.at(table.visits[entry], memory[STEPS]), 0.0
        if patient:
            level_step = self.levels.step_size(table, self.step_size, state, entry, memory[STEPS])
            self.levels.learn_horizon(table, entry, next_state, memory[STEPS])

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
            if level_step > 0:
                self.levels.move(table, state, entry, which, level_step * (target - played))

        if tracing:
            self.traces.visit(state, entry, step_size)
        if self.discount == 1:
            self.paths.record(entry, self.held_rewards[0], next_state)
        table.visits[entry] += 1
        table.stale[state] |= table.from_log[0]
        memory[STEPS] += 1
        memory[HELD_ENTRY] = NO_ENTRY

    def _expected_entry(self, state: int) -> float:
        stage = self.table.stage(state)
        weights, exploration = self.explorer.behaviour(
            self.table.rule, stage, self.state_visits[state], self.memory[STEPS]
        )
        total, unshown, floor = 0.0, 0.0, exploration / len(weights)
        for action in range(len(weights)):
            share = floor + (1 - exploration) * weights[action]
            if (
                self.table.from_log[0]
                and not self.table.visits[self.table.entry_start[state] + action]
            ):
                unshown += share
            else:
                total += share * stage.table[0, action, 0]
        return total + unshown * stage.values[0]

    def solved_stage(self, state: int) -> Stage:
        check_state(self.table.layout, state)
        return self.table.solved(state)

    def keep_to_log(self) -> None:
        """From now on, recommend and bootstrap from only the actions that have been seen."""
        if not self.table.from_log[0]:
            self.table.from_log[0] = self.table.stale[:] = True

    def learned(self) -> dict[str, Any]:
        n_states, n_entries = len(self.state_visits), len(self.table.visits)
        paths = {"paths": self.paths.learned_within(n_states)} if self.discount == 1 else {}
        return paths | {
            "levels": self.levels,
            "table": self.table,
            "traces": self.traces.learned_within(n_states, n_entries),
            "stream": self.stream,
            "entry_visits": counts(self.table.visits),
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
        return self._solution()[0]

    def values(self) -> Floats:
        """The stage value of each state."""
        return self._solution()[1]

    def _solution(self) -> tuple[Floats, Floats]:
        table, starts = solved_copy(self.table), self.layout.choice_start[self.player]
        found = table.strategies[starts[0] : starts[-1]], table.values[:, 0]
        if self.discount < 1:
            return found
        seen = self.paths.rewards, self.paths.transitions(len(self.state_visits))
        return leave_loops(Entries(*table.shapes(), table.own_cells(), *seen), *found)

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
    levels: Levels,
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
        levels=levels,
        explorer=explorer,
        paths=new_experience(seat, n_entries if seat.discount == 1 else 0),
        state_visits=np.zeros(seat.n_states, np.int64),
        memory=np.array([0, END, 0, NO_ENTRY], np.int64),
        held_rewards=np.zeros(len(table.tracked)),
    )
