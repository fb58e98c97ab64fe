from collections import Counter, defaultdict

import numpy as np
import pytest

import games
import marl
import solvers
from tests.marl.helpers import random_steps, recorded, tables
from tests.oracles import game_value, ragged_game

ALGORITHMS = ["q_learning", "sarsa", "minimax_q", "minimax_sarsa", "nash_q", "nash_sarsa"]
OTHERS = [
    "watkins_q",
    "expected_sarsa",
    "friend_q",
    "correlated_q",
    "joint_action_learner",
    "wolf_phc",
]


def textbook(name, game, player, steps, *, step_size, trace_decay, start):
    """Each update as its paper writes it: Q[state][player][row, column], with dense traces."""
    independent, on_policy = name in ("q_learning", "sarsa"), name.endswith("sarsa")
    legal = [game.legal_actions(state) for state in game.states]
    shapes = [
        [len(own) if p == player or not independent else 1 for p, own in enumerate(both)]
        for both in legal
    ]
    Q = [np.full((2, *shape), start) for shape in shapes]
    traces, visits = defaultdict(float), Counter()

    def place(step):
        labels = [game.actions[p][action] for p, action in enumerate(step.actions)]
        spot = [legal[step.state][p].index(label) for p, label in enumerate(labels)]
        return step.state, *np.minimum(spot, np.array(shapes[step.state]) - 1)

    def entry(state, row, column):
        return Q[state][:, row, column].copy()

    def V(state):
        if name.startswith("nash"):
            return np.array(solvers.nash(*Q[state]).values)
        own = Q[state][0] if player == 0 else Q[state][1].T
        return np.full(2, own.max() if independent else solvers.minimax(own).value)

    for step, following in zip(steps, steps[1:] + [None]):
        here = place(step)
        if step.terminated:
            future = 0
        elif on_policy and not step.truncated:
            if following is None:
                break
            future = entry(*place(following))
        else:
            future = V(step.next_state)
        target = np.array(step.rewards) + game.discount * future
        own_error = target - entry(*here)
        earlier_error = own_error if on_policy else target - V(step.state)
        for spot in traces:
            traces[spot] *= game.discount * trace_decay
            Q[spot[0]][:, *spot[1:]] += step_size(visits[spot]) * traces[spot] * earlier_error
        visits[here] += 1
        Q[here[0]][:, *here[1:]] += step_size(visits[here]) * own_error
        traces[here] += 1
        if step.terminated or step.truncated:
            traces.clear()
    order = [player, 1 - player] if name.startswith("nash") else [player]
    return [q[order] if player == 0 else q[order].transpose(0, 2, 1) for q in Q]


@pytest.mark.parametrize("name", ALGORITHMS)
@pytest.mark.parametrize("trace_decay", [0, 0.7])
@pytest.mark.parametrize(
    ("schedule", "step_size"), [(0.3, lambda n: 0.3), (marl.visit_decay(0.7), lambda n: n**-0.7)]
)
def test_each_learner_equals_its_textbook_form(name, trace_decay, schedule, step_size):
    game = ragged_game(0)
    algorithm = getattr(marl, name)(step_size=schedule, trace_decay=trace_decay, initial_values=0.5)
    # Episodes are short enough that no trace fades below the cutoff.
    match = marl.train(game, recorded(algorithm), steps=400, episode_length=12)
    for player, recorder in enumerate(match.agents):
        options = {"step_size": step_size, "trace_decay": trace_decay, "start": 0.5}
        for state, expected in enumerate(textbook(name, game, player, recorder.steps, **options)):
            assert recorder.agent.action_values(state) == pytest.approx(expected, abs=1e-9)


def test_dropping_faded_traces_changes_little():
    game = ragged_game(1, ending=0, n_states=20)
    match = marl.train(game, recorded(marl.sarsa(step_size=0.1, trace_decay=0.7)), steps=500)
    recorder = match.agents[0]
    options = {"step_size": lambda n: 0.1, "trace_decay": 0.7, "start": 0.0}
    for state, expected in enumerate(textbook("sarsa", game, 0, recorder.steps, **options)):
        assert recorder.agent.action_values(state) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", [*ALGORITHMS, *OTHERS])
def test_compiled_interpreted_and_hand_stepped_runs_agree(name):
    game, algorithm = ragged_game(2), getattr(marl, name)(trace_decay=0.5)
    compiled = marl.train(game, algorithm, steps=300, seed=5, episode_length=9)
    interpreted = marl.train(game, recorded(algorithm), steps=300, seed=5, episode_length=9)
    assert compiled.is_compiled
    assert not interpreted.is_compiled
    for seat in marl.seats(game, seed=5):
        by_hand, recorder = algorithm(seat), interpreted.agents[seat.player]
        for step in recorder.steps:
            assert by_hand.act(step.state) == step.actions[seat.player]
            by_hand.observe(step)
        learned = tables(compiled.agents[seat.player], game)
        assert learned == tables(recorder.agent, game) == tables(by_hand, game)


@pytest.mark.parametrize("name", ["q_learning", "minimax_q", "minimax_sarsa"])
def test_swapping_seats_swaps_the_result(name):
    rng = np.random.default_rng(0)
    rewards, moves = rng.normal(size=(2, 3, 2, 4)), rng.dirichlet(np.ones(3), (3, 2, 4))
    game = games.Game.from_arrays(rewards, moves, discount=0.9)
    swapped = games.Game.from_arrays(
        rewards[::-1].swapaxes(2, 3), moves.swapaxes(1, 2), discount=0.9
    )
    first, second = (
        getattr(marl, name)()(marl.seats(game)[0]),
        getattr(marl, name)()(marl.seats(swapped)[1]),
    )
    for step in random_steps(game, 200):
        first.observe(step)
        second.observe(step._replace(actions=step.actions[::-1], rewards=step.rewards[::-1]))
    assert tables(first, game) == tables(second, swapped)


def test_a_jump_in_a_log_counts_as_a_truncation():
    game = ragged_game(3)
    steps = random_steps(game, 200, episode_length=3)
    marked, unmarked = (marl.sarsa(trace_decay=0.9)(marl.seats(game)[0]) for _ in range(2))
    for step, following in zip(steps, steps[1:] + steps[-1:]):
        marked.observe(step)
        jumps = following is not step and following.state != step.next_state
        unmarked.observe(step._replace(truncated=False) if jumps else step)
    assert tables(marked, game) == tables(unmarked, game)


@pytest.mark.parametrize(
    ("name", "n_players"), [("q_learning", 1), ("minimax_q", 2), ("nash_q", 2)]
)
def test_off_policy_learners_approach_the_planners_values(name, n_players):
    game = ragged_game(4, n_players, zero_sum=n_players == 2)
    match = marl.train(game, getattr(marl, name)(exploration=0.5), steps=1_000_000)
    assert np.array(match.values) == pytest.approx(solvers.solve(game).values, abs=0.03)


def test_minimax_treats_several_others_as_one_opponent():
    payoffs = np.random.default_rng(0).normal(size=(3, 2, 3, 2))
    match = marl.train(
        games.matrix_game(*payoffs), recorded(marl.minimax_q(exploration=1)), steps=300
    )
    for player, recorder in enumerate(match.agents):
        own_first = np.moveaxis(payoffs[player], player, 0)
        expected = game_value(own_first.reshape(len(own_first), -1))
        assert recorder.agent.values() == pytest.approx([expected])


def test_the_default_minimax_q_learns_soccer(soccer):
    matches = (
        marl.train(soccer, marl.minimax_q(), steps=3_000_000, seed=seed) for seed in range(5)
    )
    assert np.median([solvers.exploitability(soccer, one.policies[0]) for one in matches]) <= 0.06


def test_nash_learners_with_equal_tables_choose_one_equilibrium():
    match = marl.train(games.battle_of_the_sexes(), marl.nash_q(exploration=1), steps=500)
    assert match.policies[0][0] == match.policies[1][0]
    assert len(match.policies[0][0]) == 1


@pytest.mark.parametrize("name", [*ALGORITHMS, *OTHERS])
def test_an_untrained_learner_plays_uniformly(name, soccer):
    policies = marl.train(soccer, getattr(marl, name)(initial_values=1), steps=0).policies
    assert np.array(policies[0]) == pytest.approx(0.2)
    assert np.array(policies[1]) == pytest.approx(0.2)


def test_exploration_is_the_chance_of_a_uniform_action():
    game = games.mdp([[0, 0, 0, 0]], np.ones((1, 4, 1)), discount=0)
    agent = marl.q_learning(exploration=0.4, initial_values=[[0, 0, 1, 0]])(marl.seats(game)[0])
    shares = np.bincount([agent.act(0) for _ in range(10_000)]) / 10_000
    assert shares == pytest.approx([0.1, 0.1, 0.7, 0.1], abs=0.015)


def test_starting_values_by_state_and_action():
    game = ragged_game(5)
    start = np.arange(game.n_states * 4.0).reshape(-1, 4)
    agent = marl.nash_q(initial_values=lambda seat: start)(marl.seats(game)[1])
    for state in range(game.n_states):
        own = start[state, game.space.layout.legal(1, state)]
        assert (agent.action_values(state) == own[:, None]).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: marl.q_learning(step_size=2), "step_size must be a number from 0 to 1"),
        (lambda: marl.q_learning(exploration=-0.1), "exploration must be a number from 0 to 1"),
        (lambda: marl.q_learning(trace_decay=np.nan), "trace_decay must be"),
        (lambda: marl.q_learning(alpha=0.1), "q_learning has no option 'alpha'"),
        (lambda: marl.q_learning(initial_values=[1, 2]), "initial_values must be a number, or"),
        (lambda: marl.q_learning(initial_values=np.inf), "initial_values must be finite"),
        (lambda: marl.nash_q(), "need two players, not 3"),
    ],
)
def test_bad_options_are_named(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        marl.train(games.matrix_game(*np.zeros((3, 2, 2, 2))), make(), steps=1)


def test_a_table_that_overflows_raises():
    game = games.mdp([[1e308]], [[[1]]], discount=0.9, states=["rich"])
    with pytest.raises(ValueError, match="player 0's table reached inf in state 'rich'"):
        marl.train(game, marl.q_learning(), steps=100)


@pytest.mark.parametrize("trace_decay", [0.9, 1])
def test_long_traces_stay_bounded_with_the_default_step_size(trace_decay):
    game = games.prisoners_dilemma(discount=0.99)
    match = marl.train(game, marl.sarsa(trace_decay=trace_decay), steps=0)
    assert max(abs(match.run(100).values[0][0]) for _ in range(50)) <= 5 / (1 - 0.99)


def softmax(scores):
    weights = np.exp(scores - scores.max())
    return weights / weights.sum()


def epsilon_greedy(scores):
    best = scores == scores.max()
    return 0.3 / len(scores) + 0.7 * best / best.sum()


@pytest.mark.parametrize(
    ("algorithm", "future", "fade"),
    [
        (marl.watkins_q(step_size=0.3, trace_decay=0.9), np.max, 0.72),
        (marl.expected_sarsa(step_size=0.3, exploration=0.3), lambda q: epsilon_greedy(q) @ q, 0),
        (
            marl.expected_sarsa(step_size=0.3, exploration=marl.boltzmann(2)),
            lambda q: softmax(q / 2) @ q,
            0,
        ),
    ],
    ids=["Watkins", "Expected SARSA", "Expected SARSA, Boltzmann"],
)
def test_single_agent_learners_equal_their_textbook_form(algorithm, future, fade):
    game = games.random_game(4, [3], discount=0.8)
    agent, Q, traces = algorithm(marl.seats(game)[0]), np.zeros((4, 3)), np.zeros((4, 3))
    for step in random_steps(game, 300, episode_length=12):
        here = step.state, step.actions[0]
        traces *= fade * (Q[here] == Q[step.state].max())
        traces[here] += 1
        Q += 0.3 * (step.rewards[0] + 0.8 * future(Q[step.next_state]) - Q[here]) * traces
        traces *= not step.truncated
        agent.observe(step)
    assert np.reshape(tables(agent, game), (4, 3)) == pytest.approx(Q, abs=1e-9)


def test_watkins_traces_reach_the_optimal_values_though_pengs_do_not():
    game = games.random_game(4, [3], discount=0.8)
    watkins, peng = (
        marl.train(game, make(trace_decay=0.9, exploration=0.5), steps=500_000).values[0]
        for make in (marl.watkins_q, marl.q_learning)
    )
    optimal = solvers.solve(game).values[0]
    assert watkins == pytest.approx(optimal, abs=0.02)
    assert (peng < optimal - 0.1).all()


def test_boltzmann_exploration():
    game, start = (
        games.mdp([[0, 0, 0]], np.ones((1, 3, 1)), discount=0),
        np.array([1e3, 1002, 1003]),
    )
    algorithm = marl.q_learning(exploration=marl.boltzmann(2), initial_values=[start])
    agent = algorithm(marl.seats(game)[0])
    shares = np.bincount([agent.act(0) for _ in range(10_000)]) / 10_000
    assert shares == pytest.approx(softmax(start / 2), abs=0.015)

    cooling = marl.q_learning(exploration=marl.boltzmann(marl.linear_decay(5, 0, steps=500)))
    match = marl.train(games.mdp([[0, 1, 0]], np.ones((1, 3, 1)), discount=0), cooling, steps=500)
    assert -(match.total_rewards - match.run(100).total_rewards) == [100]
    with pytest.raises(ValueError, match="Minimax has none"):
        marl.train(game, marl.minimax_q(exploration=marl.boltzmann(1)), steps=1)
