import numpy as np
import pytest

import games
import solvers
from solvers.solution import sure_digits
from tests.oracles import best_values, game_value, optimal_values, policy_iteration, ragged_game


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


def putermans_inventory(discount):
    rewards = [(0, -1, -2, -5), (5, 0, -3), (6, -1), (5,)]

    def outcomes(stock, order):
        left = [max(stock + order[0] - demand, 0) for demand in range(3)]
        return [(p, n, rewards[stock][order[0]]) for p, n in zip([0.25, 0.5, 0.25], left)]

    return games.Game.from_rules(0, lambda stock: [range(4 - stock)], outcomes, discount=discount)


def test_putermans_inventory():
    game = putermans_inventory(discount=0.9)
    values = solvers.solve(game).values[0, [game.index(stock) for stock in range(4)]]
    assert values == pytest.approx([17.531810, 21.721254, 25.444156, 27.531810], abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("tolerance", [None, 0.3])
def test_the_gap_bounds_what_any_deviation_gains(seed, tolerance):
    for game in (ragged_game(seed, 1), ragged_game(seed, zero_sum=True)):
        solution = solvers.solve(game, tolerance=tolerance)
        earned = solvers.evaluate(game, solution.policies).values
        assert solution.gap <= (tolerance or 1e-10)
        assert abs(solution.values[0] - optimal_values(game)).max() <= solution.gap + 1e-10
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


@pytest.mark.parametrize(
    "method", ["modified_policy_iteration", "policy_iteration", "value_iteration"]
)
@pytest.mark.parametrize(("discount", "ending"), [(0, 0), (0.95, 0), (0.95, 0.1), (1, 0.1)])
def test_each_mdp_method(method, discount, ending):
    game = ragged_game(7, 1, discount=discount, ending=ending, n_states=5)
    solution = solvers.solve(game, method=method)
    assert solution.method == method
    assert solution.values[0] == pytest.approx(best_values(game, [None], 0), abs=1e-9)


@pytest.mark.parametrize("successors", [1, 2, 30])
@pytest.mark.parametrize("discount", [0.9, 0.9999])
def test_actions_that_were_passed_over_are_no_better(successors, discount):
    rng = np.random.default_rng(successors)
    rewards = rng.random((300, 6))
    moves = np.eye(300)[rng.integers(300, size=(300, 6, successors))].mean(axis=2)
    right = policy_iteration(rewards, moves, discount)
    for tolerance in (None, 0.01):
        solution = solvers.solve(games.mdp(rewards, moves, discount=discount), tolerance=tolerance)
        assert (abs(solution.values[0] - right) <= solution.gaps + 1e-11 * right).all()
        assert solution.gap <= (tolerance or 1e-5)


@pytest.mark.parametrize("method", ["newton", "shapley"])
def test_the_game_on_which_a_line_search_hangs(method):
    def outcomes(state, joint_action):
        if state == "start":
            return [(1, (0.5, -0.5)[joint_action[1]], (-(2**0.5) / 2, 2**0.5 / 2))]
        return [(1, state, (state, -state))]

    game = games.Game.from_rules("start", lambda _: [[0], [0, 1]], outcomes, discount=0.6)
    assert solvers.solve(game, method=method).start_values[0] == pytest.approx(-1.457107, abs=1e-6)


def test_soccer_with_hardly_any_discount():
    game = games.soccer(discount=0.9999)
    solution = solvers.solve(game, max_iterations=3000)
    assert max(solvers.exploitability(game, policy) for policy in solution.policies) < 1e-7


def test_a_constant_sum_is_one_that_play_cannot_change():
    A = np.array([[3, -1], [-2, 1]])
    game = games.matrix_game(A, 5 - A, discount=0.5)
    solution = solvers.solve(game)
    assert solution.method == "newton"
    assert solution.start_values == pytest.approx([2 / 7, 10 - 2 / 7])
    assert solvers.exploitability(game, [1, 0], 0) == pytest.approx(2 * (1 / 7 + 1))

    def outcomes(_, joint_action):  # each step is worth 2 in all, but one can end the game
        return [(1, None if joint_action[0] else 0, (1, 1))]

    stoppable = solvers.solve(
        games.Game.from_rules(0, lambda _: [[0, 1], [0]], outcomes, discount=0.5)
    )
    assert stoppable.method == "hybrid"
    assert stoppable.start_values == pytest.approx([2, 2])


@pytest.mark.parametrize(("n_players", "zero_sum"), [(1, False), (2, True), (2, False)])
@pytest.mark.parametrize("limit", [{"max_iterations": 1}, {"time_limit": 1e-9}])
def test_a_limit_raises_with_the_best_result_so_far(n_players, zero_sum, limit):
    size = 200 if n_players == 2 and not zero_sum else 20_000 // n_players**3
    game = games.random_game(size, [3] * n_players, zero_sum=zero_sum)
    with pytest.raises(solvers.LimitError, match=r"limit of 1 iterations|time_limit") as stopped:
        solvers.solve(game, **limit)
    best = stopped.value.best
    assert 1e-6 < best.gap < np.inf
    assert solvers.nash_conv(game, best.policies) <= n_players * best.gap


def test_a_long_solve_shows_progress(monkeypatch, capsys, soccer):
    monkeypatch.setattr("solvers.budget._QUIET_SECONDS", 0)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    solvers.solve(soccer, progress=False)
    assert not capsys.readouterr().err
    solvers.solve(soccer)
    assert "Solving: iteration" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "value_iteration"}, "method must be one of .*'newton'"),
        ({"tolerance": 0}, "tolerance must be a positive number"),
        ({"horizon": 0}, "horizon must be at least 1"),
        ({"horizon": 10**9}, "horizon=1,000,000,000 needs"),
    ],
)
def test_bad_options_are_named(soccer, options, message):
    with pytest.raises(ValueError, match=message):
        solvers.solve(soccer, **options)


def test_a_zero_sum_cycle_that_barely_discounts():
    game = games.Game.from_rules(
        0, lambda _: [[0], [0]], lambda s, _: [(1, 1 - s, (-1, 1))], discount=0.9999
    )
    assert solvers.solve(game, max_iterations=300).start_values == pytest.approx([-1e4, 1e4])


@pytest.mark.parametrize(("penalty", "discount"), [(1e6, 0.9), (1e9, 0), (1e8, 0.9)])
def test_the_gap_stays_true_beside_a_huge_penalty(penalty, discount):
    game = games.matrix_game([[1, -2, 0], [-penalty, 2, -penalty], [0, 0, 2]], discount=discount)
    solution = solvers.solve(game)
    assert abs(solution.start_values[0]) <= solution.gap < 1e-5


def test_an_mdp_at_the_edge_of_no_discount():
    rewards = [[2, 3], [3, -1], [-2, -3], [2, 3]]
    moves = np.eye(4)[
        [[[1, 3], [0, 2]], [[0, 3], [0, 2]], [[0, 1], [0, 2]], [[3, 3], [1, 1]]]
    ].mean(axis=2)
    game = games.mdp(rewards, moves, discount=1 - 1e-9)
    assert solvers.solve(game).values[0] == pytest.approx(best_values(game, [None], 0), rel=1e-4)


@pytest.mark.parametrize("discount", [0.9, 0.999])
def test_an_avoidable_penalty_state_blurs_no_other(discount):
    shop = games.inventory(4, discount=discount)

    def outcomes(state, action):
        if action == ("ruin",):
            return [(1, "ruined", -1e12 * (state == "ruined"))]
        return shop.outcomes_of(state, action)

    def actions(state):
        return [["ruin", *([] if state == "ruined" else shop.legal_actions(state)[0])]]

    game = games.Game.from_rules(0, actions, outcomes, discount=discount)
    solution, stocks = solvers.solve(game), [game.index(stock) for stock in shop.states]
    right = optimal_values(shop)
    assert solution.values[0, stocks] == pytest.approx(right, rel=1e-9)
    assert solvers.evaluate(game, solution.policies).values[0, stocks] == pytest.approx(
        right, rel=1e-9
    )
    assert solution.gaps[stocks].max() < 1e-9 * right.min()
    assert solution.gap == solution.gaps[game.index("ruined")]


def test_no_digit_is_shown_beyond_the_gap():
    assert [sure_digits(12.345678, gap) for gap in (0, 1e-3, 0.02)] == [
        "12.34568",
        "12.346",
        "12.3",
    ]
    assert sure_digits(-3.5e-16, 1e-13) == "0"
