import subprocess
import sys

import pandas as pd
import pytest


@pytest.fixture
def marl(tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "marl", *arguments]
        return subprocess.run(
            command, cwd=tmp_path, capture_output=True, encoding="utf-8", errors="replace"
        )

    return run


def test_the_soccer_tournament(marl, tmp_path):
    done = marl("tournament", "soccer", "--steps", "2000", "--seeds", "2")
    assert done.returncode == 0, done.stderr
    (folder,) = (tmp_path / "results").iterdir()
    assert "minimax-SARSA" in done.stdout
    assert "0.581" in done.stdout  # random play's exploitability
    assert pd.read_csv(folder / "results.csv")["steps"].max() == 2000
    assert (folder / "exploitability.png").read_bytes().startswith(b"\x89PNG")


def test_other_results_are_never_overwritten(marl, tmp_path):
    command = ["tournament", "matching-pennies", "--steps", "10", "--out", "here", "--seeds"]
    assert marl(*command, "1").returncode == 0
    stored = (tmp_path / "here" / "results.csv").read_bytes()
    refused = marl(*command, "2")
    assert refused.returncode == 1
    assert "other settings" in refused.stderr
    assert (tmp_path / "here" / "results.csv").read_bytes() == stored


def test_a_mistake_gets_one_line(marl):
    refused = marl("tournament", "chess")
    assert refused.returncode == 1
    assert refused.stderr.startswith("marl: there is no game 'chess'; `marl list`")
    assert len(refused.stderr.splitlines()) == 1


def test_the_couch_tournament_has_nash_learners_and_general_sum_measures(marl):
    done = marl("tournament", "couch", "--steps", "1000", "--seeds", "2")
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout for text in ("Nash-Q", "Nash-SARSA", "nash conv", "welfare"))


def test_reproduce(marl, tmp_path):
    done = marl("reproduce", "couch", "--seeds", "2", "--out", "here")
    assert done.returncode == 0, done.stderr
    claims = pd.read_csv(tmp_path / "here" / "couch-claims.csv")
    assert set(claims["verdict"]) <= {"holds", "fails", "undecided"}
    assert pd.read_csv(tmp_path / "here" / "couch.csv")["seed"].nunique() == 2


def test_a_tournament_takes_any_game_and_algorithms_with_their_options(marl, tmp_path):
    game, learner = "repeated-game(chicken, memory=2)", "sarsa(exploration=visit_decay(0.5))"
    done = marl(
        "tournament", game, "-a", learner, "-a", "tit_for_tat", "--steps", "99", "--out", "o"
    )
    assert done.returncode == 0, done.stderr
    assert set(pd.read_csv(tmp_path / "o" / "results.csv")["entrant"]) == {learner, "tit_for_tat"}


def test_list(marl):
    shown = marl("list").stdout
    assert all(text in shown for text in ("soccer(rows=4", "wolf_phc(", "objective='welfare'"))


def test_solving_a_table(marl, tmp_path):
    table = "state,a_me,u_me,to_state\nnew,keep,10,old\nold,keep,1,old\nold,[b]sell,4,new: 0.5\n"
    (tmp_path / "machine.csv").write_text(table)
    refused = marl("solve", "machine.csv", "--discount", "0.5")
    assert (refused.returncode, len(refused.stderr.splitlines())) == (1, 1)
    assert "row 4" in refused.stderr
    assert "--rest-ends" in refused.stderr

    done = marl("solve", "machine.csv", "--discount", "0.5", "--rest-ends", "--out", "policy.csv")
    assert done.returncode == 0, done.stderr
    assert all(text in done.stdout for text in ("[b]sell", "13.71429", "Gap"))
    written = pd.read_csv(tmp_path / "policy.csv").set_index("state")
    assert written["value"].to_dict() == pytest.approx({"new": 96 / 7, "old": 52 / 7})


def test_solving_on_average_and_up_to_a_horizon(marl, tmp_path):
    table = "state,a_me,u_me,to_state\nnew,keep,10,old\nold,keep,1,old\nold,sell,-4,new\n"
    (tmp_path / "machine.csv").write_text(table)
    done = marl("solve", "machine.csv", "--criterion", "average")
    assert "bias" in done.stdout, done.stderr
    assert "Value from the start: 3\n" in done.stdout
    (tmp_path / "resale.csv").write_text("State;Value\nnew;20,5\n")
    options = "--discount", "1", "--horizon", "1", "--terminal-values", "resale.csv"
    assert "16.5" in marl("solve", "machine.csv", *options).stdout
    assert "would replace" in marl("solve", "machine.csv", *options, "--out", "resale.csv").stderr


def test_sweeps_on_a_file_and_a_failing_entrant(marl, tmp_path):
    (tmp_path / "coin.nfg").write_text('NFG 1 R "coin" { "a" "b" } { 2 2 } 1 -1 -1 1 -1 1 1 -1')
    entrants = "-a", "sarsa(step_size=0.5)", "-a", "sfpl", "-a", "random_play"
    sweeps = (
        "--sweep",
        "trace_decay=0,0.5",
        "--sweep",
        "backups=1",
        "--sweep-game",
        "discount=0,0.5",
    )
    done = marl(
        "tournament", "coin.nfg", *entrants, *sweeps, "--steps", "9", "--seeds", "2", "--out", "o"
    )
    assert done.returncode == 1
    assert "4 of the runs failed" in done.stderr
    assert (
        "sfpl(backups=1) on coin.nfg(discount=0), seeds [0, 1]: SFPL learns an MDP" in done.stderr
    )
    frame = pd.read_csv(tmp_path / "o" / "results.csv")
    assert set(frame["game_discount"]) == {0, 0.5}
    assert set(frame["entrant"]) == {
        "random_play",
        *(f"sarsa(step_size=0.5, trace_decay={d})" for d in (0, 0.5)),
    }
