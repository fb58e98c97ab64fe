"""The form that planners work on: rows of expected rewards and transitions, grouped by state.

A row is a joint action of the game. Fixing the others' policies folds them into a row for each of
one player's actions, which is an MDP; fixing all leaves one row a state, which is a Markov chain.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from games.compilation import compiled, kernel
from games.model.game import Game
from games.storage.flat import END, Floats, Integers, Layout, read_only
from games.storage.transitions import Sparse, transition_matrix

NOBODY = -1


@compiled
class Model(NamedTuple):
    row_start: Integers  # [state + 1]
    outcome_start: Integers  # [row + 1]
    probability: Floats  # [outcome]
    next_state: Integers  # [outcome]
    reward: Floats  # [row]
    discount: float

    def backup(self, row: int, values: Floats) -> float:
        """What the row earns when `values` follow it."""
        future = 0.0
        for outcome in range(self.outcome_start[row], self.outcome_start[row + 1]):
            if self.next_state[outcome] != END:
                future += self.probability[outcome] * values[self.next_state[outcome]]
        return self.reward[row] + self.discount * future

    def backups(self, values: Floats) -> Floats:
        """What each row earns when `values` follow it."""
        earnings = np.empty(len(self.reward))
        _back_up_rows(self, np.array(values), earnings)
        return earnings

    def matrix(self) -> Sparse:
        """Sparse `[row, next_state]`, with a last column for the end of the episode."""
        n_states = len(self.row_start) - 1
        return transition_matrix(self.outcome_start, self.probability, self.next_state, n_states)

    def paying(self, reward: Floats) -> Model:
        return self._replace(reward=read_only(reward))

    def with_stop(self) -> Model:
        """With one more row, which pays nothing and leads nowhere."""
        start = np.append(self.outcome_start, self.outcome_start[-1])
        return self._replace(outcome_start=read_only(start)).paying(np.append(self.reward, 0))

    def ends(self) -> bool:
        """Whether any outcome ends the episode."""
        return bool(self.next_state[: self.outcome_start[-1]].min() == END)

    def strategy(self, rows: Integers) -> Floats:
        """The probability of each row, when these are played."""
        strategy = np.zeros(self.row_start[-1])
        strategy[rows] = 1
        return strategy

    def zero_values(self) -> Floats:
        return np.zeros(len(self.row_start) - 1)


@kernel
def _back_up_rows(model: Model, values: Floats, earnings: Floats) -> None:
    for row in range(len(earnings)):
        earnings[row] = model.backup(row, values)


def joint_model(game: Game, player: int) -> Model:
    start, probability, next_state, _ = game.outcomes
    reward = game.expected_rewards[player]
    joint_start = game.space.layout.joint_start
    return Model(joint_start, start, probability, next_state, reward, game.discount)


def stage_payoffs(game: Game, values: Floats) -> Floats:
    """`[player, joint action]`: what each earns when `values[player, state]` follow."""
    return np.array([joint_model(game, player).backups(own) for player, own in enumerate(values)])


def fold(game: Game, strategies: Floats, free_player: int, paid: Sequence[int]) -> list[Model]:
    """What is left when all but `free_player` follow `strategies`, for each player in `paid`.

    `strategies` holds the probability of each entry of `layout.choice_action`.
    """
    return fold_weights(game, game.space.joint_weights(strategies, free_player), free_player, paid)


def fold_weights(game: Game, weights: Floats, free_player: int, paid: Sequence[int]) -> list[Model]:
    """Like `fold`, given the chance that the others do their part in each joint action."""
    layout, whole = game.space.layout, joint_model(game, 0)
    nobody_free = free_player == NOBODY
    row_start = (
        np.arange(game.n_states + 1) if nobody_free else game.space.choice_start(free_player)
    )
    start = np.zeros(row_start[-1] + 1, np.int64)
    # Only the part that gets written takes up memory.
    outcomes = start, np.empty_like(whole.probability), np.empty_like(whole.next_state)
    rewards = np.zeros((game.n_players, row_start[-1]))
    seen_at = np.full(game.n_states + 1, -1)
    _merge(layout, whole, game.expected_rewards, weights, free_player, seen_at, *outcomes, rewards)
    for array in (row_start, *outcomes, rewards):
        read_only(array)
    return [Model(row_start, *outcomes, rewards[player], game.discount) for player in paid]


@kernel
def _merge(
    layout: Layout,
    whole: Model,
    joint_rewards: Floats,
    weights: Floats,
    free_player: int,
    seen_at: Integers,
    outcome_start: Integers,
    probability: Floats,
    next_state: Integers,
    rewards: Floats,
) -> None:
    """Add up the weighted joint actions of each row, with one outcome for each next state."""
    starts, row, end = whole.outcome_start, 0, 0
    for state in range(len(layout.joint_start) - 1):
        first, last = layout.joint_start[state], layout.joint_start[state + 1]
        size = 1 if free_player == NOBODY else layout.size(free_player, state)
        run = layout.stride(free_player, state)
        for position in range(size):
            for run_start in range(first + position * run, last, size * run):
                for joint in range(run_start, run_start + run):
                    if weights[joint] == 0:
                        continue
                    for player in range(len(rewards)):
                        rewards[player, row] += weights[joint] * joint_rewards[player, joint]
                    for outcome in range(starts[joint], starts[joint + 1]):
                        target = whole.next_state[outcome]
                        slot = target - END
                        if seen_at[slot] < outcome_start[row]:
                            seen_at[slot], next_state[end], probability[end] = end, target, 0.0
                            end += 1
                        probability[seen_at[slot]] += weights[joint] * whole.probability[outcome]
            row += 1
            outcome_start[row] = end
