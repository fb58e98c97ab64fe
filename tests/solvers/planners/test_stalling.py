"""Zero-sum games without a discount, in which play need not end."""

import numpy as np
import pytest

import games
import solvers


def test_soccer_is_worth_a_third_to_whoever_has_the_ball():
    game = games.soccer(discount=1)
    solution = solvers.solve(game)
    assert solution.values[0, game.index(((1, 3), (2, 1), 0))] == pytest.approx(1 / 3)
    assert solvers.nash_conv(game, solution.policies) <= 2 * solution.gap < 1e-8


def test_pig_to_ten():
    def outcomes(state, joint_action):
        mover, own, other, turn = state
        if joint_action[mover] == "hold":
            return [(1, (1 - mover, other, own + turn, 0), (0, 0))]
        wins = [die for die in range(2, 7) if own + turn + die >= 10]
        goes_on = [(mover, own, other, turn + die) for die in range(2, 7) if die not in wins]
        return [(len(wins) / 6, None, (1 - mover, mover))] + [
            (1 / 6, to, (0, 0)) for to in [(1 - mover, other, own, 0), *goes_on]
        ]

    def actions(state):
        return [["roll", "hold"] if player == state[0] else ["wait"] for player in (0, 1)]

    game = games.Game.from_rules((0, 0, 0, 0), actions, outcomes, discount=1)
    assert solvers.security(game, 0).values[0] == pytest.approx(0.7094243226, abs=1e-10)


def test_a_value_that_nothing_attains_has_an_honest_gap():
    """Everett's hide or run is worth 1."""
    laws = {("hide", "wait"): (1, 0, (0, 0)), ("run", "throw"): (1, None, (0, 0))}
    game = games.Game.from_rules(
        0,
        lambda _: [["hide", "run"], ["wait", "throw"]],
        lambda _, joint_action: [laws.get(tuple(joint_action), (1, None, (1, -1)))],
        discount=1,
    )
    for tolerance in (None, 1e-3):
        solution = solvers.solve(game, tolerance=tolerance)
        secured = -solvers.best_response(game, solution.policies, 1).start_value
        assert 0 < 1 - secured <= solution.gap <= (tolerance or 1e-5)
    with pytest.raises(solvers.LimitError, match="only show that the value lies between"):
        solvers.solve(game, tolerance=1e-12)


@pytest.mark.parametrize("seed", range(12))
def test_the_chance_of_forcing_a_goal_is_the_least_fixed_point(seed):
    rng, n = np.random.default_rng(seed), 80
    owner, to = rng.integers(2, size=n), rng.integers(n + 12, size=(n, 2, 2))
    to[::2, :, 1] = to[::2, :, 0]
    prizes = (np.arange(n + 12) >= n + 5) * 1.0
    game = games.Game.from_rules(
        dict.fromkeys(range(n), 1 / n),
        lambda state: [range(1 + (owner[state] == player)) for player in (0, 1)],
        lambda state, chosen: [
            (0.5, one if one < n else None, (prizes[one], -prizes[one]))
            for one in to[state, max(chosen)].tolist()
        ],
        discount=1,
    )
    chances = prizes.copy()
    for _ in range(3000):
        worth = chances[to].mean(axis=2)
        chances[:n] = np.where(owner, worth.min(axis=1), worth.max(axis=1))
    solution = solvers.solve(game)
    assert solution.values[0] == pytest.approx(chances[list(game.states)], abs=1e-9)
    assert solution.gap < 1e-9
