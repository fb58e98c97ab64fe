"""The one learner behind every Q and SARSA variant, with or without traces.

The stage rule decides what a state is worth. An entry moves toward the reward plus a continuation:
that value (Watkins 1989; Littman 1994; Hu and Wellman 2003), the entry played next (Rummery and
Niranjan 1994), or its mean under the exploring policy (van Seijen et al. 2009). Traces go on through
exploring moves (Peng and Williams 1996), unless they are to be cut there (Watkins 1989).
"""

from typing import Literal, NamedTuple

from games.compilation import compiled
from games.play.streams import Stream
from games.storage.flat import END, Floats, Integers, Layout
from marl.agent import Step
from marl.learners.checks import check_state, check_step
from marl.learners.experience import Experience
from marl.learners.exploration import Explorer
from marl.learners.last_step import NO_ENTRY, LastStep
from marl.learners.levels import Levels
from marl.learners.loops import Entries, leave_loops
from marl.learners.memory import counts
from marl.learners.rules.stage import Stage
from marl.learners.schedules import Schedule
from marl.learners.table import Table, solved_copy
from marl.learners.traces import Traces

type Continuation = Literal["value", "played", "expected"]
VALUE, PLAYED, EXPECTED = range(3)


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
    explorer: Explorer
    paths: Experience  # empty if there is a discount
    state_visits: Integers
    last: LastStep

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
        return self.explorer.behaviour(self.table.rule, stage, visits, self.last.steps_learned())

    def observe(self, step: Step) -> None:
        check_step(self.table.layout, step)
        entry = self.table.entry(step.state, step.actions)
        follows_on = self.last.leads_to(step.state)  # a log may jump
        if self.last.is_held():
            self._learn_last(entry if follows_on else NO_ENTRY)
        if not follows_on:
            self.traces.clear()

        self.state_visits[step.state] += 1
        self.last.hold(step, entry, self.table.tracked)
        goes_on = not (step.terminated or step.truncated)
        waits_for_next_entry = self.continuation == PLAYED and goes_on
        if not waits_for_next_entry:
            self._learn_last(NO_ENTRY)
        if step.truncated:
            self.last.cut()
        self.table.tell_rule(step.state, entry)

    def _learn_last(self, next_entry: int) -> None:
        """Update the last step's entry, from `next_entry` or else from the next state's stage."""
        table, steps = self.table, self.last.steps_learned()
        state, entry, next_state = self.last.release()
        tracing, patient = self.traces.fade > 0, self.levels.are_kept()
        off_policy = self.continuation == VALUE
        if next_state != END and (next_entry == NO_ENTRY or patient):
            table.solved(next_state)
        if patient or (tracing and off_policy):
            table.solved(state)
            if self.cuts_traces and table.cells[entry] != table.values[state, 0]:
                self.traces.clear()
        step_size, level_step = self.step_size.at(table.visits[entry], steps), 0.0
        if patient:
            level_step = self.levels.step_size(table, self.step_size, state, entry, steps)
            self.levels.learn_horizon(table, entry, next_state, steps)

        for which in range(len(table.tracked)):
            future = self._future(next_state, next_entry, which, steps)
            target = self.last.rewards[which] + self.discount * future
            played = table.cells[table.cell(state, entry, which)]
            if tracing:
                expected = table.values[state, which] if off_policy else played
                self.traces.credit(table, which, target - expected)
            table.add(state, entry, which, step_size * (target - played))
            if level_step > 0:
                self.levels.move(table, state, entry, which, level_step * (target - played))

        if tracing:
            self.traces.visit(state, entry, step_size)
        if self.paths.are_kept():
            self.paths.record(entry, self.last.rewards[0], next_state)
        table.count_visit(state, entry)

    def _future(self, next_state: int, next_entry: int, which: int, steps: int) -> float:
        """The one term in which Q-learning, SARSA and Expected SARSA differ."""
        if next_entry != NO_ENTRY:
            return self.table.cells[self.table.cell(next_state, next_entry, which)]
        if next_state == END:
            return 0.0
        if self.continuation == EXPECTED:
            return self._expected_entry(next_state, steps)
        return self.table.values[next_state, which]

    def _expected_entry(self, state: int, steps: int) -> float:
        stage, visits = self.table.stage(state), self.state_visits[state]
        weights, exploration = self.explorer.behaviour(self.table.rule, stage, visits, steps)
        total, unshown, floor = 0.0, 0.0, exploration / len(weights)
        for action in range(len(weights)):
            share = floor + (1 - exploration) * weights[action]
            entry = self.table.entry_start[state] + action
            if self.table.from_log[0] and not self.table.visits[entry]:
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

    def learned(self) -> dict[str, object]:
        n_states, n_entries = len(self.state_visits), len(self.table.visits)
        return {
            "table": self.table,
            "traces": self.traces.learned_within(n_states, n_entries),
            "levels": self.levels,
            "paths": self.paths.learned_within(n_states) if self.paths.are_kept() else {},
            "stream": self.stream,
            "entry_visits": counts(self.table.visits),
            "state_visits": counts(self.state_visits),
            **self.last.learned_within(n_states, n_entries),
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
        if not self.paths.are_kept():
            return found
        seen = self.paths.rewards, self.paths.transitions(len(self.state_visits))
        return leave_loops(Entries(*table.shapes(), table.own_cells(), *seen), *found)

    def action_values(self, state: int) -> Floats:
        """A copy of the state's table, laid out as `Stage.table`."""
        check_state(self.table.layout, state)
        return self.table.stage(state).table.copy()
