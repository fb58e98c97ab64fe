import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import games
import solvers
from games.catalog import CATALOG

STEPS = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1), "stand": (0, 0)}


def play_soccer(state, moves, order, rows, columns, goal_rows, own_goals):
    """Littman's rules, one move at a time."""
    *cells, holder = state
    for mover in order:
        row, column = np.add(cells[mover], STEPS[moves[mover]]).tolist()
        if holder == mover and row in goal_rows and column in (-1, columns):
            scorer = 0 if column == -1 else 1
            if own_goals or scorer == mover:
                return None, (1, -1) if scorer == 0 else (-1, 1)
        if (row, column) == cells[1 - mover]:
            holder = 1 - mover
        elif 0 <= row < rows and 0 <= column < columns:
            cells[mover] = (row, column)
    return (*cells, holder), (0, 0)


@pytest.mark.parametrize("rules", [(4, 5, {1, 2}, True), (3, 2, {1}, False), (1, 3, {0}, True)])
def test_soccer_follows_the_written_rules(rules):
    game = games.soccer(*rules[:2], own_goals=rules[3])
    for state, moves in itertools.product(game.states, itertools.product(STEPS, repeat=2)):
        expected = Counter(play_soccer(state, moves, order, *rules) for order in [(0, 1), (1, 0)])
        assert {(to, paid): 2 * p for p, to, paid in game.outcomes_of(state, moves)} == expected


def test_soccer_starts_as_in_the_paper(soccer):
    starts = {state: p for state, p in zip(soccer.states, soccer.initial) if p}
    assert soccer.n_states == 760
    assert starts == {((1, 3), (2, 1), 0): 0.5, ((1, 3), (2, 1), 1): 0.5}


def test_an_absurd_size_is_refused():
    with pytest.raises(ValueError, match="the limit is"):
        games.soccer(1000, 1000)
    with pytest.raises(ValueError, match="the limit is"):
        games.random_game(10, [100] * 6)


@pytest.mark.parametrize("name", CATALOG)
def test_each_catalog_game_is_public_under_its_name(name):
    assert getattr(games, name)().name.startswith(name)


def test_matrix_games_pay_each_seat_its_own_payoff():
    assert games.prisoners_dilemma().outcomes_of(0, ["cooperate", "defect"]) == [(1, 0, (0, 5))]
    assert games.rock_paper_scissors().outcomes_of(0, ["rock", "scissors"]) == [(1, 0, (1, -1))]
    assert games.rock_paper_scissors().is_zero_sum
    assert not games.chicken().is_zero_sum


def test_a_random_game_depends_on_its_seed_alone():
    first, again, other = (games.random_game(5, (2, 3), seed=seed).outcomes for seed in (1, 1, 2))
    assert all(map(np.array_equal, first, again))
    assert not np.array_equal(first.rewards, other.rewards)
    assert all(len(set(row)) == 3 for row in first.next_state.reshape(-1, 3).tolist())


def test_the_couch_moves_only_on_agreement():
    game = games.couch(reward_probability=0.25)
    assert game.n_states == 11
    assert game.legal_actions((0, 0)) == [["S", "E"]] * 2
    assert game.outcomes_of((1, 0), ("N", "S")) == [(1, (1, 0), (0, 0))]
    assert game.outcomes_of((1, 0), ("S", "S")) == [
        (0.25, (2, 0), (1.5, 0.5)),
        (0.75, (2, 0), (0, 0)),
    ]
    assert game.outcomes_of((1, 2), ("E", "E")) == [(1, None, (20, 20))]


@pytest.mark.parametrize(("player", "row"), [(0, 2), (1, 0)])
def test_each_carrier_would_take_its_own_route_to_the_goal(player, row):
    game = games.couch()

    def obeyed(cell, move):
        return [(p, to, paid[player]) for p, to, paid in game.outcomes_of(cell, move * 2)]

    alone = games.Game.from_rules(
        (1, 0), lambda cell: game.legal_actions(cell)[:1], obeyed, discount=0.9
    )
    route = games.reachable_states(alone, solvers.solve(alone).policies)
    assert route == {(1, 0), (row, 0), (row, 1), (row, 2), (row, 3)}


def test_a_couch_on_the_users_grid():
    game = games.couch(rewards=[[[0, 7]], [[0, 8]]], start=(0, 0), goal=(0, 1))
    assert game.outcomes_of((0, 0), "EE") == [(1, None, (7, 8))]
    with pytest.raises(ValueError, match=r"goal \(1, 3\) must be .* of the 1 by 2 grid"):
        games.couch(rewards=np.ones((2, 1, 2)))


@pytest.mark.parametrize(
    ("discount", "cost"),
    [(0.25, 65.507189), (0.5, 191.414944), (0.75, 507.480838), (0.9, 1483.765751)],
)
def test_dynamic_location(discount, cost):
    game = games.dynamic_location(discount=discount)
    assert game.n_states == 16
    assert solvers.solve(game).values[0, game.index((1, 1))] == pytest.approx(-cost, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "steps"),
    [
        ({}, 11.660791),
        ({"gusts": "windy"}, 10.964609),
        ({"gusts": "nowhere"}, 7),
        ({"gusts": "nowhere", "moves": 4}, 15),
    ],
)
def test_windy_gridworld(options, steps):
    assert solvers.solve(games.windy_gridworld(**options)).start_values == pytest.approx(
        -steps, abs=1e-6
    )


def test_the_grid_games_have_their_published_sizes_and_values():
    first, second = games.grid_game(1), games.grid_game(2)
    assert (first.n_states, len(first.outcomes.start) - 1, second.n_states) == (57, 424, 56)
    assert solvers.solve(first).start_values == pytest.approx([97.03, 97.03], abs=0.005)
    start = (2, 0), (2, 2)
    assert first.outcomes_of(start, "EW") == [(1, start, (-1, -1))]
    assert sorted(second.outcomes_of(start, "NW")) == [
        (0.5, ((1, 0), (2, 1)), (0, 0)),
        (0.5, ((2, 0), (2, 1)), (0, 0)),
    ]
    assert [chance for chance, _, _ in second.outcomes_of(start, "NN")] == [0.25] * 4
    assert second.outcomes_of(((0, 0), (0, 2)), "EW") == [(1, None, (100, 100))]


def test_the_duopolys_prices_and_profits():
    game = games.pricing_duopoly(13)  # so that the second and the last but one are the two prices
    prices = game.actions[0]
    assert (prices[1], prices[-2]) == pytest.approx((1.472927, 1.924981), abs=1e-4)
    e = np.exp((2 - np.array([prices[2], prices[7]])) / 0.25)
    ((_, state, profits),) = game.outcomes_of(game.states[0], (prices[2], prices[7]))
    assert state == (prices[2], prices[7])
    assert profits == pytest.approx((np.array(state) - 1) * e / (1 + e.sum()), abs=1e-4)


def test_inventory_is_putermans_for_his_numbers():
    game = games.inventory(3, demand=[1 / 4, 1 / 2, 1 / 4])
    expected = [17.531810, 21.721254, 25.444156, 27.531810]
    assert solvers.solve(game).values[0] == pytest.approx(expected, abs=1e-6)


def test_a_repeated_game_remembers_its_last_rounds():
    game = games.repeated_game(games.chicken(), memory=2)
    first, second = ("swerve", "straight"), ("swerve", "swerve")
    assert game.n_states == 1 + 4 + 16
    assert game.outcomes_of((first, second), first) == [(1, (second, first), (2, 7))]
    assert games.repeated_game(memory=0).states == ((),)
    with pytest.raises(ValueError, match="limit"):
        games.repeated_game(memory=1000)


def test_patrol_on_a_users_graph():
    graph = nx.DiGraph([("hall", "vault"), ("vault", "hall"), ("vault", "exit")])
    graph.nodes["vault"]["value"] = 10
    game, state = games.patrol(graph, detection=0.75, penalty=2), ("hall", "vault")
    assert game.is_zero_sum
    assert game.legal_actions(("exit", "hall"))[0] == ["exit"]
    assert game.outcomes_of(state, state) == [(1, state, (-10, 10))]
    assert game.outcomes_of(state, ("hall", "exit")) == [(1, ("hall", "exit"), (0, 0))]
    assert game.outcomes_of(state, state[::-1]) == [
        (0.75, None, (2, -2)),
        (0.25, state[::-1], (0, 0)),
    ]
    assert game.outcomes_of(state, ("vault", "vault"))[1] == (0.25, ("vault", "vault"), (-10, 10))


def test_the_queue_costs_what_its_birth_and_death_chain_says():
    game = games.queue(
        3, arrival_rate=1, service_rates=[2, 5], service_costs=[3, 9], holding_cost=2
    )
    shares = 0.5 ** np.arange(4) / (15 / 8)  # at the rate of 2
    earned = solvers.evaluate(game, lambda _: 2, criterion="average").start_values[0]
    assert earned == pytest.approx(-3 - 2 * shares @ np.arange(4))
    with pytest.raises(ValueError, match="one of service_costs for each"):
        games.queue(service_rates=[1, 2])


def test_a_period_of_lost_sales():
    game, demand = games.lost_sales(3, capacity=9, mean_demand=2, penalty=7), np.arange(60)
    chances, left = stats.poisson.pmf(demand, 2), np.maximum(3 - demand, 0)
    outcomes = game.outcomes_of((3, 1, 4), (1,))
    expected = {(units + 1, 4, 1): chances[left == units].sum() for units in range(4)}
    assert {to: p for p, to, _ in outcomes} == pytest.approx(expected)
    cost = chances @ (left + 7 * np.maximum(demand - 3, 0))
    assert sum(p * paid[0] for p, _, paid in outcomes) == pytest.approx(-cost)
    with pytest.raises(ValueError, match="the limit is"):
        games.lost_sales(12)
