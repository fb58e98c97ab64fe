"""Slow, plain ways to the right answer, which share no code with the package's solvers."""

import itertools

import numpy as np
from scipy.optimize import linprog

import games


def game_value(A):
    return -_maximin(A).fun


def _maximin(A):
    rows, columns = A.shape
    return linprog(
        [0] * rows + [-1],
        A_ub=np.c_[-A.T, np.ones(columns)],
        b_ub=np.zeros(columns),
        A_eq=[[1] * rows + [0]],
        b_eq=[1],
        bounds=[(0, None)] * rows + [(None, None)],
    )


def induced_chain(game, policies):
    """Dense rewards `[player, state]` and transitions under policies that are read by label."""
    rewards, moves = np.zeros((game.n_players, game.n_states)), np.zeros((game.n_states,) * 2)
    for number, state in enumerate(game.states):
        for choices in itertools.product(*(policy[state].items() for policy in policies)):
            joint_action, chances = zip(*choices)
            for probability, next_state, paid in game.outcomes_of(state, joint_action):
                weight = probability * np.prod(chances)
                rewards[:, number] += weight * np.array(paid)
                if next_state is not None:
                    moves[number, game.index(next_state)] += weight
    return rewards, moves


def policy_values(game, policies):
    rewards, moves = induced_chain(game, policies)
    return np.linalg.solve(np.eye(game.n_states) - game.discount * moves, rewards.T).T


def best_values(game, policies, player):
    """The best response's values, by trying every deterministic policy."""
    best = np.full(game.n_states, -np.inf)
    for actions in itertools.product(*(game.legal_actions(s)[player] for s in game.states)):
        trial = list(policies)
        trial[player] = {state: {action: 1} for state, action in zip(game.states, actions)}
        best = np.maximum(best, policy_values(game, trial)[player])
    return best


def policy_iteration(rewards, moves, discount):
    """The optimal values of an MDP of dense arrays."""
    states, policy = np.arange(len(rewards)), rewards.argmax(axis=1)
    while True:
        system = np.eye(len(states)) - discount * moves[states, policy]
        values = np.linalg.solve(system, rewards[states, policy])
        earned = rewards + discount * moves @ values
        if (earned.max(axis=1) <= values + 1e-13 * abs(values)).all():
            return values
        policy = earned.argmax(axis=1)


def optimal_values(game):
    """Player 0's: in an MDP by trying all policies, and in a zero-sum game by Hoffman and Karp."""
    if game.n_players == 1:
        return best_values(game, [None], 0)
    values = np.zeros(game.n_states)
    for _ in range(50):
        policy = {state: _maximin_policy(game, state, values) for state in game.states}
        values, earlier = -best_values(game, [policy, None], 1), values
        if np.abs(values - earlier).max() < 1e-11:
            return values
    raise AssertionError("the oracle did not converge")


def _maximin_policy(game, state, values):
    def earned(joint_action):
        return sum(
            chance * (paid[0] + (0 if to is None else game.discount * values[game.index(to)]))
            for chance, to, paid in game.outcomes_of(state, joint_action)
        )

    rows, columns = game.legal_actions(state)
    stage = np.array([[earned((row, column)) for column in columns] for row in rows])
    return dict(zip(rows, _maximin(stage).x))


def ragged_game(seed, n_players=2, *, zero_sum=False, discount=0.8, n_states=4, ending=0.1):
    """A small game whose legal actions differ by state and seat, with noisy rewards and endings."""
    rng = np.random.default_rng(seed)
    states = [f"s{number}" for number in range(n_states)]

    def actions(state):
        pools = [list("abcd"[: 3 + player % 2]) for player in range(n_players)]
        return [rng.permutation(pool)[: rng.integers(1, len(pool)) + 1].tolist() for pool in pools]

    def outcomes(state, joint_action):
        chances = [*rng.dirichlet([1, 1]) * (1 - ending), ending]
        rewards = rng.normal(size=(3, n_players))
        if zero_sum:
            rewards[:, 1] = -rewards[:, 0]
        return zip(chances, [*rng.choice(states, 2).tolist(), None], rewards)

    start = dict.fromkeys(states, 1 / n_states)
    return games.Game.from_rules(start, actions, outcomes, discount=discount)


def random_policies(game, seed):
    rng = np.random.default_rng(seed)

    def mixed(legal):
        return dict(zip(legal, rng.dirichlet(np.ones(len(legal)))))

    return [
        {state: mixed(game.legal_actions(state)[player]) for state in game.states}
        for player in range(game.n_players)
    ]
