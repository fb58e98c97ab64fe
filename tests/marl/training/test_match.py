import itertools
import pickle
import signal
import threading
from collections import Counter

import numpy as np
import pytest

import games
import marl
import solvers
from tests.marl.helpers import random_steps, tables
from tests.oracles import ragged_game


def test_one_seed_gives_one_result(soccer):
    first, again, other = (
        marl.train(soccer, marl.minimax_q(), steps=5000, seed=s) for s in (1, 1, 2)
    )
    assert tables(first.agents[0], soccer) == tables(again.agents[0], soccer)
    assert tables(first.agents[0], soccer) != tables(other.agents[0], soccer)


def test_a_run_in_pieces_equals_one_run_even_when_watched():
    game, players = ragged_game(0), [marl.minimax_q(trace_decay=0.8), marl.sarsa()]
    whole = marl.train(game, players, steps=3000, episode_length=7)
    pieces = marl.train(game, players, steps=0, episode_length=7)
    for _ in range(300):
        assert len(pieces.run(10).policies) == 2
    assert (pieces.steps, pieces.episodes) == (3000, whole.episodes)
    assert [tables(a, game) for a in pieces.agents] == [tables(a, game) for a in whole.agents]


def test_steps_follow_the_games_law():
    game = ragged_game(1, n_states=2)
    steps = random_steps(game, 20_000, episode_length=5)
    seen = Counter((step.state, step.actions, step.disturbance) for step in steps)
    tried = Counter((step.state, step.actions) for step in steps)
    length = 0
    for step, following in itertools.pairwise(steps):
        labels = [actions[number] for actions, number in zip(game.actions, step.actions)]
        chance, to, paid = game.outcomes_of(game.states[step.state], labels)[step.disturbance]
        n = tried[step.state, step.actions]
        assert abs(seen[step.state, step.actions, step.disturbance] / n - chance) < 2 / n**0.5
        assert (step.rewards, step.terminated) == (paid, to is None)
        assert step.next_state == (-1 if to is None else game.index(to))
        length += 1
        assert step.truncated == (length == 5 and to is not None)
        if step.terminated or step.truncated:
            length = 0
        else:
            assert following.state == step.next_state


def test_episodes_start_from_the_initial_distribution():
    game = games.mdp(np.ones((3, 1)), np.eye(3)[:, None], discount=0.5, initial=[0.2, 0, 0.8])
    starts = Counter(step.state for step in random_steps(game, 5000, episode_length=1))
    assert starts.keys() == {0, 2}
    assert starts[0] / 5000 == pytest.approx(0.2, abs=0.02)


def test_an_absorbing_state_that_pays_nothing_ends_the_episode():
    game = games.mdp([[1, 2], [0, 0]], [[[0, 1]] * 2] * 2, discount=0.9, initial=[1, 0])
    match = marl.train(game, marl.q_learning(), steps=100)
    assert match.episodes == 100
    assert match.values[0].tolist() == [2, 0]


def test_fixed_scripted_and_random_players():
    game = games.rock_paper_scissors()
    rock = marl.scripted(lambda state, player: "rock")
    paper = game.policy(1, {0: "paper"})
    assert marl.train(game, [rock, paper], steps=10).total_rewards.tolist() == [-10, 10]
    assert marl.train(game, marl.fixed([0, 0, 1], paper), steps=10).total_rewards.tolist() == [
        10,
        -10,
    ]
    assert marl.train(game, [np.eye(3)[:1], marl.q_learning()], steps=300).policies[1] == paper
    assert marl.train(game, marl.random_play(), steps=0).values == (None, None)


def test_a_challenger_learns_the_best_response():
    game = ragged_game(2)
    match = marl.train(game, [marl.random_play(), marl.q_learning()], steps=1_000_000)
    expected = solvers.best_response(game, game.policy(0), 1).values
    assert match.values[1] == pytest.approx(expected, abs=0.03)


def test_progress_counts_up_to_the_steps(soccer):
    reports = []
    marl.Match(soccer, marl.q_learning()).run(100_000, progress=lambda *told: reports.append(told))
    assert len(reports) > 1
    assert reports == sorted(set(reports))
    assert reports[-1] == (100_000, 100_000)


def test_ctrl_c_leaves_the_match_usable(soccer):
    marl.train(soccer, marl.minimax_q(), steps=1)
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt) as interrupt:
        marl.train(soccer, marl.minimax_q(), steps=10**12)
    match = interrupt.value.match.run(1000)
    unbroken = marl.train(soccer, marl.minimax_q(), steps=match.steps)
    assert tables(match.agents[1], soccer) == tables(unbroken.agents[1], soccer)
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


@pytest.mark.parametrize(
    ("players", "options", "message"),
    [
        ([marl.q_learning()], {}, "players has 1 entries for 2 seats"),
        (marl.q_learning, {}, r"must be called first: marl.q_learning\(\)"),
        ("Q", {}, "player 0 must be an algorithm"),
        (lambda seat: 3, {}, "needs act and observe"),
        (marl.q_learning(), {"steps": -1}, "steps must be at least 0"),
        (marl.q_learning(), {"steps": 1.5}, "steps must be a whole number"),
        (marl.q_learning(), {"seed": None}, "seed must be a whole number"),
        (marl.q_learning(), {"episode_length": 0}, "episode_length must be at least 1"),
    ],
)
def test_bad_arguments_are_named(players, options, message):
    with pytest.raises(ValueError, match=message):
        marl.train(games.chicken(), players, **{"steps": 1} | options)


def test_a_pickled_match_goes_on_as_the_original_does():
    game = ragged_game(0)
    match = marl.train(game, marl.q_learning(), steps=100)
    copy = pickle.loads(pickle.dumps(match, protocol=5))
    assert tables(copy.run(100).agents[0], game) == tables(match.run(100).agents[0], game)
