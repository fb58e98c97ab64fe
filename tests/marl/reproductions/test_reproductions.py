import numpy as np
import pandas as pd
import pytest

import games
import marl
import solvers
from marl.reproductions import REPRODUCTIONS, littman
from marl.reproductions.claims import claim_above_zero


@pytest.mark.parametrize(
    ("own_goals", "expected"), [(False, (99.36, 11_325)), (True, (99.47, 12_457))]
)
def test_the_referee_scores_the_best_response_to_random_play(own_goals, expected):
    game = games.soccer(own_goals=own_goals)
    best = solvers.best_response(game, game.policy(1), 0).policy
    percent, decided = littman.Referee(game).score(best, game.policy(1))
    assert (round(percent, 2), round(decided)) == expected


def test_littmans_percentages_against_random_play(soccer):
    referee = littman.Referee(soccer)
    for name, published in {"MR": 99.3, "MM": 99.3, "QR": 99.4, "QQ": 99.5}.items():
        runs = (
            marl.train(soccer, littman.TRAINING[name], steps=10**6, seed=seed) for seed in range(5)
        )
        won = [referee.score(run.policies[0], soccer.policy(1))[0] for run in runs]
        assert np.mean(won) == pytest.approx(published, abs=0.5)


@pytest.mark.parametrize(
    ("samples", "verdict"),
    [([4, 5, 6], "holds"), ([-4, -5, -6], "fails"), ([-1, 5, 11], "undecided")],
)
def test_a_verdict_follows_the_interval(samples, verdict):
    assert claim_above_zero("", "", samples).verdict == verdict


@pytest.mark.filterwarnings("error::UserWarning")  # how matplotlib reports a collapsed layout
@pytest.mark.parametrize("name", REPRODUCTIONS)
def test_each_experiment_writes_its_table_and_pictures(name, tmp_path):
    claims = REPRODUCTIONS[name].reproduce(tmp_path, range(2))
    assert claims
    assert np.isfinite([(claim.mean, claim.margin) for claim in claims]).all()
    assert set(pd.read_csv(tmp_path / f"{name}.csv")["seed"]) == {0, 1}
    assert list(tmp_path.glob(f"{name}*.png"))
