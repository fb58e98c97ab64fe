from dataclasses import replace

import numpy as np
import pytest

import games
import marl
import solvers
from tests.marl.helpers import random_steps
from tests.oracles import game_value, ragged_game


def median_exploitability(game, algorithm, stops, seeds=5):
    matches = [marl.Match(game, algorithm, seed=seed) for seed in range(seeds)]
    return [
        np.median(
            [
                solvers.exploitability(game, one.run(stop - one.steps).agents[0].policy(), 0)
                for one in matches
            ]
        )
        for stop in stops
    ]


def test_it_learns_soccer_from_little_play(soccer):
    early, late = median_exploitability(soccer, marl.optimistic_vi(), [100_000, 300_000], seeds=7)
    assert early <= 0.05
    assert late <= 0.02


@pytest.mark.parametrize(
    "game", [games.random_game(50, (4, 4), zero_sum=True), games.patrol()], ids=repr
)
def test_it_needs_a_fifth_of_minimax_qs_steps(game):
    model_based = median_exploitability(game, marl.optimistic_vi(), [200_000])
    assert model_based <= median_exploitability(game, marl.minimax_q(), [1_000_000])


@pytest.mark.parametrize(
    "game", [ragged_game(4, zero_sum=True), ragged_game(4, 1), games.windy_gridworld()], ids=repr
)
def test_it_approaches_the_planners_solution(game):
    match, solution = marl.train(game, marl.optimistic_vi(), steps=300_000), solvers.solve(game)
    for player, values in enumerate(match.values):
        assert values @ game.initial == pytest.approx(
            solution.start_values[player], abs=0.05, rel=0.01
        )
        assert solvers.exploitability(game, match.policies[player]) < 0.05


def test_optimism_finds_what_random_moves_never_would():
    """Only thirty steps to the right in a row reach the prize, and any other pays a little."""

    def outcomes(state, joint_action):
        if joint_action == ("left",):
            return [(1, 0, 0.01)]
        return [(1, state + 1, 0)] if state < 30 else [(1, None, 100)]

    lock = games.Game.from_rules(0, lambda _: [["left", "right"]], outcomes, discount=0.99)
    assert (
        solvers.exploitability(
            lock, marl.train(lock, marl.optimistic_vi(), steps=50_000).policies[0]
        )
        < 1e-6
    )
    assert (
        solvers.exploitability(lock, marl.train(lock, marl.q_learning(), steps=50_000).policies[0])
        > 70
    )


def test_it_secures_the_games_value_against_an_opponent_that_keeps_to_one_move(soccer):
    match = marl.train(
        soccer,
        [marl.optimistic_vi(), marl.scripted(lambda *_: "N")],
        steps=30_000,
        episode_length=30,
    )
    best = solvers.best_response(soccer, match.policies, 0).start_value
    assert solvers.evaluate(soccer, match.policies).start_values[0] == pytest.approx(best, abs=0.01)


def test_it_learns_from_the_steps_alone():
    """It is seated at a game with the right sizes, and fed the steps of another."""
    payoffs = np.random.default_rng(0).normal(size=(3, 2, 3, 2))
    seat = replace(marl.seats(games.matrix_game(*0 * payoffs))[1], reveal_dynamics=None)
    agent = marl.optimistic_vi()(seat)
    assert agent.policy() == pytest.approx([1 / 3] * 3)
    for step in random_steps(games.matrix_game(*payoffs), 200):
        agent.observe(step)
    assert agent.values() == pytest.approx([game_value(payoffs[1].swapaxes(0, 1).reshape(3, 4))])


@pytest.mark.parametrize("scale", [1e-12, 1e12])
def test_the_unit_of_reward_does_not_matter(scale):
    game = games.random_game(10, (3, 3), zero_sum=True)
    scaled = replace(game, outcomes=game.outcomes._replace(rewards=scale * game.outcomes.rewards))
    policy = marl.train(scaled, marl.optimistic_vi(), steps=100_000).policies[0]
    assert solvers.exploitability(game, policy) < 0.05
