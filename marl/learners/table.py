"""A learner's action values, and their stage solutions, which are renewed only when read."""

from collections.abc import Callable
from copy import deepcopy
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from games.compilation import block, compiled, fastest, if_offered, kernel
from games.play.errors import DIVERGED, ILLEGAL_ACTION, fail
from games.storage import validation
from games.storage.flat import Booleans, Floats, Integers, Layout, offsets, owners
from marl.agent import Seat
from marl.learners.memory import finite
from marl.learners.rules.stage import LearningRule, Stage, StageRule
from marl.learners.shown import drop_unshown, fill_unshown

type InitialValues = ArrayLike | Callable[[Seat], ArrayLike]
type TableKind = Literal["own", "joint", "everyone"]


@compiled
class Table(NamedTuple):
    """An *entry* is an own action with the others' joint action, unless the learner ignores them.

    Each entry has a cell for each tracked player. A state's cells lie together as `Stage.table`.
    """

    rule: StageRule
    layout: Layout
    tracked: tuple[int, ...]  # whose rewards are learned, the learner's first
    axes: tuple[int, ...]  # whose actions tell entries apart, the learner's first
    entry_start: Integers  # [state + 1]
    cells: Floats
    strategies: Floats  # aligned with layout.choice_action
    values: Floats  # [state, tracked player]
    stale: Booleans  # [state]
    visits: Integers  # [entry]
    from_log: Booleans  # [1]: whether only the entries that were visited count
    scratch: Floats  # for one state's cells

    def entry(self, state: int, actions: tuple[int, ...]) -> int:
        rank = self.layout.rank(state, actions, self.axes)
        if rank < 0:
            fail(ILLEGAL_ACTION, ~rank, state, actions[~rank])
        return self.entry_start[state] + rank

    def cell(self, state: int, entry: int, which: int) -> int:
        """Where in `cells` the entry of the tracked player number `which` lies."""
        first, last = self.entry_start[state], self.entry_start[state + 1]
        return entry + (len(self.tracked) - 1) * first + which * (last - first)

    def add(self, state: int, entry: int, which: int, amount: float) -> None:
        cell = self.cell(state, entry, which)
        moved = self.cells[cell] + amount
        if not np.isfinite(moved):
            fail(DIVERGED, self.tracked[0], state, moved)
        self.stale[state] |= moved != self.cells[cell]  # far from any reward, nothing moves
        self.cells[cell] = moved

    def count_visit(self, state: int, entry: int) -> None:
        self.visits[entry] += 1
        self.stale[state] |= self.from_log[0]

    def stage(self, state: int) -> Stage:
        player, depth = self.tracked[0], len(self.tracked)
        n_own, n_others = self.layout.size(player, state), 1
        for axis in range(1, len(self.axes)):
            n_others *= self.layout.size(self.axes[axis], state)
        return Stage(
            state,
            block(self.cells, depth * self.entry_start[state], (depth, n_own, n_others)),
            block(self.strategies, self.layout.choice_start[player, state], (n_own,)),
            block(self.values, depth * state, (depth,)),
        )

    def solved(self, state: int) -> Stage:
        """The state's stage, with its strategy and values up to date."""
        stage = self.stage(state)
        if self.stale[state]:
            self.rule.solve(self.as_shown(stage))
            if self.from_log[0]:
                visits = block(self.visits, self.entry_start[state], stage.table.shape[1:])
                drop_unshown(visits, stage.strategy)
            self.stale[state] = False
        return stage

    def as_shown(self, stage: Stage) -> Stage:
        """The stage as the rule is to see it."""
        if not self.from_log[0]:
            return stage
        copy = block(self.scratch, 0, stage.table.shape)
        visits = block(self.visits, self.entry_start[stage.state], stage.table.shape[1:])
        fill_unshown(self.layout, self.axes, stage, visits, copy)
        return Stage(stage.state, copy, stage.strategy, stage.values)

    def own_cells(self) -> Floats:
        """`[entry]`: the cells of the learner's own rewards."""
        states = owners(self.entry_start)
        skipped = (len(self.tracked) - 1) * self.entry_start[states]
        return self.cells[np.arange(len(states)) + skipped]

    def shapes(self) -> tuple[Integers, Integers]:
        """By state, the number of own actions, and of entries for each of those."""
        n_own = np.diff(self.layout.choice_start[self.tracked[0]])
        return n_own, np.diff(self.entry_start) // n_own

    def learned(self) -> dict[str, object]:
        solutions = {
            "strategies": finite(self.strategies),
            "values": finite(self.values),
            "stale": self.stale,
            "from_log": self.from_log,
        }
        return {"cells": finite(self.cells), "rule": self.rule} | solutions

    def tell_rule(self, state: int, entry: int) -> None:
        """Let a rule that learns know which entry was played."""
        _tell(self.rule, self, state, entry)


@if_offered("observe")
def _tell(rule: LearningRule, table: Table, state: int, entry: int) -> None:
    stage = table.stage(state)
    own, others = divmod(entry - table.entry_start[state], stage.table.shape[2])
    rule.observe(table.as_shown(stage), own, others)
    table.stale[state] = True


def solved_copy(table: Table) -> Table:
    """The table with every state solved. A rule may remember its solves, so this is on a copy."""
    shared = {id(part): part for part in (table.layout, table.cells, table.visits)}
    copy = deepcopy(table, memo=shared)
    fastest(_solve_all, copy)(copy)
    return copy


@kernel
def _solve_all(table: Table) -> None:
    for state in range(len(table.stale)):
        table.solved(state)


def new_table(seat: Seat, rule: StageRule, kind: TableKind, initial_values: InitialValues) -> Table:
    layout = seat.layout
    others = tuple(player for player in range(seat.n_players) if player != seat.player)
    tracked = (seat.player, *others) if kind == "everyone" else (seat.player,)
    own_sizes = np.diff(layout.choice_start[seat.player])
    sizes = own_sizes if kind == "own" else np.diff(layout.joint_start)
    return Table(
        rule=rule,
        layout=layout,
        tracked=tracked,
        axes=(seat.player,) if kind == "own" else (seat.player, *others),
        entry_start=offsets(sizes),
        cells=_starting_cells(seat, initial_values, len(tracked), own_sizes, sizes // own_sizes),
        strategies=np.zeros(len(layout.choice_action)),
        values=np.zeros((seat.n_states, len(tracked))),
        stale=np.ones(seat.n_states, dtype=bool),
        visits=np.zeros(sizes.sum(), np.int64),
        from_log=np.zeros(1, bool),
        scratch=np.empty(len(tracked) * sizes.max()),
    )


def _starting_cells(
    seat: Seat, given: InitialValues, depth: int, n_own: Integers, n_others: Integers
) -> Floats:
    start = validation.numbers("initial_values", given(seat) if callable(given) else given)
    shape = (seat.n_states, seat.n_actions)
    if start.shape != shape[: start.ndim]:
        raise ValueError(
            f"initial_values must be a number, or have shape [state] or [state, action] = {shape}, "
            f"not {start.shape}"
        )
    states, actions = seat.space.choices(seat.player)
    by_choice = np.broadcast_to(start[(states, actions)[: start.ndim]], states.shape)
    if not np.isfinite(by_choice).all():
        state = seat.space.states[states[np.argmin(np.isfinite(by_choice))]]
        raise ValueError(f"initial_values must be finite, but is not in state {state!r}")
    # Within a state, each tracked player gets a copy of the choices, one after the other.
    copies = np.argsort(np.tile(states, depth), kind="stable") % len(states)
    return np.repeat(by_choice[copies], n_others[states[copies]])
