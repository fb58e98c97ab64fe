import numpy as np
import pytest
from scipy import sparse

import games
import marl
import solvers
from tests.oracles import best_values, ragged_game
from tests.solvers.test_solving import one_state_game


def walk(**rules):
    """A deterministic MDP without discount, from `state={action: (next_state, reward)}`."""
    return games.Game.from_rules(
        dict.fromkeys(rules, 1 / len(rules)),
        lambda state: [rules[state]],
        lambda state, action: [(1, *rules[state][action[0]])],
        discount=1,
    )


@pytest.mark.parametrize("seed", range(4))
def test_games_that_always_end(seed):
    for game in (ragged_game(seed, 1, discount=1), ragged_game(seed, zero_sum=True, discount=1)):
        solution = solvers.solve(game)
        for player in range(game.n_players):
            best = best_values(game, solution.policies, player)
            assert solution.values[player] == pytest.approx(best, abs=1e-7)


def test_fergusons_game():
    game = one_state_game([[1, 3], [1, 2]], [[0.6, 0.2], [0.8, 0.4]], 1)
    assert solvers.solve(game).start_values[0] == pytest.approx(5 / 2**0.5, abs=1e-8)


def test_a_loop_that_pays_nothing_is_left_for_a_prize_but_not_for_a_fine():
    game = walk(
        a={"wait": ("a", 0), "on": ("b", 0)},
        b={"back": ("a", 0), "out": (None, 1)},
        c={"out": (None, -1), "wait": ("c", 0)},
    )
    solution = solvers.solve(game)
    assert solution.values.tolist() == [[1, 1, 0]]
    assert dict(solution.policies[0]) == {"a": {"on": 1}, "b": {"out": 1}, "c": {"wait": 1}}


@pytest.mark.parametrize("seed", range(25))
def test_the_total_is_the_limit_of_discounted_values(seed):
    rng = np.random.default_rng(seed)
    moves = np.eye(6)[rng.integers(6, size=(6, 3, 2))].mean(axis=2)
    rewards = -1.0 * rng.integers(2, size=(6, 3))
    moves[5], rewards[5], moves[:, 0] = np.eye(6)[5], 0, np.eye(6)[5]
    rewards[:5, 0] = rng.integers(-3, 3, size=5)
    total, nearly = (games.mdp(rewards, moves, discount=one) for one in (1, 1 - 1e-7))
    solution = solvers.solve(total)
    assert solution.values == pytest.approx(solvers.solve(nearly).values, abs=1e-4)
    assert solvers.evaluate(total, solution.policies).values == pytest.approx(solution.values)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (walk(a={"on": ("b", 2), "out": (None, 0)}, b={"back": ("a", -1)}), "gaining for ever"),
        (
            walk(a={"out": (None, 0)}, pit={"stay": ("pit", -1)}),
            "from state 'pit' play can neither",
        ),
        (games.matrix_game([[1, 2], [3, 4]], discount=1), "from state 0 play can neither"),
    ],
)
def test_an_unbounded_total_is_an_error_for_solvers_and_learners(game, message):
    with pytest.raises(solvers.UnboundedError, match=message):
        solvers.solve(game)
    with pytest.raises(solvers.UnboundedError, match=message):
        marl.train(game, marl.q_learning(), steps=1)


def test_a_zero_sum_game_that_one_player_can_milk_for_ever():
    with pytest.raises(solvers.SolverError, match="unbounded"):
        solvers.solve(one_state_game([[1, 1], [0, 0]], [[1, 1], [0, 0]], 1))


def test_a_policy_that_never_ends_is_worth_minus_infinity_only_where_it_matters():
    game = walk(a={"out": (None, 3)}, b={"on": ("c", 5)}, c={"stay": ("c", -1), "out": (None, 0)})
    values = solvers.evaluate(game, {"a": "out", "b": "on", "c": "stay"}).values
    assert values.tolist() == [[3, -np.inf, -np.inf]]
    swinging = walk(a={"on": ("b", 1)}, b={"on": ("a", -1)})
    with pytest.raises(solvers.UnboundedError, match="undefined"):
        solvers.evaluate(swinging, swinging.policy(0))


@pytest.mark.parametrize("make", [marl.q_learning, marl.sarsa])
@pytest.mark.parametrize("decay", [0, 0.5])
def test_learners_find_the_shortest_way(make, decay):
    game = games.windy_gridworld(gusts="nowhere", moves=4)
    algorithm = make(
        trace_decay=decay, step_size=0.3, exploration=marl.linear_decay(0.1, 0, steps=50_000)
    )
    policies = marl.train(game, algorithm, steps=100_000).policies
    assert solvers.evaluate(game, policies).start_values == pytest.approx(-15)


def test_a_huge_penalty_elsewhere_hides_no_gain():
    rules = {
        "desk": {
            "quit": [(1, None, 0)],
            "work": [(0.999, "desk", 1), (0.001, None, 1)],
            "jump": [(1, "pit", 0)],
        },
        "pit": {"land": [(1, None, -1e12)]},
    }
    game = games.Game.from_rules(
        "desk", lambda s: [rules[s]], lambda s, a: rules[s][a[0]], discount=1
    )
    assert solvers.solve(game).start_values == pytest.approx(1000)


def test_a_fair_bet_is_no_way_to_gain_for_ever():
    rules = {"bet": [(0.1, 0, 3), (0.3, 0, -1), (0.6, 0, 0)], "quit": [(1, None, 0)]}
    game = games.Game.from_rules(0, lambda _: [rules], lambda _, a: rules[a[0]], discount=1)
    assert solvers.solve(game).start_values == 0


@pytest.mark.parametrize("circle", [1, 3, 2000])
def test_a_prize_that_comes_once_in_a_billion_steps(circle):
    def outcomes(state, action):
        if action == ("wait",):
            return [(1 - 1e-9, (state + 1) % circle, 0), (1e-9, None, 5)]
        return [(1, None, 1)]

    game = games.Game.from_rules(0, lambda _: [["take", "wait"]], outcomes, discount=1)
    solution = solvers.solve(game)
    assert abs(solution.values - 5).max() <= solution.gap < 1e-9


def test_a_loop_whose_rewards_cancel_has_to_be_left():
    game = walk(a={"on": ("b", 1), "out": (None, -3)}, b={"back": ("a", -1), "out": (None, -2)})
    assert solvers.solve(game).values[0] == pytest.approx([-1, -2])


@pytest.mark.parametrize(("layers", "width"), [(1, 3000), (30, 100)])
def test_large_models_agree_with_plain_value_iteration(layers, width):
    rng, size = np.random.default_rng(layers), layers * width
    layer = np.arange(size)[:, None, None] // width + (rng.random((size, 3, 2)) < 0.1)
    to = np.minimum(layer * width + rng.integers(width, size=layer.shape), size)
    to = np.append(to, np.full(6, size))
    moves = sparse.csr_array((np.full(len(to), 0.5), (np.arange(len(to)) // 2, to)))
    rewards = np.append(-rng.random(3 * size), [0, 0, 0])
    solution = solvers.solve(games.mdp(rewards.reshape(-1, 3), moves, discount=1))
    right = np.zeros(size + 1)
    for _ in range(1000):
        right = (rewards + moves @ right).reshape(-1, 3).max(axis=1)
    assert (abs(solution.values[0] - right) <= solution.gaps + 1e-12).all()
    assert solution.gap < 1e-8
