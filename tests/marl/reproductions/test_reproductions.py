import re
from pathlib import Path
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest

import games
import marl
import solvers
from marl.reporting.intervals import interval
from marl.reproductions import REPRODUCTIONS, claims, littman


@pytest.mark.parametrize(
    ("own_goals", "expected"), [(False, (99.36, 11_325)), (True, (99.47, 12_457))]
)
def test_the_expected_test_scores_the_best_response_to_random_play(own_goals, expected):
    game = games.soccer(own_goals=own_goals)
    best = solvers.best_response(game, game.policy(1), 0).policy
    percent, decided = littman.ExpectedTest(game).score(best, game.policy(1))
    assert (round(percent, 2), round(decided)) == expected


def test_littmans_percentages_against_random_play(soccer):
    test = littman.ExpectedTest(soccer)
    for name, published in {"MR": 99.3, "MM": 99.3, "QR": 99.4, "QQ": 99.5}.items():
        runs = (
            marl.train(soccer, littman.TRAINING[name], steps=10**6, seed=seed) for seed in range(5)
        )
        won = [test.score(run.policies[0], soccer.policy(1))[0] for run in runs]
        assert np.mean(won) == pytest.approx(published, abs=0.5)


@pytest.mark.parametrize(
    ("samples", "verdict"),
    [([4, 5, 6], "holds"), ([-4, -5, -6], "fails"), ([-1, 5, 11], "undecided")],
)
def test_a_verdict_follows_the_interval(samples, verdict):
    assert claims.claim_above_zero("", "", samples).verdict == verdict


# The verdicts of docs/papers.md, in its order. A claim is CLOSE, and left open, unless its figure
# there lies at least three standard errors of a mean over two seeds from the nearest bound.
HOLDS, FAILS, CLOSE = "holds", "fails", ANY
VERDICTS = {
    "location": [CLOSE, HOLDS, HOLDS, HOLDS, HOLDS, CLOSE, CLOSE],
    "windy": [HOLDS, HOLDS, HOLDS],
    "soccer": [CLOSE, CLOSE, CLOSE, CLOSE, CLOSE, CLOSE, HOLDS, CLOSE],
    "couch": [FAILS, FAILS, FAILS, HOLDS, CLOSE, FAILS, HOLDS],
    "littman": [CLOSE, HOLDS, HOLDS, HOLDS, CLOSE, CLOSE, HOLDS, HOLDS],
    "grid_games": [HOLDS, HOLDS, CLOSE, HOLDS, CLOSE, HOLDS, HOLDS],
    "pricing": [HOLDS, CLOSE, CLOSE],
}


def mean_alone(by_seed):
    """The interval of two seeds is so wide that most verdicts would be undecided, right or wrong."""
    mean, margin = interval(by_seed)
    assert np.isfinite([mean, margin]).all()
    return mean, 0.0


@pytest.mark.filterwarnings("error::UserWarning")  # how matplotlib reports a collapsed layout
@pytest.mark.parametrize("name", REPRODUCTIONS)
def test_each_experiment_reaches_its_verdicts_and_writes_its_files(name, tmp_path, monkeypatch):
    monkeypatch.setattr(claims, "interval", mean_alone)
    found = REPRODUCTIONS[name].reproduce(tmp_path, range(2))
    assert [claim.verdict for claim in found] == VERDICTS[name]
    assert set(pd.read_csv(tmp_path / f"{name}.csv")["seed"]) == {0, 1}
    assert list(tmp_path.glob(f"{name}*.png"))

    manual = (Path(__file__).parents[3] / "docs" / "papers.md").read_text("utf-8")
    for claim, verdict in zip(found, VERDICTS[name]):
        row = re.escape(f"| {claim.claim} | {claim.measure} |") + r".*\| (\w+) \|"
        assert verdict in re.findall(row, manual)
