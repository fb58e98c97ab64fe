import numpy as np
import pytest
from scipy import sparse

import games
import solvers
from games.model.joint_policy import joint_play
from tests.oracles import best_values, policy_values, ragged_game, random_policies


@pytest.mark.parametrize("n_players", [1, 2, 3])
@pytest.mark.parametrize("discount", [0, 0.8, 0.9999])
def test_measures_agree_with_dense_algebra_and_brute_force(n_players, discount):
    game = ragged_game(n_players, n_players, discount=discount, n_states=3, ending=0.001)
    policies = random_policies(game, 0)
    earned = policy_values(game, policies)
    best = np.array([best_values(game, policies, player) for player in range(n_players)])
    assert solvers.evaluate(game, policies).values == pytest.approx(earned, rel=1e-9)
    assert solvers.nash_conv(game, policies) == pytest.approx(
        ((best - earned) @ game.initial).sum()
    )
    for player in range(n_players):
        response = solvers.best_response(game, policies, player)
        responding = [*policies[:player], response.policy, *policies[player + 1 :]]
        assert response.values == pytest.approx(best[player], rel=1e-9)
        assert policy_values(game, responding)[player] == pytest.approx(best[player], rel=1e-9)


def test_uniform_play_in_soccer(soccer):
    assert solvers.exploitability(soccer, soccer.policy(0)) == pytest.approx(0.581015, abs=1e-6)
    as_array = np.full((760, 5), 0.2)
    assert solvers.exploitability(soccer, as_array, player=1) == pytest.approx(0.581015, abs=1e-6)


def test_exploitability_counts_from_each_seats_own_value():
    game = games.matrix_game([[3, -1], [-2, 1]])  # worth 1/7
    assert solvers.exploitability(game, [1, 0], 0) == pytest.approx(1 / 7 + 1)
    assert solvers.exploitability(game, [1, 0], 1) == pytest.approx(3 - 1 / 7)


def test_a_long_cycle_that_barely_discounts():
    n, discount = 3000, 0.99999
    moves = sparse.csr_array((np.ones(n), (np.arange(n), np.random.default_rng(0).permutation(n))))
    game = games.mdp(np.ones((n, 1)), moves, discount=discount)
    assert solvers.evaluate(game, game.policy(0)).values == pytest.approx(
        1 / (1 - discount), rel=1e-9
    )


def test_a_large_chain_that_mixes_well():
    game = games.random_game(1500, [1], discount=0.9999)
    expected = policy_values(game, [game.policy(0)])
    assert solvers.evaluate(game, game.policy(0)).values == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda game: solvers.evaluate(game, game.policy(0)), "a policy for each of 2 players"),
        (lambda game: solvers.evaluate(game, [game.policy(0), None]), "no policy for player 1"),
        (lambda game: solvers.best_response(game, game.policy(0), 0), "given for player 1"),
        (lambda game: solvers.best_response(game, game.policy(0), 2), "player must be a number"),
        (lambda game: solvers.exploitability(game, game.policy(0)), "use nash_conv"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call(games.chicken())


def test_an_independent_joint_policy_is_measured_like_its_parts():
    game = ragged_game(7, 3)
    policies = game.profile(random_policies(game, 0))
    joint = joint_play(policies, {})
    assert solvers.evaluate(game, joint).values == pytest.approx(policy_values(game, policies))
    assert solvers.nash_conv(game, joint) == pytest.approx(solvers.nash_conv(game, policies))


def test_a_player_may_disobey_in_the_light_of_what_it_hears():
    """Told to go straight together, each swerves for 2 in place of 0; told to swerve, it gets 7 for 6."""
    game = games.chicken(discount=0.5)
    together = games.JointPolicy(game.space, [0.5, 0, 0, 0.5])
    assert together[0] == {("swerve", "swerve"): 0.5, ("straight", "straight"): 0.5}
    assert solvers.nash_conv(game, together) == pytest.approx(2 * 1.5 / 0.5)
    assert solvers.nash_conv(game, games.JointPolicy(game.space, [0.5, 0.25, 0.25, 0])) < 1e-12
    with pytest.raises(ValueError, match="other states or actions"):
        solvers.evaluate(games.stag_hunt(), together)
