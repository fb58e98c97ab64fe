"""Hand-fused numba loops for games with all actions legal: what an expert would write.

Each returns the first player's policy. They use the package's own generator, which is faster than
numba's, and the same settings.
"""

import numpy as np
from numba import njit
from quantecon.game_theory.lemke_howson import _get_mixed_actions, _lemke_howson_capping
from quantecon.optimize import minmax

from games.play.streams import spawn_streams


def tables(game, player=0):
    """The game as dense arrays `[state, a0, ..., outcome]`."""
    start, probability, next_state, rewards = game.outcomes
    sizes = np.diff(start)
    item = start[:-1, None] + np.minimum(np.arange(sizes.max()), sizes[:, None] - 1)
    shape = (game.n_states, *map(len, game.actions), -1)
    thresholds = probability[item].cumsum(axis=1)
    dense = thresholds.reshape(shape), next_state[item].reshape(shape)
    return *dense, rewards[item, player].reshape(shape), np.flatnonzero(game.initial), game.discount


def stream(seed):
    return spawn_streams(seed, 1)[0]


@njit(inline="always")
def _outcome(thresholds, state, a, b, rng):
    chance, outcome = rng.random(), 0
    for k in range(thresholds.shape[3] - 1):
        outcome += thresholds[state, a, b, k] <= chance
    return outcome


@njit(inline="always")
def _step_size(schedule, visits):
    constant, delay, power = schedule
    if constant:
        return constant
    share = delay / (delay + visits)
    return share if power == 1 else share**power


@njit(_nrt=False)
def _q_learning(
    thresholds, next_states, rewards, starts, discount, q, visits, rng, schedule, steps
):
    state, n = -1, q.shape[2]
    for _ in range(steps):
        if state < 0:
            state = starts[rng.below(len(starts))]
        a = b = 0
        for player in range(2):
            if rng.random() < 0.2:
                action = rng.below(n)
            else:
                action, best, ties = 0, q[player, state, 0], 1
                for other in range(1, n):
                    if q[player, state, other] > best:
                        action, best, ties = other, q[player, state, other], 1
                    elif q[player, state, other] == best:
                        ties += 1
                        if rng.below(ties) == 0:
                            action = other
            a, b = b, action
        outcome = _outcome(thresholds, state, a, b, rng)
        next_state, reward = next_states[state, a, b, outcome], rewards[state, a, b, outcome]
        for player in range(2):
            future = 0.0
            if next_state >= 0:
                future = q[player, next_state, 0]
                for other in range(1, n):
                    future = max(future, q[player, next_state, other])
            action, target = (a, reward) if player == 0 else (b, -reward)
            size = _step_size(schedule, visits[player, state, action])
            visits[player, state, action] += 1
            q[player, state, action] += size * (
                target + discount * future - q[player, state, action]
            )
        state = next_state


def q_learning(dense, schedule, steps):
    q = np.zeros((2, *dense[0].shape[:2]))
    _q_learning(*dense, q, np.zeros(q.shape, np.int64), stream(0), schedule, steps)
    return np.eye(q.shape[2])[q[0].argmax(axis=1)]


@njit
def minimax_q(thresholds, next_states, rewards, starts, discount, rng, schedule, steps):
    """Each player keeps a strategy and a value for each state, and re-solves after its update."""
    n_states, n = thresholds.shape[:2]
    q, visits = np.zeros((2, n_states, n, n)), np.zeros((n_states, n, n), np.int64)
    values, strategies = np.zeros((2, n_states)), np.full((2, n_states, n), 1 / n)
    state = -1
    for _ in range(steps):
        if state < 0:
            state = starts[int(rng.random() * len(starts))]
        a = b = 0
        for player in range(2):
            left, action = rng.random(), 0
            for k in range(n - 1):
                left -= 0.2 / n + 0.8 * strategies[player, state, k]
                action += left >= 0
            a, b = b, action
        outcome = _outcome(thresholds, state, a, b, rng)
        next_state, reward = next_states[state, a, b, outcome], rewards[state, a, b, outcome]
        size = _step_size(schedule, visits[state, a, b])
        visits[state, a, b] += 1
        for player in range(2):
            own, other, target = (a, b, reward) if player == 0 else (b, a, -reward)
            if next_state >= 0:
                target += discount * values[player, next_state]
            q[player, state, own, other] += size * (target - q[player, state, own, other])
            values[player, state], strategy, _ = minmax(q[player, state])
            for k in range(n):
                strategies[player, state, k] = strategy[k]
        state = next_state
    return np.maximum(strategies[0], 0)


@njit(_nrt=False)
def _sfpl(
    thresholds, next_states, rewards, starts, discount, values, history, counts, visits, rng, steps
):
    """The last entry of `values` is zero, and the end of an episode, -1, points to it."""
    _, n_actions, n_outcomes = next_states.shape
    state = -1
    for _ in range(steps):
        if state < 0:
            state = starts[rng.below(len(starts))]
        n = visits[state]
        if n == 0 or rng.random() < np.sqrt(16 / (16 + n)):
            action = rng.below(n_actions)
        else:
            action, left = 0, rng.below(n)
            for k in range(n_actions - 1):
                left -= history[state, k]
                action += left >= 0
        chance, seen = rng.random(), 0
        for k in range(n_outcomes - 1):
            seen += thresholds[state, action, k] <= chance
        counts[state, seen] += 1
        visits[state] = n + 1
        best, reply, weight = -np.inf, 0, discount / (n + 1)
        for k in range(n_actions):
            future = 0.0
            for w in range(n_outcomes):
                future += counts[state, w] * values[next_states[state, k, w]]
            earned = rewards[state, k, 0] + weight * future
            if earned > best:
                best, reply = earned, k
        history[state, reply] += 1
        values[state] = best
        state = next_states[state, action, seen]


def sfpl(dense, steps):
    n_states, n_actions, n_outcomes = dense[0].shape
    values, history = np.zeros(n_states + 1), np.zeros((n_states, n_actions), np.int64)
    counts, visits = np.zeros((n_states, n_outcomes)), np.zeros(n_states, np.int64)
    _sfpl(*dense, values, history, counts, visits, stream(0), steps)
    return np.eye(n_actions)[history.argmax(axis=1)]


@njit
def nash_q(thresholds, next_states, rewards, other_rewards, starts, discount, rng, schedule, steps):
    """Each player keeps both tables, and follows one capped Lemke-Howson path after its update."""
    n_states, n = thresholds.shape[:2]
    q, visits = np.zeros((2, n_states, 2, n, n)), np.zeros((n_states, n, n), np.int64)
    values, strategies = np.zeros((2, n_states, 2)), np.full((2, n_states, n), 1 / n)
    tableaux = np.empty((n, 2 * n + 1)), np.empty((n, 2 * n + 1))
    bases = np.empty(n, np.int64), np.empty(n, np.int64)
    state = -1
    for _ in range(steps):
        if state < 0:
            state = starts[int(rng.random() * len(starts))]
        a = b = 0
        for player in range(2):
            a, b = b, rng.explore(strategies[player, state], 0.2)
        outcome = _outcome(thresholds, state, a, b, rng)
        next_state = next_states[state, a, b, outcome]
        size = _step_size(schedule, visits[state, a, b])
        visits[state, a, b] += 1
        for player in range(2):
            A, B = q[player, state, 0], q[player, state, 1]
            first, second = rewards[state, a, b, outcome], other_rewards[state, a, b, outcome]
            if next_state >= 0:
                first += discount * values[player, next_state, 0]
                second += discount * values[player, next_state, 1]
            A[a, b] += size * (first - A[a, b])
            B[b, a] += size * (second - B[b, a])
            _lemke_howson_capping((A, B), tableaux, bases, 0, 1000, 10)
            x, y = _get_mixed_actions(tableaux, bases)
            first = second = 0.0
            for i in range(n):
                strategies[player, state, i] = y[i] if player else x[i]
                for j in range(n):
                    first += x[i] * y[j] * A[i, j]
                    second += x[i] * y[j] * B[j, i]
            values[player, state, 0], values[player, state, 1] = first, second
        state = next_state
    return np.maximum(strategies, 0)
