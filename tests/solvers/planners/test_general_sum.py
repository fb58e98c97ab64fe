import numpy as np
import pytest

import games
import solvers
from tests.oracles import best_values, policy_values, ragged_game


def seeded_arrays(seed):
    """Two or three players and up to 20 states. Odd seeds tie payoffs and move deterministically."""
    rng = np.random.default_rng(seed)
    n_players, n_states = 2 + seed // 2 % 2, rng.integers(1, 21)
    shape = (n_states, *rng.integers(2, 7 - n_players, n_players))
    if seed % 2:
        return rng.integers(3, size=(n_players, *shape)), np.eye(n_states)[
            rng.integers(n_states, size=shape)
        ]
    return rng.random((n_players, *shape)), rng.dirichlet(np.full(n_states, 0.3), shape)


def largest_gain(rewards, transitions, discount, policies):
    """What the best deviation gains in any state, by dense policy iteration."""
    gain, states = 0, np.arange(len(transitions))
    for player, own in enumerate(policies):
        table = np.concatenate([rewards[player][..., None], discount * transitions], axis=-1)
        for other in reversed(range(len(policies))):
            if other != player:
                table = np.einsum(
                    "sa...,sa->s...", np.moveaxis(table, 1 + other, 1), policies[other]
                )

        def values_of(policy, table=table):
            played = np.einsum("sak,sa->sk", table, policy)
            return np.linalg.solve(np.eye(len(states)) - played[:, 1:], played[:, 0])

        earned = best = values_of(own)
        for _ in range(30):
            best = values_of(np.eye(own.shape[1])[(table @ np.r_[1, best]).argmax(axis=1)])
        gain = max(gain, (best - earned).max())
    return gain


@pytest.mark.parametrize("first", range(0, 500, 50))
def test_five_hundred_seeded_games(first):
    for seed in range(first, first + 50):
        rewards, transitions = seeded_arrays(seed)
        discount = (0.9, 0.95, 0.5)[seed % 3]
        solution = solvers.solve(games.Game.from_arrays(rewards, transitions, discount=discount))
        gain = largest_gain(
            rewards, transitions, discount, list(map(np.asarray, solution.policies))
        )
        assert gain <= solution.gap + 1e-12 < 1e-6, seed


@pytest.mark.parametrize("method", ["hybrid", "homotopy"])
def test_nosde_whose_only_stationary_equilibrium_is_mixed(method):
    paid = {(1, "keep"): (1, 0), (1, "send"): (0, 3), (2, "keep"): (3, 1), (2, "send"): (0, 0)}

    def actions(state):
        return [["keep", "send"] if state == owner else ["wait"] for owner in (1, 2)]

    def outcomes(state, joint_action):
        action = joint_action[state - 1]
        return [(1, state if action == "keep" else 3 - state, paid[state, action])]

    solution = solvers.solve(
        games.Game.from_rules(1, actions, outcomes, discount=0.75), method=method
    )
    assert solution.policies[0][1]["send"] == pytest.approx(2 / 3)
    assert solution.policies[1][2]["send"] == pytest.approx(5 / 12)
    assert solution.values == pytest.approx(np.array([[4, 16 / 3], [16 / 3, 4]]))


@pytest.mark.parametrize("n_players", [2, 3, 4])
@pytest.mark.parametrize("discount", [0, 0.8, 1])
def test_ragged_games_that_end(n_players, discount):
    game = ragged_game(n_players, n_players, discount=discount, n_states=2)
    solution = solvers.solve(game, method="homotopy")
    assert solution.values == pytest.approx(policy_values(game, solution.policies))
    for player in range(n_players):
        assert best_values(game, solution.policies, player) == pytest.approx(
            solution.values[player], abs=1e-7
        )


def test_three_player_matching_pennies_has_only_its_mixed_equilibrium():
    a, b, c = np.indices((2, 2, 2))
    solution = solvers.solve(games.matrix_game(a == b, b == c, c != a))
    assert np.array(list(map(np.asarray, solution.policies))) == pytest.approx(0.5)


def test_the_homotopy_agrees_with_the_zero_sum_solver_on_a_large_sparse_game():
    game = games.random_game(610, (2, 1), zero_sum=True, discount=0.5)
    assert solvers.solve(game, method="homotopy").values == pytest.approx(
        solvers.solve(game).values, abs=1e-8
    )


@pytest.mark.parametrize("seed", [0, 2, 3])
def test_each_players_unit_of_reward_is_its_own(seed):
    rewards, transitions = seeded_arrays(seed)
    units = np.array([1e-12, 1e12, 1][: len(rewards)]).reshape(-1, *[1] * (rewards.ndim - 1))
    solution = solvers.solve(games.Game.from_arrays(rewards * units, transitions, discount=0.9))
    assert largest_gain(rewards, transitions, 0.9, list(map(np.asarray, solution.policies))) < 1e-6


@pytest.mark.parametrize("seed", range(3))
def test_a_hundred_strongly_coupled_states(seed):
    game = games.random_game(100, (4, 4), discount=0.95, seed=seed)
    solution = solvers.solve(game, max_iterations=1500)
    assert solvers.nash_conv(game, solution.policies) < 1e-7


@pytest.mark.parametrize("method", ["hybrid", "homotopy"])
def test_a_forbidden_action_excuses_no_gain(method):
    game = games.matrix_game([[3, 0], [5, 1], [-1e10] * 2], [[3, 5], [0, 1], [0, 0]], discount=0.9)
    assert solvers.solve(game, method=method).start_values == pytest.approx([10, 10], abs=1e-3)
