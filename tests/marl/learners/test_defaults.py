"""Problems on which plain textbook learners go wrong without a sign, under default settings."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import games
import marl
import solvers
from marl.calls import typeable_algorithms
from tests.marl.helpers import random_steps
from tests.oracles import best_values, ragged_game

few, seeds = settings(max_examples=12), st.integers(0, 10**6)
ALONE = [marl.q_learning(), marl.optimistic_vi(), marl.sfpl()]
OF_TWO = sorted(typeable_algorithms().keys() - {"sfpl", "random_play", "tit_for_tat", "foe_q"})


def house(rent, price):
    moves = [[[0, 1], [1, 0]], [[0, 1], [0, 1]]]
    labels = {"states": ["open", "sold"], "actions": ["sell", "rent"], "initial": {"open": 1}}
    return games.mdp([[price, rent], [0, 0]], moves, discount=0.8, **labels)


@few
@given(st.integers(-3, 3), st.integers(-20, 20))
def test_an_absorbing_state_is_an_end_by_hand_and_in_values(rent, price):
    game, right = house(rent, price), pytest.approx([max(5 * rent, price), 0], rel=0.02, abs=0.1)
    log = [("open", "sell", price, "sold"), ("open", "rent", rent, "open")] * 1500
    for algorithm in [marl.q_learning(initial_values=7), *ALONE[1:]]:
        assert marl.Learner(game, algorithm).feed(log).values == right
        assert marl.train(game, algorithm, steps=50).values[0][1] == 0
    assert marl.Learner(game.dynamics, marl.sfpl()).feed(log).values == right
    outline = games.Outline(game.states, game.actions, discount=0.8)
    assert marl.Learner(outline, marl.optimistic_vi()).feed(log).values == right


@few
@given(st.integers(3, 9), st.integers(1, 30))
def test_training_comes_back_from_states_of_no_return(length, circle):
    def outcomes(state, move):
        if state >= length:
            return [(1, length + (state + 1 - length) % circle, 1)]
        return [(1, max(state + move[0], 0), 0)]

    game = games.Game.from_rules(0, lambda _: [[-1, 1]], outcomes, discount=0.95)
    for algorithm in ALONE:
        match = marl.train(game, algorithm, steps=300_000, until_stable=30_000)
        assert [match.policies[0][state] for state in range(length)] == [{1: 1}] * length


def test_a_fixed_opponent_can_make_such_states_too():
    grudger = marl.scripted(
        lambda rounds, _: "defect" if rounds and "defect" in rounds[-1] else "cooperate"
    )
    start = (("cooperate", "cooperate"),)
    game = replace(games.repeated_game(), initial={start: 1})
    assert marl.train(game, [marl.q_learning(), grudger], steps=100_000).policies[0][start] == {
        "cooperate": 1
    }


def test_play_restarts_only_where_a_learner_needs_it():
    repeated = games.repeated_game()
    assert marl.train(repeated, marl.q_learning(), steps=2000).episodes > 50
    assert marl.train(repeated, marl.q_learning(), steps=2000, episode_length=10**9).episodes == 0
    assert marl.train(repeated, marl.tit_for_tat(), steps=2000).episodes == 0
    assert marl.train(games.inventory(), marl.q_learning(), steps=2000).episodes == 0


@pytest.mark.parametrize("name", OF_TWO)
@settings(max_examples=3)
@given(seed=seeds)
def test_actions_that_a_log_lacks_change_nothing_and_are_never_recommended(name, seed):
    rng = np.random.default_rng(seed)
    rewards, moves = -1 - rng.random((2, 2, 3, 3)), rng.dirichlet([1, 1], (2, 3, 3))
    whole = games.Game.from_arrays(rewards, moves, discount=0.5)
    shown = games.Game.from_arrays(rewards[..., :2, :2], moves[:, :2, :2], discount=0.5)
    agents = [getattr(marl, name)()(marl.seats(game)[seed % 2]) for game in (whole, shown)]
    for agent in agents:
        agent.keep_to_log()
        for step in random_steps(shown, 250):
            agent.observe(step)
    assert not agents[0].policy().reshape(2, 3)[:, 2].any()
    assert agents[0].values().max() < -1.9  # each step costs at least 1
    if "nash" not in name:  # whose choice of equilibrium goes by the range of the whole table
        assert agents[0].values() == pytest.approx(agents[1].values(), abs=0.02)


def test_steps_chosen_by_someone_else_are_a_log_also_after_restoring(tmp_path):
    outline = games.Outline(["on"], [["run", "scrap"]], discount=0.5)
    learner = marl.Learner(outline, marl.q_learning(step_size=1))
    learner.observe("on", "run", -1, "on")
    learner.save(tmp_path / "learner.npz")
    again = marl.Learner(outline, marl.q_learning(step_size=1)).restore(tmp_path / "learner.npz")
    again.observe("on", "run", -1, "on")
    assert (again.policy["on"], again.values) == ({"run": 1}, [-1.5])


def test_sfpl_does_not_hope_for_the_best_of_an_action_that_a_log_lacks():
    laws = {"work": [(1, 0, 1)], "bet": [(0.01, 0, 50), (0.99, 0, -5)]}
    game = games.Game.from_rules(0, lambda _: [list(laws)], lambda _, a: laws[a[0]], discount=0.5)
    learner = marl.Learner(game, marl.sfpl()).feed([(0, "work", 1, 0)] * 50)
    assert (learner.policy[0], learner.values) == ({"work": 1}, pytest.approx([2]))


@pytest.mark.parametrize("discount", [0.999, 0.9999])
@pytest.mark.parametrize("seed", range(2))
def test_patient_learners_reach_their_values(discount, seed):
    game = games.random_game(4, [2], successors=4, discount=discount, seed=seed)
    best = best_values(game, [None], 0)
    match = marl.train(game, marl.q_learning(), steps=2_000_000)
    assert match.values[0] == pytest.approx(best, abs=0.02 / (1 - discount))


def test_a_patient_learner_is_not_put_off_by_ends_that_exploring_leads_to():
    game = replace(house(1, 5000), discount=0.9999)
    match = marl.train(game, marl.q_learning(), steps=2_000_000)
    assert (match.policies[0]["open"], match.values[0][0]) == (
        {"rent": 1},
        pytest.approx(1e4, rel=0.01),
    )


@few
@given(st.integers(1, 4), st.sampled_from([1e-4, 1e-7, 1e-13]), seeds)
def test_no_policy_stays_in_an_endless_cheap_loop(circle, cost, seed):
    """The loop's exits cost from 1 to 2, so the way around it, for 0.5, is the best."""
    fees = 1 + np.random.default_rng(seed).random(circle)

    def outcomes(state, action):
        if state == "gate":
            return [(1, 0, 0)] if action == ("wait",) else [(1, None, -0.5)]
        return (
            [(1, (state + 1) % circle, -cost)] if action == ("wait",) else [(1, None, -fees[state])]
        )

    game = games.Game.from_rules("gate", lambda _: [["pay", "wait"]], outcomes, discount=1)
    for algorithm in ALONE:
        match = marl.train(game, algorithm, steps=5000, seed=seed)
        right = pytest.approx([-0.5] + [-fees.min()] * circle, abs=0.02)
        assert solvers.evaluate(game, match.policies).values[0] == right
        assert match.values[0] == right


def test_a_loop_that_costs_nothing_is_kept_unless_a_way_out_pays():
    for prize, value in [(-1, 0), (1, 1)]:
        laws = {"go": [(0.5, None, 2 * prize), (0.5, None, 0)], "wait": [(1, 0, 0)]}
        game = games.Game.from_rules(
            0, lambda _, laws=laws: [list(laws)], lambda _, a, laws=laws: laws[a[0]], discount=1
        )
        for algorithm in ALONE:
            policies = marl.train(game, algorithm, steps=5000).policies
            assert solvers.evaluate(game, policies).start_values == [value]


@pytest.mark.parametrize("name", ["minimax_q", "optimistic_vi", "correlated_q"])
def test_an_opponent_cannot_hold_a_learner_in_a_cheap_loop(name):
    def outcomes(_, moves):
        paid = -1 if moves[0] == "pay" else -1e-7 if moves[1] == "stay" else 1
        return [(1, 0 if moves == ("wait", "stay") else None, (paid, -paid))]

    game = games.Game.from_rules(
        0, lambda _: [["pay", "wait"], ["stay", "quit"]], outcomes, discount=1
    )
    match = marl.train(game, getattr(marl, name)(), steps=3000)
    assert solvers.evaluate(game, match.joint_policy).start_values == pytest.approx([-1, 1])


@pytest.mark.parametrize("name", [*OF_TWO, "random_play"])
def test_an_agent_of_another_game_or_seat_is_refused(name):
    agent = getattr(marl, name)()(marl.seats(ragged_game(0))[0])
    with pytest.raises(ValueError, match="made for a game with other states or actions"):
        marl.Match(ragged_game(1), [lambda _: agent, marl.random_play()])
    with pytest.raises(ValueError, match="made for a game with other states or actions"):
        marl.Learner(ragged_game(1), lambda _: agent)
    with pytest.raises(ValueError, match="made for player 0's seat"):
        marl.Match(ragged_game(0), lambda _: agent)
