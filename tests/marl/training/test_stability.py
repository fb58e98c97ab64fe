import numpy as np
import pytest

import games
import marl
from marl.reproductions import pricing
from tests.marl.helpers import Recorder

GAME = games.random_game(5, [3], seed=1)


def test_it_stops_just_when_no_greedy_action_has_changed_for_that_long():
    stable = marl.train(GAME, marl.q_learning(), steps=10**6, until_stable=100)
    replay, last_change = marl.Match(GAME, marl.q_learning()), 0
    while replay.steps - last_change < 100:
        if replay.policies != replay.run(1).policies:
            last_change = replay.steps
    assert stable.is_stable
    assert stable.steps == replay.steps > 100
    assert stable.run(50, until_stable=100).steps == replay.steps
    assert not stable.run(50).is_stable
    assert stable.steps == replay.steps + 50


@pytest.mark.parametrize("algorithm", [marl.q_learning(trace_decay=0.9), marl.sfpl()], ids=repr)
def test_pieces_equal_one_run_and_the_whole_policy_has_stayed(algorithm):
    whole = marl.train(GAME, algorithm, steps=10**6, until_stable=300)
    pieces = marl.Match(GAME, algorithm)
    while not pieces.is_stable:
        pieces.run(77, until_stable=300)
    assert pieces.steps == whole.steps
    assert marl.train(GAME, algorithm, steps=whole.steps - 300).policies == whole.policies


def test_steps_is_the_limit_and_tolerance_says_what_counts_as_a_move():
    options = {"steps": 5000, "until_stable": 1000}
    assert not marl.train(GAME, marl.q_learning(step_size=1), **options).is_stable
    assert marl.train(GAME, marl.q_learning(step_size=1), tolerance=1, **options).steps == 1000
    with pytest.raises(ValueError, match="needs an agent with a policy"):
        marl.train(GAME, lambda seat: Recorder(marl.sfpl()(seat)), **options)


def test_the_pricing_learners_gain_what_a_separate_implementation_found():
    """Its 0.857 has a spread of 0.105 a session, so the mean of 12 is within 0.09."""
    game = games.pricing_duopoly()
    gains = [pricing.session(game, seed)[0]["gain"] for seed in range(12)]
    assert np.mean(gains) == pytest.approx(0.857, abs=0.09)


def test_a_player_without_a_policy_is_not_watched():
    class Stubborn:
        def __init__(self, seat):
            pass

        def act(self, state):
            return 0

        def observe(self, step):
            pass

    players = [Stubborn, marl.q_learning()]
    assert marl.train(games.prisoners_dilemma(), players, steps=9999, until_stable=50).is_stable
