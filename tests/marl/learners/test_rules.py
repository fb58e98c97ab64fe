"""The learners that reason about the others, each on games whose outcome is known."""

import numpy as np
import pytest

import games
import marl
import solvers
from tests.marl.helpers import random_steps
from tests.oracles import ragged_game

START = (2, 0), (2, 2)
THREE = np.random.default_rng(3).normal(size=(3, 2, 3, 4))


def start_values(match):
    return [own @ match.game.initial for own in match.values]


def fed(algorithm, game, steps):
    """Agents that have all watched the same random play. Interpreted, so that nothing compiles."""
    agents = [algorithm(seat) for seat in marl.seats(game)]
    for step in random_steps(game, steps):
        for agent in agents:
            agent.observe(step)
    return agents


def stage_of(agent):
    return agent.solved_stage(0)


@pytest.mark.parametrize("make", [marl.nash_q, marl.friend_q, marl.correlated_q])
def test_grid_game_1(make):
    match = marl.train(games.grid_game(1), make(exploration=1), steps=300_000)
    assert start_values(match) == pytest.approx([97.03, 97.03], abs=0.005)
    if make is not marl.friend_q:  # each friend expects the other to give way
        earned = solvers.evaluate(match.game, match.joint_policy).start_values
        assert earned == pytest.approx(97.03, abs=0.005)


def test_the_nash_q_values_of_grid_game_1():
    game = games.grid_game(1)
    match = marl.train(game, marl.nash_q(exploration=1), steps=300_000)
    assert game.legal_actions(START) == [["E", "N"], ["W", "N"]]
    table = match.agents[0].action_values(game.index(START))
    assert table == pytest.approx(np.array([[[95.06, 97.03], [97.03, 97.03]]] * 2), abs=0.005)


@pytest.mark.parametrize(("objective", "expected"), [(0, (98.01, 49.005)), (1, (49.005, 98.01))])
def test_grid_game_2_ends_in_the_chosen_equilibrium(objective, expected):
    learner = marl.nash_q(
        objective=objective, exploration=1, step_size=marl.visit_decay(1, delay=5)
    )
    match = marl.train(games.grid_game(2), learner, steps=1_000_000)
    assert start_values(match) == pytest.approx(expected, abs=1)
    assert solvers.evaluate(match.game, match.policies).start_values == pytest.approx(expected)


def test_foe_q_secures_nothing_in_littmans_grid_game_1():
    game = games.grid_game(1, moves_into_walls=True)
    match = marl.train(game, marl.foe_q(exploration=1), steps=1_000_000)
    assert start_values(match) == pytest.approx([0, 0], abs=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_friends_meet_at_a_best_entry_whatever_ties(seed):
    common = np.random.default_rng(seed).integers(2, size=(2, 3, 2))
    agents = fed(marl.friend_q(), games.matrix_game(common, common, common), 120)
    assert np.einsum(
        "ijk,i,j,k", common, *(stage_of(agent).strategy for agent in agents)
    ) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(10))
def test_nash_learners_choose_by_label_and_by_objective(seed):
    A, B = np.random.default_rng(seed).normal(size=(2, 3, 4))
    game, ends = games.matrix_game(A, B), [solvers.nash(A, B, label=n).values for n in range(7)]
    pure = [one.values for one in solvers.all_nash(A, B) if one.strategies[0].max() == 1]

    def values(**choice):
        return [stage_of(agent).values[0] for agent in fed(marl.nash_q(**choice), game, 100)]

    assert values(label=seed) == pytest.approx(ends[seed % 7])
    for objective, worth in {"welfare": sum, "minimum": min, "maximum": max}.items():
        assert worth(values(objective=objective)) == pytest.approx(max(map(worth, ends + pure)))
    assert values(objective="own") == pytest.approx(np.max(ends + pure, axis=0))


@pytest.mark.parametrize("objective", ["welfare", "minimum", "maximum", 2])
def test_correlated_q_with_three_players_learns_the_stage_games_equilibrium(objective):
    expected = solvers.correlated(*THREE, objective=objective)
    agents = fed(marl.correlated_q(objective=objective), games.matrix_game(*THREE), 300)
    for player, agent in enumerate(agents):
        assert stage_of(agent).values[0] == pytest.approx(expected.values[player])
        others = tuple({0, 1, 2} - {player})
        assert stage_of(agent).strategy == pytest.approx(expected.distribution.sum(axis=others))


@pytest.mark.parametrize(
    ("game", "objective", "values"),
    [
        (games.chicken(), "welfare", (5.25, 5.25)),
        (games.battle_of_the_sexes(), "minimum", (2.5, 2.5)),
        (games.battle_of_the_sexes(), "maximum", (3, 2)),
        (games.battle_of_the_sexes(), "own", (0, 0)),  # each goes to its own favourite
    ],
)
def test_correlated_learners_really_play_by_the_signal(game, objective, values):
    learner = marl.correlated_q(objective=objective, exploration=marl.linear_decay(1, 0, steps=999))
    match = marl.train(game, learner, steps=1000)
    earned = -(match.total_rewards - match.run(50_000).total_rewards) / 50_000
    assert earned == pytest.approx(values, abs=0.03)
    assert solvers.evaluate(game, match.joint_policy).start_values == pytest.approx(values)


def test_the_joint_policy_is_how_often_joint_actions_are_played():
    settled = {"exploration": marl.linear_decay(1, 0, steps=300)}
    players = [
        marl.correlated_q(**settled),
        marl.random_play(),
        marl.correlated_q(objective="minimum", **settled),
    ]
    match = marl.train(games.matrix_game(*THREE), players, steps=400)
    drawn = [tuple(agent.act(0) for agent in match.agents) for _ in range(4000)]
    for joint_action, chance in match.joint_policy[0].items():
        assert drawn.count(joint_action) / 4000 == pytest.approx(chance, abs=0.025)


def test_a_tournament_lets_correlated_learners_keep_their_signal():
    results = marl.tournament(games.chicken(), {"CE": marl.correlated_q()}, steps=500, seeds=1)
    standing = results.standings().loc["CE"]
    assert (standing["self_play_welfare"], standing["nash_conv"]) == pytest.approx(
        (10.5, 0), abs=1e-8
    )


@pytest.mark.parametrize(
    ("game", "equilibrium"),
    [
        (games.matching_pennies(), [1 / 2, 1 / 2]),
        (games.matrix_game([[3, -1], [-2, 1]]), [3 / 7, 4 / 7]),
    ],
)
def test_wolf_nears_the_mixed_equilibrium(game, equilibrium):
    for seed in range(5):
        match = marl.train(game, marl.wolf_phc(), steps=1_000_000, seed=seed)
        assert np.asarray(match.policies[0])[0] == pytest.approx(equilibrium, abs=0.03)


def test_wolf_learns_faster_while_it_loses():
    game = games.mdp([[0, 0]], np.ones((1, 2, 1)), discount=0)
    agent = marl.wolf_phc(winning_rate=0.01, losing_factor=3, step_size=1)(marl.seats(game)[0])
    for reward, expected in [(1, 0.53), (1, 0.54), (-1, 0.51)]:
        agent.observe(marl.Step(0, (0,), (reward,), 0))
        assert stage_of(agent).strategy == pytest.approx([expected, 1 - expected])


@pytest.mark.parametrize("make", [marl.wolf_phc, marl.joint_action_learner])
def test_against_a_fixed_opponent_they_learn_the_best_response(make):
    game = ragged_game(6)
    best = solvers.best_response(game, game.policy(0), 1)
    match = marl.train(game, [marl.random_play(), make()], steps=1_000_000)
    assert match.values[1] == pytest.approx(
        best.values, abs=0.15 if make is marl.wolf_phc else 0.03
    )
    assert solvers.evaluate(game, match.policies).values[1] == pytest.approx(best.values, abs=0.05)


def test_a_joint_action_learner_counts_what_two_others_do_together():
    game = games.matrix_game(*THREE)
    steps, agent = random_steps(game, 300), fed(marl.joint_action_learner(), game, 300)[1]
    replies = np.mean([THREE[1, step.actions[0], :, step.actions[2]] for step in steps], axis=0)
    assert stage_of(agent).values == pytest.approx([replies.max()])
    assert stage_of(agent).strategy.argmax() == replies.argmax()


def test_q_learning_comes_to_cooperate_with_tit_for_tat():
    game = games.repeated_game(games.prisoners_dilemma(), discount=0.9)
    match = marl.train(
        game, [marl.tit_for_tat(), marl.q_learning()], steps=50_000, episode_length=20
    )
    assert match.policies[0][(("cooperate", "defect"),)] == {"defect": 1}
    assert solvers.evaluate(game, match.policies).start_values == pytest.approx([30, 30])
    with pytest.raises(ValueError, match="repeated_game"):
        marl.train(games.chicken(), marl.tit_for_tat(), steps=1)
