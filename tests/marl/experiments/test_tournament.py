import numpy as np
import pandas as pd
import pytest
from scipy import stats

import games
import marl
import solvers


def always(action):
    return marl.scripted(lambda state, player: action)


def test_a_zero_sum_table_that_can_be_worked_out_by_hand():
    entrants = {"rock": always("rock"), "paper": always("paper"), "random": marl.random_play()}
    standings = marl.tournament(games.rock_paper_scissors(), entrants, steps=1, seeds=2).standings()
    assert list(standings.index) == ["paper", "random", "rock"]
    assert list(standings["payoff"]) == pytest.approx([0.5, 0, -0.5])
    assert list(standings["exploitability"]) == pytest.approx([1, 0, 1])


def test_a_general_sum_table_that_can_be_worked_out_by_hand():
    entrants = {"kind": always("cooperate"), "mean": always("defect")}
    results = marl.tournament(games.prisoners_dilemma(), entrants, steps=1, seeds=1)
    assert results.standings()[results.measures].to_dict("index") == {
        "mean": {"payoff": 3, "self_play_welfare": 2, "nash_conv": 0},
        "kind": {"payoff": 1.5, "self_play_welfare": 6, "nash_conv": 4},
    }


@pytest.fixture(scope="module")
def game():
    return games.random_game(4, (2, 3), zero_sum=True)


ENTRANTS = {"Q": marl.q_learning(), "minimax-Q": marl.minimax_q()}


@pytest.fixture(scope="module")
def results(game):
    return marl.tournament(game, ENTRANTS, steps=100, seeds=[3, 5, 8], checkpoints=2)


def test_a_row_can_be_reproduced_with_train_and_evaluate(game, results):
    frame = results.to_frame().set_index(["seed", "steps", "entrant", "opponent", "player"])
    own, other = (marl.train(game, ENTRANTS[name], steps=50, seed=5).policies for name in ENTRANTS)
    row = frame.loc[5, 50, "Q", "minimax-Q", 1]
    assert len(frame) == 3 * 3 * 2 * 2 * 2
    assert row["payoff"] == solvers.evaluate(game, [other[0], own[1]]).start_values[1]
    assert row["exploitability"] == solvers.exploitability(game, own[1], 1)


def test_the_margin_is_a_t_interval_over_seeds(results):
    rows = results.to_frame().query("steps == 100 and entrant == 'Q' and opponent != 'Q'")
    by_seed = rows.groupby("seed")["payoff"].mean()
    low, high = stats.t.interval(0.95, 2, by_seed.mean(), stats.sem(by_seed))
    standing = results.standings().loc["Q"]
    assert standing["payoff"] + standing["payoff_margin"] * np.array([-1, 1]) == pytest.approx(
        [low, high]
    )


def test_curves_end_at_the_standings(results):
    lines = results.plot("exploitability").get_lines()
    assert [line.get_xdata().tolist() for line in lines] == [[0, 50, 100]] * 2
    assert lines[0].get_ydata()[-1] == results.standings().loc["Q", "exploitability"]


@pytest.mark.parametrize("actions", [[3], [2, 2, 2]])
def test_any_number_of_players(actions):
    game = games.random_game(2, actions)
    results = marl.tournament(game, {"random": marl.random_play()}, steps=1, seeds=1)
    uniform = solvers.evaluate(game, [game.policy(player) for player in range(len(actions))])
    assert results.standings().loc["random", "payoff"] == pytest.approx(uniform.start_values.mean())


def test_names_stay_text_in_files_and_plots(game, tmp_path):
    names = ["=1+1", r"$\bad$", "_hidden"]
    results = marl.tournament(game, dict.fromkeys(names, marl.random_play()), steps=1, seeds=1)
    paths = results.save(tmp_path)
    assert [path.name for path in paths] == ["results.csv", "payoff.png", "exploitability.png"]
    assert list(pd.read_csv(paths[0])["entrant"].unique()) == ["'=1+1", *names[1:]]
    assert [text.get_text() for text in results.plot().get_legend().get_texts()] == names


@pytest.mark.parametrize(
    ("entrants", "options", "message"),
    [
        ([marl.q_learning()], {}, "entrants must map names"),
        (ENTRANTS, {"seeds": [1, 1]}, "seeds lists 1 more than once"),
        (ENTRANTS, {"seeds": 0}, "seeds must be at least 1"),
        (ENTRANTS, {"checkpoints": 0}, "checkpoints must be at least 1"),
    ],
)
def test_bad_arguments_are_named(game, entrants, options, message):
    with pytest.raises(ValueError, match=message):
        marl.tournament(game, entrants, steps=1, **options)


def test_a_policy_that_never_reaches_the_goal_ranks_last():
    entrants = {"stuck": always("W"), "random": marl.random_play()}
    results = marl.tournament(games.windy_gridworld(), entrants, steps=1, seeds=2)
    assert list(results.standings()["payoff"] == -np.inf) == [False, True]
    assert len(results.plot().get_lines()) == 2
