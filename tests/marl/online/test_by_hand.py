import numpy as np
import pandas as pd
import pytest

import games
import marl
import solvers
from tests.marl.helpers import recorded, tables
from tests.oracles import ragged_game

SHOP = games.Outline(
    ["007", "full"], lambda state: [["wait", "order"][: 1 + (state == "007")]], discount=0.5
)


def labelled(game, step):
    actions = tuple(own[action] for own, action in zip(game.actions, step.actions))
    following = None if step.terminated else game.states[step.next_state]
    return {
        "state": game.states[step.state],
        "action": actions,
        "reward": step.rewards,
        "next_state": following,
        "truncated": step.truncated,
    }


def test_by_hand_it_does_what_it_does_in_a_match():
    game = ragged_game(2)
    recorder = marl.train(game, recorded(marl.sarsa()), steps=300, seed=5, episode_length=9).agents[
        1
    ]
    by_hand, log = marl.Learner(game, marl.sarsa(), player=1, seed=5), []
    for step in recorder.steps:
        log.append(labelled(game, step))
        assert by_hand.act(log[-1]["state"]) == log[-1]["action"][1]
        by_hand.observe(**log[-1])
    rows = [
        (state, *actions, *paid, following, cut)
        for state, actions, paid, following, cut in map(dict.values, log)
    ]
    frame = pd.DataFrame(
        rows, columns=["state", "a_0", "a_1", "u_0", "u_1", "next_state", "truncated"]
    )
    fed = [marl.Learner(game, marl.sarsa(), player=1).feed(one) for one in (log, frame)]
    assert tables(by_hand.agent, game) == tables(recorder.agent, game)
    from_log = marl.sarsa()(marl.seats(game)[1])
    from_log.keep_to_log()
    for step in recorder.steps:
        from_log.observe(step)
    for learner in fed:
        assert tables(learner.agent, game) == tables(from_log, game)


def test_a_log_in_a_file(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text(
        "Week 1\nState;Action;Reward;Next_State;Done\nfull;wait;4;007;true\n007;order;-0,5;full;\n"
    )
    learner = marl.Learner(SHOP, marl.q_learning()).feed(path)
    assert (learner.values.tolist(), learner.policy["007"]) == ([1.5, 4], {"order": 1})

    path.write_text(
        "state,action,reward,next_state\nfull,wait,9,\nfull,order,1,\nhalf,wait,1,\n007,wait,x,\n"
    )
    with pytest.raises(
        ValueError, match=r"(?s)row 3: .*no action 'order'.*row 4: unknown state.*row 5: 'x' is not"
    ):
        learner.feed(path)
    assert learner.values.tolist() == [1.5, 4]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (("7", "wait", 1, "full"), "unknown state"),
        (("007", "wait", 1, "empty"), "unknown state"),
        (("full", "order", 1, "full"), "no action 'order' in state 'full'"),
        (("007", "wait", np.nan, "full"), "reward must be a finite number"),
        (("007", "wait", {0: 5}, "full"), "reward must be a finite number"),
        (("007", "wait", "1", "full"), "reward must be a finite number"),
        (("007", "wait", (1, 2), "full"), "reward must be a finite number"),
    ],
)
def test_a_bad_step_is_named(step, message):
    with pytest.raises(ValueError, match=message):
        marl.Learner(SHOP, marl.q_learning()).observe(*step)


def test_sfpl_on_a_column_of_demand_agrees_with_estimate_then_solve():
    demand = np.random.default_rng(0).choice(3, 2000, p=[0.25, 0.5, 0.25])
    estimated = games.inventory(3, demand=np.bincount(demand) / 2000)
    learner = marl.Learner(estimated.dynamics, marl.sfpl(pooled=True, backups=4)).replay(demand)
    solution = solvers.solve(estimated)
    assert learner.policy == solution.policies[0]
    assert learner.values == pytest.approx(solution.values[0], abs=0.05)
    with pytest.raises(ValueError, match="disturbance number 1 is 7"):
        learner.replay([0, 7])


def test_sfpl_is_told_the_disturbance_where_a_step_does_not_show_it():
    learner = marl.Learner(games.inventory(3, demand=[0.25, 0.5, 0.25]), marl.sfpl())
    learner.observe(0, 2, -2.0, 1)
    learner.observe(0, 1, 1.0, 0, disturbance=2)
    assert [p for p, _, _ in learner.agent.estimated_game(learner.problem).outcomes_of(0, [0])] == [
        0,
        0.5,
        0.5,
    ]
    with pytest.raises(ValueError, match="several disturbances fit"):
        learner.observe(0, 1, 1.0, 0)
    with pytest.raises(ValueError, match="no outcome like this step"):
        learner.observe(0, 1, 1.0, 1, disturbance=2)


def test_a_restored_learner_goes_on_alike(tmp_path):
    first, path = marl.Learner(SHOP, marl.q_learning(), seed=3), tmp_path / "shop.npz"
    first.feed([("007", first.act("007"), 1, "full")]).save(path)
    second = marl.Learner(SHOP, marl.q_learning()).restore(path)
    assert [first.act("007") for _ in range(50)] == [second.act("007") for _ in range(50)]
    with pytest.raises(ValueError, match="other states or actions"):
        marl.Learner(games.Outline("ab", [["go"]], discount=0.5), marl.q_learning()).restore(path)
    with pytest.raises(ValueError, match="its algorithm is 'q_learning', not 'sarsa'"):
        marl.Learner(SHOP, marl.sarsa()).restore(path)


def test_how_a_log_says_that_an_episode_has_stopped():
    steps = pd.DataFrame(
        [("full", "wait", 1, "full")] * 2, columns=["state", "action", "reward", "next_state"]
    )
    for flags, value in [
        ({"done": 1}, 1),
        ({"terminal": 1}, 1),
        ({"done": 1, "truncated": 1}, 1.5),
    ]:
        assert (
            marl.Learner(SHOP, marl.q_learning(step_size=1)).feed(steps.assign(**flags)).values[1]
            == value
        )
    with pytest.raises(ValueError, match="row 0: a step is a tuple"):
        marl.Learner(SHOP, marl.q_learning()).feed([("full", "wait", 1, "full", True)])
