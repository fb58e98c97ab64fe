import numpy as np
import pytest

import games
import solvers
from tests.oracles import ragged_game
from tests.solvers.planners.test_total_reward import walk
from tests.solvers.test_solving import putermans_inventory


def test_three_periods_of_putermans_inventory():
    game = putermans_inventory(discount=1)
    solution, stocks = solvers.solve(game, horizon=3), [game.index(stock) for stock in range(4)]
    assert solution.values[0, stocks] * 16 == pytest.approx([67, 129, 194, 227])
    assert [step.policies[0][0] for step in solution.steps] == [{3: 1}, {2: 1}, {0: 1}]


@pytest.mark.parametrize(("n_players", "zero_sum"), [(1, False), (2, True), (2, False), (3, False)])
def test_a_horizon_is_the_game_with_time_in_its_state(n_players, zero_sum):
    game = ragged_game(1, n_players, zero_sum=zero_sum)
    solution = solvers.solve(game, horizon=3)

    def outcomes(timed, joint_action):
        step, found = timed[0] + 1, game.outcomes_of(timed[1], joint_action)
        return [(p, (step, to) if to and step < 3 else None, paid) for p, to, paid in found]

    start = {(0, state): chance for state, chance in zip(game.states, game.initial)}
    timed = games.Game.from_rules(start, lambda s: game.legal_actions(s[1]), outcomes, discount=0.8)
    policies = [lambda s, p=p: solution.steps[s[0]].policies[p][s[1]] for p in range(n_players)]
    assert solvers.evaluate(timed, policies).start_values == pytest.approx(solution.start_values)
    assert solvers.nash_conv(timed, policies) <= n_players * solution.gap + 1e-13 < 1e-7


def test_a_schedule_is_exported_with_all_its_steps(tmp_path):
    game = games.mdp([[1, 0], [3, 3]], [[[1, 0], [0, 1]], [[0, 1], [0, 1]]], discount=1)
    (solution := solvers.solve(game, horizon=2)).save(tmp_path / "plan.csv")
    rows = solution.to_frame().query("state == '0'")[["step", "value", "action"]]
    assert rows.to_numpy().tolist() == [[0, 3, "1"], [1, 1, "0"]]
    assert (tmp_path / "plan.csv").read_text().startswith("step,player,")


MACHINE = walk(new={"use": ("old", 10)}, old={"use": ("old", 1), "sell": ("new", -4)})


@pytest.mark.parametrize(
    "resale", [[20, 0], [[20, 0]], {"new": 20}, lambda state: 20 * (state == "new")]
)
def test_terminal_values_in_each_form(resale):
    solution = solvers.solve(MACHINE, horizon=2, terminal_values=resale)
    assert solution.values.tolist() == [[26, 17]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terminal_values": [1, 2]}, "need a horizon"),
        ({"horizon": 1, "terminal_values": [1, 2, 3]}, r"shape \(1, 2\)"),
        ({"horizon": 1, "terminal_values": {"broken": 1}}, "unknown state 'broken'"),
        ({"horizon": 1, "terminal_values": [1, np.nan]}, "terminal_values"),
    ],
)
def test_bad_terminal_values_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        solvers.solve(MACHINE, **options)


def test_measures_of_a_policy_for_each_step():
    keep, sell = ({"new": "use", "old": action} for action in ("use", "sell"))
    assert solvers.evaluate(MACHINE, [keep, sell, keep], horizon=3).values.tolist() == [[16, 7]]
    assert solvers.evaluate(MACHINE, keep, horizon=3).values.tolist() == [[12, 3]]
    assert solvers.exploitability(MACHINE, keep, horizon=3) == pytest.approx(4)
    with pytest.raises(ValueError, match="list 3 of them"):
        solvers.evaluate(MACHINE, [keep, sell], horizon=3)


def test_the_steps_of_a_solution_are_an_equilibrium(soccer):
    solution = solvers.solve(soccer, horizon=8)
    by_step = [step.policies for step in solution.steps]
    by_player = list(zip(*by_step))
    for policies in (by_step, by_player):
        assert solvers.evaluate(soccer, policies, horizon=8).values == pytest.approx(
            solution.values
        )
        assert solvers.nash_conv(soccer, policies, horizon=8) < 1e-12
    assert solvers.exploitability(soccer, by_player[0], horizon=8) < 1e-12
    reply = solvers.best_response(soccer, by_step, 1, horizon=8)
    assert reply.steps[5].values == pytest.approx(solution.steps[5].values[1])
