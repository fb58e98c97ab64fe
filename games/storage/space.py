"""The states and legal actions of a game under their labels, without what the actions lead to."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from games.storage.flat import (
    ILLEGAL,
    Floats,
    Integers,
    Layout,
    owner,
    owners,
    ragged_layout,
    ranks,
    read_only,
)


@dataclass(frozen=True, eq=False, repr=False)
class Space:
    """Translates between a user's labels and the numbers that solvers and agents work with."""

    states: Sequence[Hashable]
    actions: tuple[Sequence[Hashable], ...]
    layout: Layout

    def __post_init__(self) -> None:
        """Compiled code takes the layout on trust, so it has to be the one that its sizes imply."""
        starts, legal, _ = self.layout
        sizes = np.diff(starts)
        fits = sizes.shape == (self.n_players, self.n_states) and sizes.size and sizes.min() > 0
        can_be_counted = fits and sizes.prod(axis=0, dtype=float).sum() < 2**62
        if not (can_be_counted and legal.shape == (sizes.sum(),)):
            raise ValueError("the layout must give each player an action in each of the states")
        if not all(map(np.array_equal, self.layout, ragged_layout(sizes, legal))):
            raise ValueError("the layout's arrays do not fit together")
        for own, labels in zip(np.split(legal, starts[1:, 0]), self.actions):
            if not 0 <= own.min() <= own.max() < len(labels):
                raise ValueError(f"the layout has an action outside 0 to {len(labels) - 1}")
        for array in self.layout:
            read_only(array)

    @property
    def n_players(self) -> int:
        return len(self.actions)

    @property
    def n_states(self) -> int:
        return len(self.states)

    @property
    def n_joints(self) -> int:
        """The number of legal joint actions, in all states together."""
        return int(self.layout.joint_start[-1])

    def index(self, state: Hashable) -> int:
        """The number of the state with this label."""
        try:
            return self._state_numbers[state]
        except KeyError:
            raise KeyError(f"no state {state!r}; states look like {self.states[0]!r}") from None

    def legal_actions(self, player: int, state: int) -> list[Hashable]:
        """The labels of the actions that are legal in the state with this number."""
        return [self.actions[player][action] for action in self.layout.legal(player, state)]

    def position(self, player: int, state: int, action: Hashable) -> int:
        """The rank of a labelled action among the legal ones."""
        number = self._action_numbers[player].get(action, ILLEGAL)
        position = self.layout.position(player, state, number)
        if position == ILLEGAL:
            raise ValueError(
                f"player {player} has no action {action!r} in state {self.states[state]!r}; "
                f"the legal ones are {self.legal_actions(player, state)}"
            )
        return position

    def joint_number(self, state: int, joint_action: Sequence[Hashable]) -> int:
        """The row of the flat storage that holds this labelled joint action."""
        return int(self.layout.joint(state, self.action_numbers(state, joint_action)))

    def action_numbers(self, state: int, joint_action: Sequence[Hashable]) -> tuple[int, ...]:
        """Each player's part in this labelled joint action, which must be legal."""
        return tuple(
            int(self.layout.action(player, state, self.position(player, state, action)))
            for player, action in enumerate(joint_action)
        )

    def choice_start(self, player: int) -> Integers:
        """Where each state starts in a flat array with one entry for each of a player's choices."""
        starts = self.layout.choice_start[player]
        return starts - starts[0]

    def choices(self, player: int) -> tuple[Integers, Integers]:
        """The state and the action of each of a player's legal choices."""
        starts = self.layout.choice_start[player]
        return owners(starts), self.layout.choice_action[starts[0] : starts[-1]]

    @cached_property
    def joint_choices(self) -> Integers:
        """`[player, joint action]`: each player's part in it, as an index into `choice_action`."""
        layout = self.layout
        n_joint = np.diff(layout.joint_start)
        rest = ranks(n_joint)
        choices = np.empty((self.n_players, len(rest)), np.int32)
        for player in reversed(range(self.n_players)):
            starts = layout.choice_start[player]
            rest, position = np.divmod(rest, np.repeat(np.diff(starts), n_joint))
            choices[player] = np.repeat(starts[:-1], n_joint) + position
        return choices

    def strides(self, player: int) -> Integers:
        """`Layout.stride` for each state."""
        return np.diff(self.layout.choice_start[player + 1 :]).prod(axis=0)

    def joint_offsets(self, player: int) -> Integers:
        """For each joint action, how much of its place within its state is due to this player."""
        states = owners(self.layout.joint_start)
        positions = self.joint_choices[player] - self.layout.choice_start[player, states]
        return positions * self.strides(player)[states]

    def joint_weights(self, strategies: Floats, free_player: int | None = None) -> Floats:
        """The chance that all but `free_player` do their part in each joint action.

        `strategies` holds the probability of each entry of `layout.choice_action`.
        """
        weights = np.ones(self.layout.joint_start[-1])
        for player, choices in enumerate(self.joint_choices):
            if player != free_player:
                weights *= strategies.take(choices, mode="clip")  # which spares a check
        return weights

    def state_and_joint_action(self, joint: int) -> tuple[Hashable, tuple[Hashable, ...]]:
        """The labels of a row of the flat storage."""
        actions = self.layout.choice_action[self.joint_choices[:, joint]]
        state = self.states[owner(self.layout.joint_start, joint)]
        return state, tuple(labels[action] for labels, action in zip(self.actions, actions))

    def describe_joint(self, joint: int) -> str:
        """Name a row of the flat storage, for an error message."""
        state, labels = self.state_and_joint_action(joint)
        played = f"action {labels[0]!r}" if self.n_players == 1 else f"joint action {labels!r}"
        return f"state {state!r}, {played}"

    def same_choices(self, other: Space, player: int) -> bool:
        """Whether a policy of `player` means the same in both spaces."""
        return self is other or (
            player < other.n_players
            and tuple(self.states) == tuple(other.states)
            and tuple(self.actions[player]) == tuple(other.actions[player])
            and all(map(np.array_equal, self.choices(player), other.choices(player)))
        )

    def same_game(self, other: Space) -> bool:
        """Whether every policy means the same in both spaces."""
        players = range(self.n_players)
        alike = (self.same_choices(other, player) for player in players)
        return other.n_players == self.n_players and all(alike)

    @cached_property
    def _state_numbers(self) -> dict[Hashable, int]:
        return _numbered(self.states)

    @cached_property
    def _action_numbers(self) -> list[dict[Hashable, int]]:
        return [_numbered(labels) for labels in self.actions]


def _numbered(labels: Sequence[Hashable]) -> dict[Hashable, int]:
    return {label: number for number, label in enumerate(labels)}
