import base64
import html
import itertools
import os
import re
import shutil
import subprocess

import pytest

import games
import marl
import solvers
from marl.reporting.replay import replay

NAMES = ["<script>alert(1)</script>", "$x_1$"]
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def results():
    entrants = dict.fromkeys(NAMES, marl.random_play())
    return marl.tournament(games.soccer(2, 4), entrants, steps=1, seeds=2)


@pytest.fixture(scope="module")
def report(results, tmp_path_factory):
    return results.save(tmp_path_factory.mktemp("report"))[1]


def test_it_holds_all_its_parts_and_names_stay_text(report):
    page = report.read_text("utf-8")
    assert all(
        f"<h3>{part}</h3>" in page for part in ("Standings", "Cross-table", "Policies", "Replay")
    )
    assert NAMES[0] not in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    curves = base64.b64decode(re.search(r"base64,([^\"]+)", page)[1]).decode()
    assert all(f">{html.escape(name)}</text>" in curves for name in NAMES)


@pytest.mark.skipif(BROWSER is None, reason="needs Chromium")
def test_in_a_browser_the_replay_plays_and_the_console_stays_empty(report, tmp_path):
    """The page's policy forbids every request, and the browser logs any that is tried."""
    quiet = [
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    as_root = ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0)
    options = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        f"--user-data-dir={tmp_path}",
        "--enable-logging=stderr",
    ]
    command = [
        BROWSER,
        *options,
        *quiet,
        *as_root,
        "--virtual-time-budget=900",
        "--dump-dom",
        report.as_uri(),
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=100)
    assert "CONSOLE" not in done.stderr
    assert "<output>Step 1: " in done.stdout
    assert f"0: {html.escape(NAMES[0])} and 1: {NAMES[1]}</option>" in done.stdout


def test_a_replay_follows_the_rules(soccer):
    frames = replay(
        soccer, [soccer.policy(0, lambda _: "W"), soccer.policy(1, lambda _: "stand")], 2
    )
    assert [frame["cells"] for frame in frames] == [
        [(1, column), (2, 1)] for column in (3, 2, 1, 0, -1)
    ]
    assert frames[-1]["caption"] == "W, stand; rewards 1, -1; the end"

    couch = games.couch()
    cells = [frame["cells"][0] for frame in replay(couch, [couch.policy(0), couch.policy(1)], 0)]
    assert all(abs(a - c) + abs(b - d) <= 1 for (a, b), (c, d) in itertools.pairwise(cells))


def test_notebook_displays_escape_labels(results):
    game = games.mdp([[1, 2]] * 12, [[[1] + [0] * 11] * 2] * 12, discount=0, actions=["<a>", "<b>"])
    solution = solvers.solve(game)
    for shown in (game, solution, solution.policies[0]):
        assert "&lt;b&gt;" in shown._repr_html_()
        assert "... 12 states" in shown._repr_html_()
    assert html.escape(NAMES[0]) in results._repr_html_()
