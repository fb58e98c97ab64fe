"""Without a discount, keeping a learned policy out of loops that never end.

A loop that costs next to nothing keeps whatever value it is given, so it can look better than any way
out for billions of steps. The transitions seen show such loops. Where a policy may run into one, it
takes the way out that gives up the least by the learner's own values.
"""

from typing import NamedTuple

import numpy as np

from games.precision import TOLERANCE
from games.storage.flat import Booleans, Floats, Integers, offsets, owners, ranks
from games.storage.transitions import Sparse
from solvers.bellman.graph import endless_classes, reaching
from solvers.bellman.rows import Model, model_of
from solvers.core.job import Job
from solvers.core.totals import best_total


class Entries(NamedTuple):
    """What a learner knows. A state's entries are its own actions by the others' joint actions."""

    n_own: Integers  # [state]
    n_others: Integers  # [state]
    values: Floats  # [entry]
    rewards: Floats  # [entry], the mean
    counts: Sparse  # sparse [entry, next_state], with a last column for the end of the episode


def leave_loops(entries: Entries, strategy: Floats, values: Floats) -> tuple[Floats, Floats]:
    """The flat strategy and the values by state, changed only where play may not end."""
    from scipy import sparse

    states = owners(offsets(entries.n_own))
    moves, rewards, earnings = _own_problem(entries, strategy, values)
    mixing = sparse.csr_array((strategy, (states, np.arange(len(states)))))
    chain, losses, gains = mixing @ moves, mixing @ (rewards < 0), mixing @ (rewards > 0)

    played = _graph(chain)
    endless = endless_classes(played) >= 0
    losing = reaching(played, endless & (losses > 0))
    resting = endless & ~losing & ~reaching(played, endless & (gains > 0))
    at_risk = losing | reaching(played, resting)
    if not at_risk.any():
        return strategy, values
    usable = np.isfinite(earnings)
    any_move = sparse.csr_array((usable * 1.0, (states, np.arange(len(states))))) @ moves
    leaves = any_move @ np.append(~at_risk, True) > 0
    at_risk &= reaching(
        _graph(any_move), leaves | resting
    )  # elsewhere no way out has been seen yet

    # Each state keeps its strategy, or switches to one action. A loop that pays nothing is worth 0.
    # The toll on each step makes staying in any other loop worse than every way out.
    toll = TOLERANCE * (np.abs(np.append(values, earnings[usable])).max() or 1)
    switches = np.flatnonzero(usable & at_risk[states])
    goes_on = at_risk & ~resting
    rows = sparse.vstack([_or_ending(chain, goes_on), moves[switches]], format="csr")
    regrets = np.minimum(earnings - values[states], 0)[switches] - 2 * toll
    keeping = np.where(resting, -values, -toll * goes_on)
    row_states = np.append(np.arange(len(values)), states[switches])
    taken, change = _best_rows(row_states, rows, np.append(keeping, regrets))

    switched = switches[taken[len(values) :]]
    mended = strategy * taken[: len(values)][states]
    mended[switched] = 1
    return mended, values + change


def _graph(moves: Sparse) -> Model:
    return model_of(np.arange(moves.shape[0] + 1), moves, np.zeros(moves.shape[0]))


def _own_problem(
    entries: Entries, strategy: Floats, values: Floats
) -> tuple[Sparse, Floats, Floats]:
    """Each own action's transitions, reward and value (-inf if untried), against the others' joint
    action that best explains the state's value."""
    n_own, n_others = entries.n_own, entries.n_others
    states, tried = owners(offsets(n_own)), entries.counts.sum(axis=1) > 0
    first_entry, first_column = offsets(n_others[states]), offsets(n_others)
    choices = owners(first_entry)
    columns = first_column[states[choices]] + ranks(n_others[states])
    column_states = owners(first_column)
    surplus = np.bincount(columns, strategy[choices] * entries.values) - values[column_states]
    unseen = np.bincount(columns, strategy[choices] * tried) == 0
    expected = np.lexsort((np.abs(surplus), unseen, column_states))[first_column[:-1]]
    picked = first_entry[:-1] + (expected - first_column[:-1])[states]

    # A rule that expects the worst of the others would expect it after a switch, too.
    worst = np.minimum.reduceat(np.where(tried, entries.values, np.inf), first_entry[:-1])
    least_surplus = np.minimum.reduceat(np.where(unseen, np.inf, surplus), first_column[:-1])
    is_wary = least_surplus >= surplus[expected]
    earnings = np.where(is_wary[states], worst, entries.values[picked])
    moves = _or_ending(entries.counts[picked], tried[picked])
    return moves, entries.rewards[picked], np.where(tried[picked], earnings, -np.inf)


def _or_ending(counts: Sparse, kept: Booleans) -> Sparse:
    """The rows that are kept as probabilities, and the others as a sure end of the episode."""
    from scipy import sparse

    ended = np.flatnonzero(~kept)
    places = ended, np.full(len(ended), counts.shape[1] - 1)
    shares = np.divide(1, counts.sum(axis=1), out=np.zeros(len(kept)), where=kept)
    endings = sparse.csr_array((np.ones(len(ended)), places), counts.shape)
    return sparse.diags_array(shares) @ counts + endings


def _best_rows(states: Integers, rows: Sparse, rewards: Floats) -> tuple[Booleans, Floats]:
    """Solve the problem with these rows, which come in any order. Return the rows taken, and values."""
    order = np.argsort(states, kind="stable")
    plan = best_total(model_of(offsets(np.bincount(states)), rows[order], rewards[order]), Job(int))
    return plan.strategies[np.argsort(order)] > 0, plan.values
