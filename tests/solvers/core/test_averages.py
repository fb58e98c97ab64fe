import math
from dataclasses import replace

import numpy as np
import pytest

import games
import solvers
from tests.solvers.core import exact
from tests.solvers.planners.test_total_reward import walk


def on_average(game, **options):
    return solvers.solve(game, criterion="average", **options)


def test_sutton_and_bartos_access_control():
    def outcomes(state, action):
        (free, pay), (taken,) = state, action
        busy = 10 - free + taken
        return [
            (
                math.comb(busy, k) * 0.06**k * 0.94 ** (busy - k) / 4,
                (10 - busy + k, to),
                pay * taken,
            )
            for k in range(busy + 1)
            for to in (1, 2, 4, 8)
        ]

    game = games.Game.from_rules((10, 1), lambda s: [range(1 + (s[0] > 0))], outcomes, discount=0.5)
    solution = on_average(game)
    assert solution.values == pytest.approx(2.7476419, abs=1e-7)
    accepted = {state for state in game.states if solution.policies[0][state] == {1: 1}}
    assert accepted == {
        (free, pay) for free, pay in game.states if free >= {1: 11, 2: 4}.get(pay, 1)
    }


def test_each_of_several_chains_has_its_own_gain():
    game = walk(
        a={"stay": ("a", 3), "on": ("b", 1)},
        b={"stay": ("b", 0), "on": ("c", 1)},
        c={"stay": ("c", 2)},
    )
    solution = on_average(game)
    assert solution.values[0] == pytest.approx([3, 2, 2])
    assert solution.bias[0] == pytest.approx([0, -1, 0])


def test_three_states_with_a_known_gain():
    quarters = [[[1, 1, 2], [0, 1, 3]], [[3, 0, 1], [1, 0, 3]], [[2, 2, 0], [1, 1, 2]]]
    game = games.mdp([[0.55, 0.75], [1, 0.8], [1.2, 1]], np.array(quarters) / 4, discount=0.9)
    solution = on_average(game)
    assert abs(solution.values - 361 / 370).max() <= solution.gap < 1e-12
    assert list(solution.policies[0].values()) == [{1: 1}, {0: 1}, {0: 1}]


@pytest.mark.parametrize(("lead_time", "cost"), [(1, 4.04), (2, 4.40)])
def test_zipkins_lost_sales(lead_time, cost):
    assert on_average(games.lost_sales(lead_time)).values == pytest.approx(-cost, abs=0.005)


@pytest.mark.parametrize("length", [2, 3000])
def test_a_periodic_chain(length):
    game = walk(
        **{str(n): {"on": (str((n + 1) % length), length * (n == 0))} for n in range(length)}
    )
    solution = on_average(game)
    assert solution.values == pytest.approx(1)
    assert solution.bias[0, :2] == pytest.approx(np.array([1, -1]) * (length - 1) / 2)


@pytest.mark.parametrize("seed", range(0, 90, 3))
def test_the_bias_of_a_policy_agrees_with_exact_fractions(seed):
    game = exact.nasty_game(seed, 1, 1)
    policies = on_average(game).policies
    played = [options[0] for _, options in exact.keeping_to(exact.rows_of(game), policies[0], 1)]
    right = np.array(exact.bias(*zip(*played)), float)
    found = solvers.evaluate(game, policies, criterion="average").bias[0]
    assert found == pytest.approx(right, abs=1e-6 * (1 + abs(right).max()))


@pytest.mark.parametrize("actions", [[4], [3, 3]])
def test_the_gain_is_the_limit_of_discounted_values(actions):
    game = games.random_game(1500 // len(actions) ** 6, actions, zero_sum=len(actions) == 2)
    solution, nearly = on_average(game), solvers.solve(replace(game, discount=1 - 1e-6))
    assert solution.values == pytest.approx(1e-6 * nearly.values, abs=1e-5)
    assert solvers.nash_conv(game, solution.policies, criterion="average") < 1e-8
    assert solvers.exploitability(game, game.policy(0), criterion="average") > 0.1


def test_the_big_match_is_refused_with_its_bounds():
    def outcomes(state, joint_action):
        reward = int(joint_action[0] == joint_action[1]) if state == "open" else state
        stays = state != "open" or not joint_action[0]
        return [(1, state if stays else reward, (reward, -reward))]

    game = games.Game.from_rules("open", lambda _: [[0, 1], [0, 1]], outcomes, discount=1)
    with pytest.raises(solvers.LimitError, match=r"'open'.* between 0 and 0\.5"):
        on_average(game)


def test_an_unbounded_total_points_here():
    with pytest.raises(solvers.UnboundedError, match="criterion='average'"):
        solvers.solve(games.queue(discount=1))


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        (games.chicken(), {}, "solves MDPs and zero-sum games"),
        (games.queue(2), {"horizon": 3}, "either a horizon or"),
    ],
)
def test_what_has_no_average_is_refused(game, options, message):
    with pytest.raises(ValueError, match=message):
        on_average(game, **options)
