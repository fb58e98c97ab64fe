"""Tabulates a game from its rules, by walking the states that can be reached."""

import itertools
import math
from array import array
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import TypedDict

import numpy as np

from games.storage import validation
from games.storage.flat import END, Outcomes, offsets, ragged_layout
from games.storage.space import Space

type ActionRule[State, Action] = Callable[[State], Sequence[Iterable[Action]]]
type Outcome[State] = tuple[float, State | None, float | Iterable[float]]
type OutcomeRule[State, Action] = Callable[[State, tuple[Action, ...]], Iterable[Outcome[State]]]


class _Limits(TypedDict):
    max_states: int
    max_outcomes: int


MAX_STATES = 1_000_000
MAX_OUTCOMES = 50_000_000
MAX_JOINT_ACTIONS = 2_000_000_000
"""Of an outline, which has no outcomes to count."""
UNLIMITED: _Limits = {"max_states": 2**31 - 1, "max_outcomes": 2**62}
"""For callers that have no such options, and have checked the size of their rules themselves."""
_SCOUTING_FROM = 100_000  # outcomes


def start_chances[State: Hashable](start: State | Mapping[State, float]) -> Mapping[State, float]:
    """`start`, which is a state or `{state: probability}`, in the second form."""
    states = validation.distinct("start", tuple(start) if isinstance(start, Mapping) else (start,))
    if not states or None in states:
        raise ValueError(f"start must be a state or {{state: probability}}, not {start!r}")
    return start if isinstance(start, Mapping) else {start: 1.0}


class Tabulation[State: Hashable, Action: Hashable]:
    """One breadth-first walk. States and actions are numbered in the order they are first seen."""

    def __init__(
        self,
        actions: ActionRule[State, Action],
        outcomes: OutcomeRule[State, Action],
        max_states: int,
        max_outcomes: int,
    ) -> None:
        validation.functions(actions=actions, outcomes=outcomes)
        self._actions_rule, self._outcomes_rule = actions, outcomes
        self._max_states = validation.whole_number("max_states", max_states, least=1)
        self._max_outcomes = validation.whole_number("max_outcomes", max_outcomes, least=1)
        self._states: list[State] = []
        self._state_numbers: dict[Hashable, int] = {}
        self._action_numbers: list[dict[Hashable, int]] = []
        self._legal: list[list[list[int]]] = []
        self._sizes, self._next_state = array("q"), array("i")
        self._probability, self._rewards = array("d"), array("d")
        self._impossible: dict[int, State] = {}

    def walk(self, starts: Iterable[State]) -> tuple[Space, Outcomes]:
        for state in starts:
            self._add_state(state)
        has_scouted = False
        for state in self._states:  # grows during the walk
            if not has_scouted and len(self._next_state) > _SCOUTING_FROM:
                self._scout()
                has_scouted = True
            for joint_action in itertools.product(*self._add_actions(state)):
                self._add_outcomes(state, joint_action)
        for item, unreached in self._impossible.items():
            self._next_state[item] = self._state_numbers.get(unreached, END)
        return self._space(), Outcomes(
            start=offsets(self._sizes),
            probability=np.asarray(self._probability),
            next_state=np.asarray(self._next_state),
            rewards=np.asarray(self._rewards).reshape(-1, len(self._legal)),
        )

    def survey(self, states: Iterable[State]) -> Space:
        """The legal actions of just these states, with no outcomes."""
        n_joints = 0
        for state in states:
            self._add_state(state)
            n_joints += math.prod(map(len, self._add_actions(state)))
            if n_joints > MAX_JOINT_ACTIONS:
                raise ValueError(
                    f"by state {state!r} there are {n_joints:,} joint actions; "
                    f"the limit is {MAX_JOINT_ACTIONS:,}"
                )
        return self._space()

    def _scout(self) -> None:
        """Follow one path through new states. If they have no end, this finds out much sooner."""
        state, seen = self._states[-1], set(self._state_numbers)
        while True:
            self._require_room(len(seen), state)
            try:
                joint_actions = itertools.product(*self._actions_rule(state))
                state = next(
                    following
                    for joint_action in joint_actions
                    for probability, following, _ in self._outcomes_rule(state, joint_action)
                    if probability and following is not None and following not in seen
                )
            except StopIteration, TypeError, ValueError:  # the walk will name any fault
                return
            seen.add(state)

    def _space(self) -> Space:
        sizes = np.array([[len(legal) for legal in by_state] for by_state in self._legal])
        by_state = itertools.chain.from_iterable(self._legal)
        actions = np.fromiter(itertools.chain.from_iterable(by_state), np.int32)
        layout = ragged_layout(sizes, actions)
        return Space(tuple(self._states), tuple(map(tuple, self._action_numbers)), layout)

    def _add_state(self, state: State) -> int:
        self._require_room(len(self._states), state)
        number = self._state_numbers[state] = len(self._states)
        self._states.append(state)
        return number

    def _require_room(self, n_states: int, state: State) -> None:
        if n_states == self._max_states:
            raise ValueError(
                f"the rules reach more than max_states={self._max_states:,} states, the latest "
                f"being {state!r}; bound the state, or raise max_states"
            )
        if n_states >= 64 and n_states % 512:
            return
        # A state that keeps its whole history would fill the memory long before `max_states`.
        try:
            length: float = len(repr(state))
        except RecursionError, ValueError:
            length = math.inf
        if length * n_states > 300 * max(self._max_states, MAX_STATES):
            raise ValueError(
                f"after {n_states:,} states, a state has grown to {length:,} characters; "
                f"bound what it remembers, or raise max_states={self._max_states:,}"
            )

    def _add_actions(self, state: State) -> list[list[Action]]:
        """Record what is legal in `state`, and return it in the order of the action numbers."""
        by_player = self._ask_actions(state)
        if not self._legal:
            self._legal = [[] for _ in by_player]
            self._action_numbers = [{} for _ in by_player]
        if len(by_player) != len(self._legal):
            raise ValueError(
                f"actions({state!r}) has lists for {len(by_player)} players, "
                f"but earlier states had {len(self._legal)}"
            )
        self._make_room(math.prod(map(len, by_player)), state)
        ordered = []
        for labels, numbers, legal in zip(by_player, self._action_numbers, self._legal):
            legal.append(sorted(numbers.setdefault(label, len(numbers)) for label in labels))
            ordered.append(sorted(labels, key=numbers.__getitem__))
        return ordered

    def _ask_actions(self, state: State) -> list[tuple[Action, ...]]:
        answer = self._actions_rule(state)
        lists = list(answer) if isinstance(answer, Iterable) else []
        if not lists or any(isinstance(one, str) or not hasattr(one, "__iter__") for one in lists):
            raise ValueError(
                f"actions({state!r}) must return a list of actions for each player, "
                f"such as [['stay', 'go']] for one player, not {answer!r}"
            )
        by_player = list(map(tuple, lists))
        for own in by_player:
            try:
                validation.distinct("it", own)
            except ValueError as error:
                raise ValueError(f"actions({state!r}){str(error).removeprefix('it')}") from None
        if () in by_player:
            raise ValueError(
                f"player {by_player.index(())} has no action in state {state!r}; give an idle "
                "player one action, and end an episode with None as the next state"
            )
        return by_player

    def _add_outcomes(self, state: State, joint_action: tuple[Action, ...]) -> None:
        answer = self._outcomes_rule(state, joint_action)
        first = len(self._next_state)
        for outcome in answer if isinstance(answer, (list, Iterable)) else [answer]:
            try:
                probability, next_state, rewards = outcome
                rewards = tuple(rewards) if hasattr(rewards, "__iter__") else (rewards,)
                if len(rewards) != len(joint_action):
                    raise ValueError(f"{len(rewards)} rewards for {len(joint_action)} players")
                self._probability.append(probability)
                self._rewards.extend(rewards)
                number = self._state_numbers.get(next_state)
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"outcomes({state!r}, {joint_action!r}) must return a list of (probability, "
                    f"next_state, rewards) triples, but gave {outcome!r}: {error}"
                ) from None
            if len(self._next_state) == self._max_outcomes:
                self._make_room(1, state)
            if number is None and next_state is not None:
                if probability == 0:  # it keeps its place, but does not make its state reachable
                    self._impossible[len(self._next_state)] = next_state
                else:
                    number = self._add_state(next_state)
            self._next_state.append(END if number is None else number)
        self._sizes.append(len(self._next_state) - first)

    def _make_room(self, n_outcomes: int, state: State) -> None:
        if len(self._next_state) + n_outcomes > self._max_outcomes:
            raise ValueError(
                f"by state {state!r} the rules have more than max_outcomes={self._max_outcomes:,} "
                "outcomes; shrink the game, or raise max_outcomes"
            )
