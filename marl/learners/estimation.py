"""The zero-sum game that a learner's experience describes, and its solution."""

import numpy as np

from games.model.game import Game
from games.precision import NEGLIGIBLE
from games.storage.flat import Floats, Integers, owners, ragged_layout, ranks
from games.storage.space import Space
from games.storage.transitions import Sparse, outcomes_from
from marl.learners.experience import Experience
from marl.learners.loops import Entries, leave_loops
from solvers import Solution, solve
from solvers.criteria import criterion_of

# Without a discount, a loop that has not yet been seen to end would have no value at all.
_LARGEST_DISCOUNT = 1 - NEGLIGIBLE


class Estimate:
    """The learner keeps to the actions that it has tried in a state, if there are any."""

    def __init__(
        self, seen: Experience, n_own: Integers, n_others: Integers, discount: float, from_log: bool
    ) -> None:
        self._seen, self._discount = seen, min(discount, _LARGEST_DISCOUNT)
        self._shapes, self._from_log = (n_own, n_others), from_log
        self._is_undiscounted = not criterion_of(discount).contracts
        self._choices = np.repeat(np.arange(n_own.sum()), np.repeat(n_others, n_own))  # by entry
        self._states = np.repeat(np.arange(len(n_own)), n_own)  # by choice
        self._tried = np.bincount(self._choices, seen.visits) > 0
        self._kept = self._tried | (np.bincount(self._states, self._tried) == 0)[self._states]
        n_kept = np.bincount(self._states[self._kept])
        sizes = np.array([n_kept, n_others] if n_others.max() > 1 else [n_kept])
        actions = tuple(range(n.max()) for n in sizes)
        self._space = Space(range(len(n_own)), actions, ragged_layout(sizes, ranks(sizes.ravel())))
        self._moves, self._rewards = self._filled_in()

    def values(self) -> Floats:
        return self._solution(self._rewards)[1]

    def strategies(self, caution: float) -> Floats:
        """Flat, and optimal when each entry is taken to be `caution` standard errors worse."""
        rewards = self._rewards - caution * self._standard_errors() if caution else self._rewards
        return self._solution(rewards)[0]

    def _solution(self, rewards: Floats) -> tuple[Floats, Floats]:
        solution = self._solve(rewards)
        values = solution.values[0]
        strategies = 1 / np.bincount(self._states)[self._states] * self._kept
        strategies[self._tried] = solution.policies[0].probabilities[self._tried[self._kept]]
        if not self._is_undiscounted:
            return strategies, values
        earnings = rewards + self._discount * (self._moves @ np.append(values, 0))
        seen = self._seen.rewards, self._seen.transitions(len(values))
        return leave_loops(Entries(*self._shapes, earnings, *seen), strategies, values)

    def _standard_errors(self) -> Floats:
        future, visits = self._discount * np.append(self.values(), 0), self._seen.visits
        rows = owners(self._moves.indptr)
        surprise = future[self._moves.indices] - (self._moves @ future)[rows]
        squares = visits * np.bincount(rows, self._moves.data * surprise**2) + self._seen.squares
        # One try shows no spread, so the usual one stands in. It halves with each that agrees.
        usual = squares.sum() / (visits.sum() or 1) * 0.25 ** np.minimum(visits, 100)
        return np.sqrt(squares + usual) / (visits + 1)

    def _solve(self, rewards: Floats) -> Solution:
        kept, n_states = self._kept[self._choices], self._space.n_states
        paid = np.outer(rewards[kept], [1, -1][: self._space.n_players])
        outcomes = outcomes_from(self._moves[kept], paid, n_states)
        anywhere = np.full(n_states, 1 / n_states)
        return solve(Game(self._space, outcomes, anywhere, self._discount), progress=False)

    def _filled_in(self) -> tuple[Sparse, Floats]:
        """Sparse `[entry, next_state]` and the rewards, with a neutral guess for untried entries.

        Such an entry is the average of its own action against the others' moves that were seen. In
        a state never seen, each pays the average reward and ends the episode at the average rate.
        But a log stops only once: a state that it reaches more often and never leaves is an end.
        """
        from scipy import sparse

        seen, n_states, n_steps = self._seen, self._space.n_states, self._seen.visits.sum() or 1
        counts, was_tried = seen.transitions(n_states), seen.visits > 0
        entries = np.arange(len(was_tried))
        by_choice = sparse.csr_array((np.ones(len(entries)), (self._choices, entries)))
        guess = by_choice @ seen.rewards / np.maximum(by_choice @ was_tried, 1)
        guess[~self._tried] = seen.rewards @ seen.visits / n_steps

        unseen, arrivals = np.flatnonzero(~self._tried), np.asarray(counts.sum(axis=0), float)
        is_end = self._from_log & self._kept[unseen] & (arrivals[self._states[unseen]] > 1)
        ending, guess[unseen[is_end]] = np.where(is_end, 1, arrivals[-1] / n_steps), 0
        places = np.tile(unseen, 2), np.append(self._states[unseen], np.full(len(unseen), n_states))
        chances = np.append(1 - ending, ending)
        idling = sparse.csr_array((chances, places), (len(guess), n_states + 1))
        guessed = by_choice @ _normalised(counts) + idling
        moves = counts + sparse.diags_array(1.0 - was_tried) @ by_choice.T @ guessed
        return _normalised(moves.tocsr()), np.where(was_tried, seen.rewards, guess[self._choices])


def _normalised(rows: Sparse) -> Sparse:
    rows = rows.copy()
    rows.data /= rows.sum(axis=1)[owners(rows.indptr)]
    return rows
