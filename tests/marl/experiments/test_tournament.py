import numpy as np
import pandas as pd
import pytest
from scipy import stats

import games
import marl
import solvers
from marl.experiments import measures
from marl.experiments.statistics import paired_differences
from marl.reporting.intervals import interval
from tests.oracles import policy_values, ragged_game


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
    assert [path.name for path in paths] == [
        "results.csv",
        "report.html",
        "payoff.png",
        "exploitability.png",
    ]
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


def test_learning_together_is_a_match_between_the_two(game):
    # Learners of one type, since each new pair of types has to be compiled.
    entrants = {"Q": marl.q_learning(), "hopeful": marl.q_learning(initial_values=9, exploration=0)}
    results = marl.tournament(
        game, entrants, steps=100, seeds=[5], checkpoints=2, protocol="together"
    )
    frame = results.to_frame().set_index(["steps", "entrant", "opponent", "player"])
    policies = marl.train(game, [entrants["hopeful"], entrants["Q"]], steps=50, seed=5).policies
    row = frame.loc[50, "Q", "hopeful", 1]
    assert len(frame) == 3 * 2 * 2 * 2
    assert row["payoff"] == solvers.evaluate(game, policies).start_values[1]
    assert row["exploitability"] == solvers.exploitability(game, policies[1])
    assert row["payoff"] != frame.loc[50, "hopeful", "Q", 1]["payoff"]


@pytest.mark.parametrize("protocol", ["apart", "together"])
def test_with_three_players_the_opponent_takes_the_other_seats(protocol):
    payoffs = np.random.default_rng(0).normal(size=(3, 2, 2, 2))
    entrants = {"first": always(0), "second": always(1)}
    results = marl.tournament(
        games.matrix_game(*payoffs), entrants, steps=1, seeds=1, protocol=protocol
    )
    rows = results.to_frame().query("steps == 1").set_index(["entrant", "opponent", "player"])
    row = rows.loc["second", "first", 1]
    assert len(rows) == 2 * 2 * 3
    assert (row["payoff"], row["welfare"]) == pytest.approx(
        (payoffs[1, 0, 1, 0], payoffs[:, 0, 1, 0].sum())
    )
    for (_, opponent, seat), row in rows.iterrows():
        other = list(entrants).index(opponent)
        best = np.moveaxis(payoffs[seat], seat, 0)[:, other, other].max()
        assert row["regret"] == pytest.approx(best - row["payoff"])


def test_sweeps_become_columns_and_curves(tmp_path):
    entrants = marl.sweep(
        marl.q_learning, step_size=[0.5, 0.1], exploration=[1, marl.visit_decay(1)]
    )
    swept = marl.sweep(games.matching_pennies, discount=[0, 0.5])
    entrants |= {"random": marl.random_play()}
    results = marl.tournament(swept, entrants, steps=20, seeds=2, checkpoints=1, protocol="alone")
    frame = results.to_frame()
    assert len(frame) == 2 * 5 * 2 * 2 * 2
    row = frame.query("game_discount == 0.5 and step_size == 0.1 and exploration == 1").iloc[0]
    assert (
        row["algorithm"]
        == "q_learning(step_size=0.1, exploration=1, trace_decay=0.0, initial_values=0.0)"
    )
    assert (row["game"], row["version"]) == (
        "matching_pennies(discount=0.5)",
        frame.attrs["version"],
    )
    assert results.standings().loc[row["game"]].index[0] == "random"

    ax = results[row["game"]].plot_sweep("step_size")
    assert ax.get_legend().get_texts()[0].get_text() == "q_learning(exploration=1)"
    assert [line.get_xdata().tolist() for line in ax.get_lines()] == [[0.1, 0.5]] * 2
    with pytest.raises(ValueError, match="several games; pick one"):
        results.plot()
    with pytest.raises(ValueError, match="must list the values"):
        marl.sweep(marl.sarsa, exploration=marl.visit_decay(1))


def test_the_ranking_sees_through_circles_and_copies():
    moves = {"rock": "rock", "rock again": "rock", "paper": "paper", "scissors": "scissors"}
    entrants = {name: always(move) for name, move in moves.items()}
    results = marl.tournament(games.rock_paper_scissors(), entrants, steps=1, seeds=2)
    ranking = results.ranking()
    assert results.standings().index[0] == "paper"
    assert results.cross_table().loc["paper", list(moves)].tolist() == [1, 1, 0, -1]
    assert list(ranking["rating"]) == pytest.approx([0] * 4)
    assert ranking["weight"].groupby(moves).sum().tolist() == pytest.approx([1 / 3] * 3)
    assert results.plot_cross_table().get_yticklabels()[0].get_text() == "paper"


def test_small_payoffs_keep_their_digits_in_the_cross_table():
    game = games.matrix_game([[0, 0.0123], [-0.0123, 0]])
    entrants = {"first": always(0), "second": always(1)}
    cells = marl.tournament(game, entrants, steps=1, seeds=1).plot_cross_table().texts
    assert [cell.get_text() for cell in cells] == ["0.0000", "0.0123", "-0.0123", "0.0000"]


def test_differences_are_paired_t_tests(game):
    entrants = ENTRANTS | {"random": marl.random_play()}
    results = marl.tournament(game, entrants, steps=300, seeds=5, checkpoints=1)
    last = results.scores.query("steps == 300").pivot(
        index="seed", columns="entrant", values="exploitability"
    )
    found = results.differences("exploitability")
    for row in found.itertuples():
        test = stats.ttest_rel(last[row.entrant], last[row.other])
        assert (row.difference - row.margin, row.difference + row.margin) == pytest.approx(
            tuple(test.confidence_interval())
        )
        assert row.p_value == pytest.approx(test.pvalue)
    low, middle, high = sorted(found["p_value"])
    assert sorted(found["p_holm"]) == pytest.approx(
        np.minimum(np.maximum.accumulate([3 * low, 2 * middle, high]), 1)
    )


@pytest.mark.parametrize(
    ("differences", "expected"),
    [
        ([1], (1, np.nan, np.nan)),
        ([1, np.nan], (1, np.nan, np.nan)),
        ([np.nan, np.nan], (np.nan, np.nan, np.nan)),
        ([1, np.inf], (np.inf, np.nan, np.nan)),
        ([0, 0], (0, 0, 1)),
        ([2, 2], (2, 0, 0)),
        ([0.3, 0.1 + 0.2, 0.3], (0.3, 0, 0)),
    ],
)
def test_differences_without_a_spread(differences, expected):
    found = paired_differences(pd.DataFrame({"one": differences, "other": 0.0})).iloc[0]
    assert tuple(found[["difference", "margin", "p_value"]]) == pytest.approx(expected, nan_ok=True)


def test_one_record_adds_a_measure_to_rows_standings_and_files(tmp_path):
    envy = measures.Measure(
        name="worst_envy",
        meaning="the most that an opponent earns above it",
        column="envy",
        compute=lambda meeting: meeting.payoffs.max() - meeting.payoffs,
        summarise=lambda rows: rows.groupby(measures.SCORED_BY)["envy"].max(),
        lower_is_better=True,
    )
    entrants = {"kind": always("cooperate"), "mean": always("defect")}
    measures.MEASURES.insert(0, envy)
    try:
        marl.tournament(games.prisoners_dilemma(), entrants, steps=1, seeds=1, out=tmp_path)
        standings = marl.Results.load(tmp_path).standings()
    finally:
        measures.MEASURES.remove(envy)
    assert list(standings["worst_envy"].items()) == [("mean", 0), ("kind", 5)]
    assert envy.meaning in (tmp_path / "report.html").read_text("utf-8")
    # The others are found by name, though their places in the stored rows have changed.
    assert marl.Results.load(tmp_path).standings()["nash_conv"].to_dict() == {"mean": 0, "kind": 4}


def test_intervals_cover_the_true_value_95_times_in_100():
    """Sampled payoffs of a fixed policy, whose true value an independent evaluation gives."""
    game = ragged_game(0, 1)
    true = policy_values(game, [game.policy(0)])[0] @ game.initial
    results = marl.tournament(
        game, {"random": marl.random_play()}, steps=1, seeds=1000, episodes=10
    )
    samples = results.scores["payoff"].to_numpy()
    means, margins = np.transpose([interval(group) for group in samples.reshape(-1, 4)])
    assert np.mean(np.abs(means - true) <= margins) == pytest.approx(0.95, abs=0.025)


def test_a_live_environment_is_sampled():
    live = games.live(games.to_gymnasium(games.inventory(2, demand=[0, 1])), discount=0.5)
    results = marl.tournament(
        live, {"Q": marl.q_learning()}, steps=1000, seeds=2, checkpoints=1, episodes=3
    )
    assert results.standings().loc["Q", "payoff"] == pytest.approx(
        (-2 + 0.5 * 7) / (1 - 0.25), abs=1e-4
    )
    with pytest.raises(ValueError, match="has no model"):
        marl.tournament(live, {"Q": marl.q_learning()}, steps=1)


def test_a_rating_is_the_payoff_against_the_hardest_opponent():
    entrants = {"rock": always("rock"), "paper": always("paper")}
    ranking = marl.tournament(games.rock_paper_scissors(), entrants, steps=1, seeds=1).ranking()
    assert ranking.reset_index().to_numpy().tolist() == [["paper", 1, 0], ["rock", 0, -1]]
