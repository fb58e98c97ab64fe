"""Sampled fictitious play learning (Sisikoglu, Epelman and Smith 2011).

Rewards and next states are known, and the law of the disturbance is counted. Each state is a player
that plays from its history of best replies.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from games.compilation import block, compiled, fastest, kernel
from games.model.game import Dynamics, Game
from games.play.errors import BAD_DISTURBANCE, DIVERGED, ILLEGAL_ACTION, fail
from games.play.streams import Stream
from games.storage import validation
from games.storage.flat import (
    END,
    ILLEGAL,
    Booleans,
    Floats,
    Integers,
    Layout,
    offsets,
    owners,
    ranks,
)
from games.storage.transitions import transition_matrix
from marl.agent import Seat, Step
from marl.learners.checks import check_state, check_step
from marl.learners.loops import Entries, leave_loops
from marl.learners.memory import Within, counts, finite
from marl.learners.recipes import Builder, algorithm
from marl.learners.schedules import Schedule, as_schedule, visit_decay
from solvers.criteria import criterion_of

# About 4 / sqrt(visits): it vanishes, yet every action of a visited state keeps being tried.
DEFAULT_EXPLORATION = visit_decay(0.5, delay=16)

# The places in `Sfpl.memory`.
STEPS, NEXT_BACKUP = range(2)


@compiled
class CountedModel(NamedTuple):
    """The known dynamics, with a count of each disturbance. A row is a state with a legal action."""

    outcome_start: Integers  # [row + 1]
    next_state: Integers  # [outcome]
    rewards: Floats  # [outcome]
    tally: Integers  # [row], into counts; rows with one law have the same
    counts: Floats  # for each law: its total, then one for each disturbance
    values: Floats  # [state - END]: a first entry of zero spares the inner loop a test for END
    discount: float
    from_log: Booleans  # [1]: whether a row counts only once its law has been seen

    def record(self, row: int, disturbance: int) -> None:
        self.counts[self.tally[row]] += 1
        self.counts[self.tally[row] + 1 + disturbance] += 1

    def backup(self, row: int) -> float:
        """What the row earns under the counted law, or at best if nothing is counted yet."""
        first, last, tally = self.outcome_start[row], self.outcome_start[row + 1], self.tally[row]
        if self.counts[tally] == 0:
            best = -np.inf
            for outcome in range(first, first if self.from_log[0] else last):
                best = max(best, self._earned(outcome))
            return best
        total = 0.0
        for outcome in range(first, last):
            total += self.counts[tally + 1 + outcome - first] * self._earned(outcome)
        return total / self.counts[tally]

    def outcome_counts(self) -> Floats:
        """`[outcome]`: how often its disturbance has been seen."""
        sizes = np.diff(self.outcome_start)
        return self.counts[np.repeat(self.tally, sizes) + 1 + ranks(sizes)]

    def _earned(self, outcome: int) -> float:
        return self.rewards[outcome] + self.discount * self.values[self.next_state[outcome] - END]


@compiled
class Sfpl(NamedTuple):
    layout: Layout
    model: CountedModel
    stream: Stream
    exploration: Schedule
    backups: int
    seeded: bool
    is_optimistic: bool  # whether the values started at the default
    history: Floats  # [row]: how often its action was the best reply
    visits: Integers  # [state]
    earnings: Floats  # scratch, for one state's actions
    memory: Integers

    @property
    def player(self) -> int:
        return 0

    def act(self, state: int) -> int:
        check_state(self.layout, state)
        size, visits = self.layout.size(0, state), self.visits[state]
        history = block(self.history, self.layout.joint_start[state], (size,))
        length = visits + self.seeded * size
        exploration = self.exploration.at(visits, self.memory[STEPS])
        # With a draw of its own, the processor need not wait for the schedule's square root.
        if length == 0 or (exploration > 0 and self.stream.random() < exploration):
            return self.layout.action(0, state, self.stream.below(size))
        return self.layout.action(0, state, self.stream.explore(history, 0.0, length))

    def observe(self, step: Step) -> None:
        check_step(self.layout, step)
        state, first = step.state, self.layout.joint_start[step.state]
        position = self.layout.position(0, state, step.actions[0])
        if position == ILLEGAL:
            fail(ILLEGAL_ACTION, 0, state, step.actions[0])
        starts = self.model.outcome_start
        if not 0 <= step.disturbance < starts[first + position + 1] - starts[first + position]:
            fail(BAD_DISTURBANCE, 0, state, step.disturbance)
        self.model.record(first + position, step.disturbance)

        value = self._best_earnings(state)
        self.history[first + self._pick(state, value)] += 1
        self.model.values[state - END] = value
        self.visits[state] += 1
        self.memory[STEPS] += 1
        for _ in range(self.backups):
            other = self.memory[NEXT_BACKUP]
            self.model.values[other - END] = self._best_earnings(other)
            self.memory[NEXT_BACKUP] = other + 1 if other + 1 < len(self.visits) else 0

    def _best_earnings(self, state: int) -> float:
        """Leave what each action earns in `earnings`, and return the most."""
        first, best = self.layout.joint_start[state], -np.inf
        for position in range(self.layout.size(0, state)):
            self.earnings[position] = earned = self.model.backup(first + position)
            best = max(best, earned)
        if best == -np.inf and self.model.from_log[0]:  # the log shows nothing here
            best = self.model.values[state - END]
            for position in range(self.layout.size(0, state)):
                self.earnings[position] = best
        if not np.isfinite(best):
            fail(DIVERGED, 0, state, best)
        return best

    def _pick(self, state: int, best: float) -> int:
        """One of the actions that earn the most, each as likely as the others."""
        picked = ties = 0
        for position in range(self.layout.size(0, state)):
            if self.earnings[position] == best:
                ties += 1
                if ties == 1 or self.stream.below(ties) == 0:
                    picked = position
        return picked

    def policy(self) -> Floats:
        """The best replies under the counted law and the present values."""
        return self._solution()[0]

    def values(self) -> Floats:
        values = self.model.values[-END:]
        if criterion_of(self.model.discount).contracts:
            return values.copy()
        return values + self._solution()[1]

    def _solution(self) -> tuple[Floats, Floats]:
        """The strategies, and by state how much keeping out of endless loops changes its value."""
        model, starts = self.model, self.layout.joint_start
        earnings, states = np.empty(len(self.history)), owners(starts)
        fastest(_all_earnings, self, earnings)(self, earnings)
        best = np.maximum.reduceat(earnings, starts[:-1])
        is_best = earnings == best[states]
        strategies = is_best / np.bincount(states, is_best)[states]
        if criterion_of(model.discount).contracts:
            return strategies, 0 * best
        seen = model.outcome_counts()
        counts = transition_matrix(model.outcome_start, seen, model.next_state, len(best))
        totals = np.add.reduceat(seen * model.rewards, model.outcome_start[:-1])
        rewards = totals / np.maximum(model.counts[model.tally], 1)
        known = np.where(np.isfinite(earnings), earnings, best[states])
        entries = Entries(np.diff(starts), np.ones_like(self.visits), known, rewards, counts)
        strategies, values = leave_loops(entries, strategies, best)
        return strategies, values - best

    def keep_to_log(self) -> None:
        """From now on, only the laws that have been seen count. Optimism would never be put right."""
        if self.is_optimistic and not self.model.from_log[0]:
            self.model.values[-END:][self.visits == 0] = 0
        self.model.from_log[0] = True

    def learned(self) -> dict[str, object]:
        return {
            "counts": finite(self.model.counts),
            "values": finite(self.model.values),
            "from_log": self.model.from_log,
            "history": finite(self.history),
            "visits": counts(self.visits),
            "stream": self.stream,
            "memory": Within(self.memory, 0, [2**62, len(self.visits) - 1]),
        }

    def unvisited(self, problem: Game | Dynamics) -> list[Hashable]:
        """The labels of the states that it has not acted in."""
        return [problem.space.states[state] for state in np.flatnonzero(self.visits == 0).tolist()]

    def estimated_game(self, problem: Game | Dynamics) -> Game:
        """The problem under the counted laws: the paper's MDP_t. A law never seen is uniform."""
        start = self.model.outcome_start
        if not np.array_equal(problem.reveal_dynamics().outcome_start, start):
            raise ValueError(f"this agent was not made for {problem!r}")
        rows = owners(start)
        seen, totals = self.model.outcome_counts(), self.model.counts[self.model.tally[rows]]
        uniform = 1 / np.diff(start)[rows]
        frequencies = np.divide(seen, totals, uniform, where=totals > 0)
        return problem.reveal_dynamics().with_probabilities(frequencies)


@kernel
def _all_earnings(agent: Sfpl, earnings: Floats) -> None:
    for state in range(len(agent.visits)):
        agent._best_earnings(state)
        for position in range(agent.layout.size(0, state)):
            earnings[agent.layout.joint_start[state] + position] = agent.earnings[position]


@algorithm
def sfpl(
    *,
    exploration: float | Schedule = DEFAULT_EXPLORATION,
    initial_values: ArrayLike | None = None,
    seeded_histories: bool = False,
    pooled: bool = False,
    backups: int = 0,
) -> Builder:
    """SFPL, for one player who knows the rewards and next states but not their probabilities.

    With `exploration=0` it is the published algorithm, which can stay wrong in states that its own
    policy avoids. `initial_values` is a number or an array `[state]`, and optimistic by default.
    `seeded_histories` starts each history with every action. `pooled` counts together the states
    that the game declares to share a law. `backups` updates that many more states at each step.
    """
    rate = as_schedule("exploration", exploration)
    extra = validation.whole_number("backups", backups)

    def build(seat: Seat) -> Sfpl:
        if seat.n_players != 1:
            raise ValueError(f"SFPL learns an MDP, so it needs one player, not {seat.n_players}")
        dynamics, layout = seat.reveal_dynamics(), seat.layout
        if not dynamics.space.same_game(seat.space):
            raise ValueError(f"the seat reveals the dynamics of another problem, {dynamics!r}")
        return Sfpl(
            layout=layout,
            model=_counted_model(dynamics, pooled, _starting_values(dynamics, initial_values)),
            stream=seat.stream,
            seeded=bool(seeded_histories),
            is_optimistic=initial_values is None,
            history=np.full(layout.joint_start[-1], float(bool(seeded_histories))),
            visits=np.zeros(seat.n_states, np.int64),
            earnings=np.empty(np.diff(layout.joint_start).max()),
            memory=np.zeros(2, np.int64),
            exploration=rate,
            backups=extra,
        )

    return build


def _counted_model(dynamics: Dynamics, pooled: bool, values: Floats) -> CountedModel:
    leaders, law = np.unique(dynamics.laws(pooled=pooled), return_inverse=True)
    tallies = offsets(np.diff(dynamics.outcome_start)[leaders] + 1)
    return CountedModel(
        outcome_start=dynamics.outcome_start,
        next_state=dynamics.next_state,
        rewards=dynamics.rewards.ravel(),
        tally=tallies[law],
        counts=np.zeros(tallies[-1]),
        values=np.append(0.0, values),
        discount=dynamics.discount,
        from_log=np.zeros(1, bool),
    )


def _starting_values(dynamics: Dynamics, given: ArrayLike | None) -> Floats:
    if given is None and not criterion_of(dynamics.discount).contracts:
        given = 0  # optimistic for costs; with gains, a loop that pays nothing would keep an excess
    elif given is None:
        best = float(dynamics.rewards.max())
        for_ever = best / (1 - dynamics.discount)
        given = max(best, for_ever) if (dynamics.next_state == END).any() else for_ever
    values = validation.finite("initial_values", validation.numbers("initial_values", given))
    if values.shape not in ((), (dynamics.space.n_states,)):
        raise ValueError(
            f"initial_values must be a number or have shape [state], not {values.shape}"
        )
    return np.full(dynamics.space.n_states, values)
