import itertools
import signal
import threading

import nashpy
import numpy as np
import pulp
import pytest
from hypothesis import given, settings
from scipy.optimize import linprog

import games
import solvers
from tests.solvers.stage.families import FAMILIES, is_equilibrium
from tests.solvers.stage.test_matrix_games import bimatrices, tied


def as_set(pairs):
    return {tuple(np.concatenate(pair).round(7) + 0.0) for pair in pairs}


def listed(A, B):
    return [solution.strategies for solution in solvers.all_nash(A, B)]


def brute_force_vertices(payoffs):
    """Each vertex of {z >= 0, payoffs z <= 1}, with which of those bounds it meets."""
    rows, columns = payoffs.shape
    sides, bounds = (
        np.r_[payoffs - payoffs.min() + 1, -np.eye(columns)],
        np.r_[[1] * rows, [0] * columns],
    )
    for chosen in map(list, itertools.combinations(range(rows + columns), columns)):
        if abs(np.linalg.det(sides[chosen])) > 1e-9:
            z = np.linalg.solve(sides[chosen], bounds[chosen])
            if (sides @ z <= bounds + 1e-9).all() and z.sum() > 1e-9:
                yield z / z.sum(), *np.split(sides @ z > bounds - 1e-9, [rows])


@settings(max_examples=40)
@given(bimatrices(tied))
def test_degenerate_games_list_every_extreme_equilibrium_once(payoffs):
    A, B = payoffs[:, :4, :5]
    pairs = itertools.product(brute_force_vertices(B.T), brute_force_vertices(A))
    expected = as_set((x[0], y[0]) for x, y in pairs if (x[1] | y[2]).all() and (y[1] | x[2]).all())
    assert as_set(listed(A, B)) == expected
    assert len(listed(A, B)) == len(expected)


@pytest.mark.parametrize("seed", range(5))
def test_generic_games_agree_with_nashpy(seed):
    A, B = np.random.default_rng(seed).random((2, 4, 5))
    assert as_set(listed(A, B)) == as_set(nashpy.Game(A, B).vertex_enumeration())


def test_known_counts():
    assert len(solvers.all_nash(np.eye(5), np.eye(5))) == 2**5 - 1
    assert len(solvers.all_nash(games.chicken().to_nashpy())) == 3
    with pytest.raises(ValueError, match="too many supports"):
        solvers.all_nash(*np.zeros((2, 13, 13)))


@pytest.mark.parametrize("family", FAMILIES)
def test_hard_families(family):
    rng = np.random.default_rng(0)
    for A, B in zip(*(FAMILIES[family](rng, (4, 3, 4)) for _ in "AB")):
        values, slack = (
            np.array([one.values for one in solvers.all_nash(A, B)]),
            1e-6 * np.ptp([A, B]),
        )
        for objective, weights in {"welfare": [1, 1], 0: [1, 0], 1: [0, 1]}.items():
            best = solvers.best_nash(A, B, objective=objective)
            assert is_equilibrium(A, B, best.strategies)
            assert np.dot(best.values, weights) >= (values @ weights).max() - slack
        # A correlating device or a commitment can always imitate an equilibrium.
        assert solvers.correlated(A, B).values.sum() >= values.sum(axis=1).max() - slack
        assert solvers.stackelberg(A, B, leader=1).values[1] >= values[:, 1].max() - slack


def best_correlated(table, weights, coarse):
    """The definition, written out as a linear program."""
    joints, rows = list(np.ndindex(table.shape[1:])), []
    for player, size in enumerate(table.shape[1:]):
        for heard, instead in itertools.product([None] if coarse else range(size), range(size)):
            swapped = [(*joint[:player], instead, *joint[player + 1 :]) for joint in joints]
            gains = [table[player][new] - table[player][old] for new, old in zip(swapped, joints)]
            rows.append(
                [gain * (heard in (None, joint[player])) for gain, joint in zip(gains, joints)]
            )
    aim = -np.dot(weights, table.reshape(len(table), -1))
    return -linprog(aim, rows, np.zeros(len(rows)), [np.ones(len(joints))], [1]).fun, np.array(rows)


@pytest.mark.parametrize("shape", [(2, 3, 4), (3, 3, 2, 3)])
@pytest.mark.parametrize("coarse", [False, True])
@pytest.mark.parametrize("solver", [None, pulp.HiGHS(msg=False)], ids=["simplex", "pulp"])
def test_correlated_equilibria_meet_their_definition(shape, coarse, solver):
    table = np.random.default_rng(1).integers(10, size=shape)
    best = [best_correlated(table, weights, coarse)[0] for weights in np.eye(len(table))]
    welfare, gains = best_correlated(table, np.ones(len(table)), coarse)
    found = {
        aim: solvers.correlated(*table, objective=aim, coarse=coarse, solver=solver)
        for aim in ("welfare", "maximum", "minimum", 1)
    }
    assert all((gains @ one.distribution.ravel()).max() < 1e-9 for one in found.values())
    assert found["welfare"].values.sum() == pytest.approx(welfare)
    assert found["maximum"].values.max() == pytest.approx(max(best))
    assert found[1].values[1] == pytest.approx(best[1])
    assert found["minimum"].values.min() >= max(one.values.min() for one in found.values()) - 1e-9


def test_the_fairest_correlated_equilibrium_takes_turns():
    solution = solvers.correlated(games.battle_of_the_sexes().to_nashpy(), objective="minimum")
    assert solution.distribution == pytest.approx(np.eye(2) / 2)


@pytest.mark.parametrize("seed", range(5))
def test_a_commitment_is_as_good_as_any_on_a_fine_grid(seed):
    A, B = np.random.default_rng(seed).random((2, 2, 4))
    grid = np.c_[(shares := np.linspace(0, 1, 100_001)), 1 - shares]
    best = (grid @ A)[np.arange(len(grid)), (grid @ B).argmax(axis=1)].max()
    assert solvers.stackelberg(A, B).values[0] == pytest.approx(best, abs=1e-4)
    assert solvers.stackelberg(B.T, A.T, leader=1).values[1] == pytest.approx(best, abs=1e-4)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solvers.best_nash([[1]], [[1]], objective="fair"), "objective must be"),
        (
            lambda: solvers.correlated([[1]], [[1]], objective=2),
            "player must be a number from 0 to 1",
        ),
        (lambda: solvers.correlated([[1, 2]]), "one array for each player"),
        (lambda: solvers.stackelberg([[1]], [[np.nan]]), r"payoffs\[1, 0, 0\] is nan"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_game_of_one_state_is_accepted_and_so_is_the_answer():
    chicken = games.chicken()
    assert solvers.minimax(games.matrix_game([[3, -1], [-2, 1]])).value == pytest.approx(1 / 7)
    assert solvers.nash(games.prisoners_dilemma()).values == (1, 1)
    assert (
        solvers.best_nash(chicken, objective=1).values
        == solvers.stackelberg(chicken, leader=1).values
        == (2, 7)
    )
    for answer in (found := solvers.correlated(chicken), found.distribution):
        joint = games.JointPolicy(chicken.space, answer)
        assert solvers.evaluate(chicken, joint).start_values == pytest.approx([5.25, 5.25])
    for game, message in [
        (games.couch(), "one state"),
        (games.random_game(1, (2, 2, 2)), "two players"),
    ]:
        with pytest.raises(ValueError, match=message):
            solvers.nash(game)


def test_a_time_limit_is_reported_as_one_and_other_statuses_by_name():
    A, B = np.random.default_rng(0).random((2, 40, 40))
    with pytest.raises(solvers.LimitError, match=r"time_limit=0\.05 seconds"):
        solvers.best_nash(A, B, time_limit=0.05)
    with pytest.raises(solvers.LimitError, match="HiGHS reached its time limit"):
        solvers.best_nash(A, B, solver=pulp.HiGHS(msg=False, timeLimit=0.05))
    with pytest.raises(solvers.SolverError, match="status IterationLimit"):
        solvers.minimax(A, solver=pulp.HiGHS(msg=False, simplex_iteration_limit=1))


@pytest.mark.parametrize(
    ("solve", "size"),
    [
        (solvers.best_nash, 70),
        (lambda A, _: solvers.minimax(A), 2500),
        (lambda A, B: solvers.nash(A, B - 3 * A, label=0), 2000),
    ],
    ids=["best_nash", "minimax", "nash"],
)
def test_ctrl_c_stops_a_game_that_would_take_minutes(solve, size):
    A, B = np.random.default_rng(0).random((2, size, size))
    solve(A[:3, :3], B[:3, :3])
    (timer := threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])).start()
    with pytest.raises(KeyboardInterrupt):
        solve(A, B)
    timer.join()
