import numpy as np
import pytest

import games
import solvers
from tests.oracles import best_values, game_value, ragged_game


@pytest.mark.parametrize(("discount", "value"), [(0.9, 0.21848444), (0.99, 0.32297214)])
def test_soccer(discount, value):
    game = games.soccer(discount=discount)
    solution = solvers.solve(game)
    kickoff = [game.index(((1, 3), (2, 1), holder)) for holder in (0, 1)]
    assert solution.values[:, kickoff] == pytest.approx(value * (2 * np.eye(2) - 1), abs=1e-8)
    assert solution.gap < 1e-9
    for player, policy in enumerate(solution.policies):
        assert solvers.exploitability(game, policy, player) < 1e-9


def one_state_game(rewards, staying, discount):
    def outcomes(_, joint_action):
        reward, stay = np.array(rewards)[joint_action], np.array(staying)[joint_action]
        return [(stay, 0, (reward, -reward)), (1 - stay, None, (reward, -reward))]

    return games.Game.from_rules(0, lambda _: [[0, 1], [0, 1]], outcomes, discount=discount)


def test_van_der_wals_game_on_which_newtons_method_cycles():
    game = one_state_game([[3, 6], [2, 1]], [[1, 1 / 3], [1, 1]], 0.75)
    assert solvers.solve(game).start_values == pytest.approx([8, -8], abs=1e-10)


@pytest.mark.parametrize("discount", [0.5, 0.9, 0.999])
def test_the_big_match(discount):
    def outcomes(state, joint_action):
        if state != "open":
            return [(1, state, (state, -state))]
        reward = int(joint_action[0] == joint_action[1])
        return [(1, reward if joint_action[0] else state, (reward, -reward))]

    game = games.Game.from_rules("open", lambda _: [[0, 1], [0, 1]], outcomes, discount=discount)
    solution = solvers.solve(game)
    assert solution.start_values[0] == pytest.approx(0.5 / (1 - discount), rel=1e-9)
    assert solution.policies[0]["open"][0] == pytest.approx(1 / (2 - discount))


def test_putermans_two_states():
    transitions = [[[0.5, 0.5], [0, 1]], [[0, 1], [0, 0]]]
    solution = solvers.solve(games.mdp([[5, 10], [-1, -np.inf]], transitions, discount=0.95))
    assert solution.values[0] == pytest.approx([-8.571429, -20], abs=1e-6)
    assert solution.policies[0][0] == {0: 1}


def test_putermans_inventory():
    rewards = [(0, -1, -2, -5), (5, 0, -3), (6, -1), (5,)]

    def outcomes(stock, order):
        left = [max(stock + order[0] - demand, 0) for demand in range(3)]
        return [(p, n, rewards[stock][order[0]]) for p, n in zip([0.25, 0.5, 0.25], left)]

    game = games.Game.from_rules(0, lambda stock: [range(4 - stock)], outcomes, discount=0.9)
    values = solvers.solve(game).values[0, [game.index(stock) for stock in range(4)]]
    assert values == pytest.approx([17.531810, 21.721254, 25.444156, 27.531810], abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("tolerance", [None, 0.3])
def test_the_gap_bounds_what_any_deviation_gains(seed, tolerance):
    for game in (ragged_game(seed, 1), ragged_game(seed, zero_sum=True)):
        solution = solvers.solve(game, tolerance=tolerance)
        earned = solvers.evaluate(game, solution.policies).values
        assert solution.gap <= (tolerance or 1e-10)
        assert abs(solution.values - solvers.solve(game).values).max() <= solution.gap + 1e-12
        for player in range(game.n_players):
            gain = best_values(game, solution.policies, player) - earned[player]
            assert gain.max() <= solution.gap + 1e-12


def test_values_satisfy_shapleys_equation():
    rng = np.random.default_rng(0)
    rewards, moves = rng.normal(size=(6, 3, 5)), rng.dirichlet(np.ones(6), (6, 3, 5))
    values = solvers.solve(
        games.Game.from_arrays([rewards, -rewards], moves, discount=0.99)
    ).values[0]
    assert values == pytest.approx(
        [game_value(A) for A in rewards + 0.99 * moves @ values], abs=1e-7
    )


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_unit_of_reward_does_not_matter(unit):
    game = one_state_game(np.array([[3, 6], [2, 1]]) * unit, [[1, 1 / 3], [1, 1]], 0.75)
    assert solvers.solve(game).start_values[0] / unit == pytest.approx(8, rel=1e-11)


def test_a_tolerance_that_cannot_be_certified_raises(soccer):
    with pytest.raises(solvers.SolverError, match="finer than rounding allows"):
        solvers.solve(soccer, tolerance=1e-30)


def test_values_that_overflow_raise():
    for game in (
        games.mdp([[1e308]], [[[1]]], discount=0.9),
        games.matrix_game([[1e308]], discount=0.9),
    ):
        with pytest.raises(solvers.SolverError, match="overflow"):
            solvers.solve(game)
