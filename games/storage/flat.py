"""The flat arrays behind a game: by state, then legal joint action, then outcome.

Nothing is padded, so memory follows the outcomes that exist. The types are named tuples of arrays,
which compiled code can take as they are.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.integer]
type Booleans = NDArray[np.bool_]

END = -1
"""The next state of an outcome that ends the episode."""

ILLEGAL = -1
"""The position of an action that its state does not allow."""


class Layout(NamedTuple):
    """Who may do what in each state.

    An *action* is an index into `game.actions[player]`. Its *position* is its rank among the actions
    that are legal in a state. A state's joint actions run in row-major order of positions.
    """

    choice_start: Integers  # [player, state + 1], into choice_action
    choice_action: Integers  # [choice], ascending within one player and state
    joint_start: Integers  # [state + 1]

    def size(self, player: int, state: int) -> int:
        """The number of legal actions."""
        return self.choice_start[player, state + 1] - self.choice_start[player, state]

    def stride(self, player: int, state: int) -> int:
        """For how many joint actions in a row the player's part stays the same."""
        run = 1
        for later in range(player + 1, len(self.choice_start)):
            run *= self.size(later, state)
        return run

    def legal(self, player: int, state: int) -> Integers:
        """The legal actions, in ascending order."""
        first = self.choice_start[player, state]
        return self.choice_action[first : first + self.size(player, state)]

    def action(self, player: int, state: int, position: int) -> int:
        return self.choice_action[self.choice_start[player, state] + position]

    def position(self, player: int, state: int, action: int) -> int:
        """The rank of `action` among the legal ones, or ILLEGAL."""
        low, high = 0, self.size(player, state)
        if 0 <= action < high and self.action(player, state, action) == action:
            return action
        while low < high:
            middle = (low + high) // 2
            found = self.action(player, state, middle)
            if found == action:
                return middle
            if found < action:
                low = middle + 1
            else:
                high = middle
        return ILLEGAL

    def rank(self, state: int, actions: tuple[int, ...], players: Sequence[int]) -> int:
        """The place of these players' actions among all their joint actions, the first slowest.

        If one is illegal, the result is `~player`, which is below 0.
        """
        rank = 0
        for player in players:
            position = self.position(player, state, actions[player])
            if position == ILLEGAL:
                return ~player
            rank = rank * self.size(player, state) + position
        return rank

    def joint(self, state: int, actions: tuple[int, ...]) -> int:
        """The row of the flat storage that holds these actions, or else `~player` as for `rank`."""
        rank = self.rank(state, actions, range(len(actions)))
        return rank if rank < 0 else self.joint_start[state] + rank


class Outcomes(NamedTuple):
    """What each joint action can lead to. An outcome's rank within its action is its disturbance."""

    start: Integers  # [joint action + 1]
    probability: Floats  # [outcome]
    next_state: Integers  # [outcome], END where the episode is over
    rewards: Floats  # [outcome, player]


def absorbing_ends(layout: Layout, outcomes: Outcomes) -> Booleans:
    """The states that pay nothing and are never left, which is how arrays describe an episode's end."""
    start, probability, next_state, rewards = outcomes
    state_start = start[layout.joint_start]
    lively = (probability > 0) & ((next_state != owners(state_start)) | rewards.any(axis=1))
    return read_only(~np.logical_or.reduceat(lively, state_start[:-1]))


def ending_at(ends: Booleans, next_state: Integers) -> Integers:
    """The next states, with END in the place of those in `ends`."""
    return read_only(np.where(ends[next_state], END, next_state)) if ends.any() else next_state


def smallest_size(rewards: Floats) -> float:
    """Of those that are not 0. No penalty ever sets it, so it is a safe unit for a tolerance."""
    sizes = np.abs(rewards[rewards != 0])
    return float(sizes.min()) if len(sizes) else 0.0


def read_only[Array: np.ndarray](array: Array) -> Array:
    """Lock an array. Numba compiles apart for locked ones, so what stands in for a game's is too."""
    array.flags.writeable = False
    return array


def offsets(sizes: Integers | Booleans | Sequence[int]) -> NDArray[np.int64]:
    """Where each of some consecutive runs starts, followed by where the last one ends."""
    starts = np.zeros(len(sizes) + 1, dtype=np.int64)
    np.cumsum(sizes, out=starts[1:])
    return starts


def owners(starts: Integers) -> Integers:
    """For each item, the run that it belongs to; the inverse of `offsets`."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def ranks(sizes: Integers) -> Integers:
    """For each item of consecutive runs of these sizes, its place within its run."""
    return np.arange(sizes.sum()) - np.repeat(offsets(sizes)[:-1], sizes)


def owner(starts: Integers, item: int) -> int:
    return int(np.searchsorted(starts, item, side="right")) - 1


def ragged_layout(sizes: Integers, actions: Integers) -> Layout:
    """A layout from `sizes[player, state]` and all the legal actions in that order."""
    n_players, n_states = sizes.shape
    starts = offsets(sizes.ravel())
    choice_start = [starts[p * n_states : (p + 1) * n_states + 1] for p in range(n_players)]
    return Layout(np.array(choice_start), actions.astype(np.int32), offsets(sizes.prod(axis=0)))


def full_layout(n_states: int, n_actions: Sequence[int]) -> Layout:
    """The layout in which every action is legal in every state."""
    sizes = np.repeat(np.array(n_actions, dtype=np.int64)[:, None], n_states, axis=1)
    actions = np.concatenate([np.tile(np.arange(n), n_states) for n in n_actions])
    return ragged_layout(sizes, actions)
