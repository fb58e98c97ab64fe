"""The form that planners work on: rows of expected rewards and transitions, grouped by state.

A row is a joint action of the game. Fixing the others' policies folds them into a row for each of
one player's actions, which is an MDP; fixing all leaves one row a state, which is a Markov chain.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import compiled, kernel
from games.model.game import Game
from games.precision import EPSILON, ROUNDING
from games.storage.flat import END, Floats, Integers, read_only
from games.storage.transitions import Sparse, outcomes_from, transition_matrix


@compiled
class Model(NamedTuple):
    row_start: Integers  # [state + 1]
    outcome_start: Integers  # [row + 1]
    probability: Floats  # [outcome]
    next_state: Integers  # [outcome]
    reward: Floats  # [row]
    doubt: Floats  # [row]: how far the reward may be off, beyond the rounding of its own size
    discount: float
    leak: float  # 1 - discount, which still counts where the discount has rounded to 1

    @property
    def n_states(self) -> int:
        return len(self.row_start) - 1

    def rounding(self, row: int) -> float:
        """What a backup can get wrong, as a share of the sizes of its terms."""
        return ROUNDING + EPSILON * (self.outcome_start[row + 1] - self.outcome_start[row])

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
        outcomes = self.outcome_start, self.probability, self.next_state
        return transition_matrix(*outcomes, self.n_states)

    def paying(self, reward: Floats) -> Model:
        """With other rewards, which are exact."""
        return self._replace(reward=read_only(reward), doubt=read_only(np.zeros(len(reward))))

    def negated(self) -> Model:
        return self._replace(reward=read_only(0 - self.reward))

    def leaking(self, leak: float) -> Model:
        return self._replace(discount=1 - leak, leak=leak)

    def widest_row(self) -> int:
        return int(np.diff(self.outcome_start).max())

    def ends(self) -> bool:
        """Whether any outcome ends the episode."""
        return bool(self.next_state[: self.outcome_start[-1]].min(initial=0) == END)

    def strategy(self, rows: Integers) -> Floats:
        """The probability of each row, when these are played."""
        strategy = np.zeros(self.row_start[-1])
        strategy[rows] = 1
        return strategy

    def best_rows(self, earnings: Floats) -> Integers:
        """In each state, the first row that earns the most."""
        rows = np.empty(self.n_states, np.int64)
        _pick_best(self.row_start, np.array(earnings), rows)
        return rows

    def zero_values(self) -> Floats:
        return np.zeros(self.n_states)


@kernel
def _back_up_rows(model: Model, values: Floats, earnings: Floats) -> None:
    for row in range(len(earnings)):
        earnings[row] = model.backup(row, values)


@kernel
def _pick_best(row_start: Integers, earnings: Floats, rows: Integers) -> None:
    for state in range(len(rows)):
        best = row_start[state]
        for row in range(best + 1, row_start[state + 1]):
            best = row if earnings[row] > earnings[best] else best
        rows[state] = best


def model_of(row_start: Integers, moves: Sparse, reward: Floats, discount: float = 1.0) -> Model:
    """From sparse `moves[row, next_state]`, with a last column for the end of the episode."""
    outcomes = outcomes_from(moves, reward[:, None], len(row_start) - 1)[:3]
    arrays = row_start, *outcomes, reward, np.zeros(len(reward))
    return Model._make([*map(read_only, arrays), discount, 1 - discount])


def joint_model(game: Game, player: int) -> Model:
    rewards = game.expected_rewards[player], game.reward_doubts[player]
    transitions = game.space.layout.joint_start, *game.outcomes[:3]
    return Model(*transitions, *rewards, game.discount, 1 - game.discount)


def stage_payoffs(game: Game, values: Floats) -> Floats:
    """`[player, joint action]`: what each earns when `values[player, state]` follow."""
    return np.array([joint_model(game, player).backups(own) for player, own in enumerate(values)])
