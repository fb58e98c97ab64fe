from collections import Counter

import numpy as np
import pytest

import games
import marl
import solvers
from games.play.streams import Stream
from tests.games.model.test_dynamics import shop
from tests.marl.helpers import recorded
from tests.oracles import ragged_game


@pytest.mark.parametrize("game", [games.dynamic_location(), games.windy_gridworld()], ids=repr)
def test_without_exploration_it_is_section_3_1_of_the_paper(game):
    def A(s):
        return game.legal_actions(s)[0]

    def c(s, a):
        return -game.outcomes_of(s, [a])[0][2][0]

    def f(s, a, w):
        return game.outcomes_of(s, [a])[w][1]

    J = dict.fromkeys([*game.states, None], 0.0)
    H, W = ({s: [] for s in game.states} for _ in range(2))
    agent, rng, s = marl.sfpl(exploration=0)(marl.seats(game)[0]), np.random.default_rng(0), None
    for _ in range(500):
        s = s or game.states[game.initial.argmax()]
        pool = sorted(H[s], key=A(s).index) or A(s)
        a = pool[int(Stream(agent.stream.words.copy()).random() * len(pool))]
        assert game.actions[0][agent.act(game.index(s))] == a

        law = [p for p, _, _ in game.outcomes_of(s, [a])]
        W[s].append(w := int(rng.choice(len(law), p=law)))
        costs = {
            b: c(s, b) + game.discount * np.mean([J[f(s, b, seen)] for seen in W[s]]) for b in A(s)
        }
        following, before = f(s, a, w), agent.history.copy()
        next_state = -1 if following is None else game.index(following)
        step = game.index(s), (A(s).index(a),), (-c(s, a),), next_state, w, following is None
        agent.observe(marl.Step(*step))

        (added,) = np.flatnonzero(agent.history - before)
        best_reply = A(s)[added - len(A(s)) * game.index(s)]  # the paper leaves ties open
        assert costs[best_reply] == pytest.approx(min(costs.values()), abs=1e-9)
        H[s].append(best_reply)
        J[s] = costs[best_reply]
        assert -agent.model.values[1:] == pytest.approx(
            [J[state] for state in game.states], abs=1e-9
        )
        s = following


def median_error(game, algorithm, steps, weights):
    optimum = solvers.solve(game).values[0]
    runs = (marl.train(game, algorithm, steps=steps, seed=seed) for seed in range(21))
    return np.median([np.average(abs(run.values[0] - optimum), weights=weights) for run in runs])


def test_the_default_converges_where_the_published_form_stalls():
    game = games.dynamic_location()
    default = median_error(game, marl.sfpl(), 10**6, None)
    assert default <= 3
    assert median_error(game, marl.sfpl(exploration=0), 10**6, None) > 5
    assert median_error(game, marl.sfpl(pooled=True, backups=1), 10**6, None) < default


def test_the_default_on_the_windy_gridworld():
    game = games.windy_gridworld()
    assert median_error(game, marl.sfpl(), 10**5, game.initial) <= 0.1


def test_laws_that_depend_on_the_action():
    game = ragged_game(0, 1)
    match, solution = marl.train(game, marl.sfpl(exploration=0.3), steps=10**6), solvers.solve(game)
    assert match.values[0] == pytest.approx(solution.values[0], abs=0.02)
    assert match.policies == solution.policies


def test_the_estimated_game_has_the_observed_frequencies():
    game = games.dynamic_location()
    recorder = marl.train(game, recorded(marl.sfpl(pooled=True)), steps=300).agents[0]
    seen = Counter(step.disturbance for step in recorder.steps if game.states[step.state][0] == 3)
    outcomes = recorder.agent.estimated_game(game).outcomes_of((3, 4), [2])
    assert [p for p, _, _ in outcomes] == pytest.approx([seen[w] / seen.total() for w in range(4)])


def test_a_problem_without_a_law_is_learned_from_observations():
    problem = shop(shared_law=lambda stock: "demand")
    agent = marl.sfpl(pooled=True, backups=3)(marl.seats(problem)[0])
    for demand in [1, 2] * 200:
        agent.observe(marl.Step(0, (0,), (-4.0 * demand,), 0, demand))
    expected = solvers.solve(problem.with_law({1: 0.5, 2: 0.5})).values[0]
    assert agent.unvisited(problem) == [1, 2]
    assert agent.values() == pytest.approx(expected, abs=0.01)
    assert solvers.solve(agent.estimated_game(problem)).values[0] == pytest.approx(expected)
    with pytest.raises(ValueError, match="has no disturbance number 3"):
        agent.observe(marl.Step(0, (0,), (0.0,), 0, 3))


def test_a_seeded_history_starts_with_each_action_once():
    game = games.mdp([[0, 1, 0]], np.ones((1, 3, 1)), discount=0.5)
    agent = marl.sfpl(exploration=0, seeded_histories=True)(marl.seats(game)[0])
    agent.observe(marl.Step(0, (0,), (0.0,), 0))
    shares = np.bincount([agent.act(0) for _ in range(4000)]) / 4000
    assert shares == pytest.approx([0.25, 0.5, 0.25], abs=0.025)


@pytest.mark.parametrize(
    "game", [ragged_game(1, 1), games.windy_gridworld(discount=0.9), shop().with_law({1: 1})]
)
def test_it_starts_optimistic(game):
    assert (marl.train(game, marl.sfpl(), steps=0).values[0] >= solvers.solve(game).values[0]).all()


def test_compiled_and_interpreted_runs_agree():
    game, algorithm = ragged_game(2, 1), marl.sfpl(backups=2)
    compiled, interpreted = (
        marl.train(game, one, steps=300) for one in (algorithm, recorded(algorithm))
    )
    assert compiled.values[0].tolist() == interpreted.agents[0].agent.values().tolist()


def test_it_says_why_it_cannot_play_a_game():
    with pytest.raises(ValueError, match="needs one player, not 2"):
        marl.train(games.chicken(), marl.sfpl(), steps=1)
