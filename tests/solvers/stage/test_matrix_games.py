import nashpy
import numpy as np
import pulp
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import solvers
from tests.oracles import game_value
from tests.solvers.stage.families import FAMILIES, is_equilibrium, wrong_answers

SLOW = "young Q table"  # its payoffs span 300 digits, so many games take long decimals
shapes = st.tuples(st.integers(1, 6), st.integers(1, 6))
tied = st.integers(-2, 2).map(float)
any_float = st.floats(allow_nan=False, allow_infinity=False)


@st.composite
def bimatrices(draw, elements=None):
    shape = draw(shapes)
    if elements is None and draw(st.booleans()):
        rng = np.random.default_rng(draw(st.integers(0, 2**32)))
        return [FAMILIES[draw(st.sampled_from(list(FAMILIES)))](rng, (1, *shape))[0] for _ in "AB"]
    return draw(
        arrays(float, (2, *shape), elements=tied | any_float if elements is None else elements)
    )


def test_the_judge_tells_right_from_slightly_wrong():
    A, even, uneven = np.array([[1, -1], [-1, 1]]), [0.5, 0.5], [0.5 + 1e-8, 0.5 - 1e-8]
    assert is_equilibrium(A, -A, [even, even])
    assert not is_equilibrium(A, -A, [even, uneven])
    assert not is_equilibrium(A, -A, [uneven, even])


@pytest.mark.parametrize("family", FAMILIES)
def test_thousands_of_games_of_each_hard_family(family):
    rng = np.random.default_rng(0)
    count = 8 if family == SLOW else 278
    for rows, columns in np.ndindex(6, 6):
        A, B = (FAMILIES[family](rng, (count, 3 + rows, 3 + columns)) for _ in "AB")
        assert not wrong_answers(A, -A, *solvers.minimax(A).strategies).any()
        for label in (None, rows + columns):
            assert not wrong_answers(A, B, *solvers.nash(A, B, label=label).strategies).any()


@pytest.mark.parametrize("family", FAMILIES)
def test_larger_games(family):
    rng = np.random.default_rng(1)
    A, B = (FAMILIES[family](rng, (2, 20, 15) if family == SLOW else (10, 45, 30)) for _ in "AB")
    assert not wrong_answers(A, -A, *solvers.minimax(A).strategies).any()
    assert not wrong_answers(A, B, *solvers.nash(A, B).strategies).any()
    assert not wrong_answers(A, -A, *solvers.nash(A, -A, label=3).strategies).any()


@given(bimatrices())
def test_any_finite_payoffs_are_solved_from_every_label(payoffs):
    A, B = payoffs
    assert is_equilibrium(A, -A, solvers.minimax(A).strategies)
    for label in (None, *range(sum(A.shape))):
        assert is_equilibrium(A, B, solvers.nash(A, B, label=label).strategies)


@given(bimatrices(tied), st.integers(-200, 200), st.integers(-(10**9), 10**9), st.randoms())
def test_scaling_shifting_and_permuting_change_nothing(payoffs, power, shift, random):
    rows, columns = (random.sample(range(size), size) for size in payoffs.shape[1:])
    moved = (payoffs[:, rows][:, :, columns] + shift) * 2.0**power

    def moved_back(strategies):
        return strategies[0][np.argsort(rows)], strategies[1][np.argsort(columns)]

    A, B = payoffs
    solution = solvers.minimax(moved[0])
    assert solution.value / 2.0**power == pytest.approx(game_value(A) + shift, rel=1e-15, abs=1e-9)
    assert is_equilibrium(A, -A, moved_back(solution.strategies))
    assert is_equilibrium(A, B, moved_back(solvers.nash(*moved).strategies))


@given(bimatrices(tied))
def test_the_value_agrees_with_pulp_and_nashpy(payoffs):
    A = payoffs[0]
    x, y = nashpy.Game(A).linear_program()
    value = solvers.minimax(A).value
    assert value == pytest.approx(x @ A @ y, abs=1e-8)
    assert value == pytest.approx(solvers.minimax(A, solver=pulp.HiGHS(msg=False)).value, abs=1e-9)
    assert value == pytest.approx(-solvers.minimax(-A.T).value, abs=1e-12)
    assert solvers.nash(A, -A, label=0).values == pytest.approx((value, -value), abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_each_label_ends_at_an_equilibrium_that_nashpy_lists(seed):
    A, B = np.random.default_rng(seed).random((2, 3, 4))
    listed = [np.concatenate(pair) for pair in nashpy.Game(A, B).support_enumeration()]
    for label in range(7):
        x, y = (solution := solvers.nash(A, B, label=label)).strategies
        assert any(np.allclose(np.r_[x, y], known) for known in listed)
        assert solution.values == pytest.approx((x @ A @ y, x @ B @ y))


def test_the_label_picks_the_path():
    # Von Stengel's example. Dropping the first row leads to the pure equilibrium, and dropping the
    # second to the one in which the row player mixes the last two rows.
    A, B = [[3, 3], [2, 5], [0, 6]], [[3, 2], [2, 6], [3, 1]]
    assert solvers.nash(A, B, label=0).strategies[0] == pytest.approx([1, 0, 0])
    assert solvers.nash(A, B, label=1).strategies[0] == pytest.approx([0, 1 / 3, 2 / 3])
    ends = [solvers.nash(np.eye(3), np.eye(3), label=k).strategies[1].argmax() for k in range(6)]
    assert ends == [0, 1, 2, 0, 1, 2]


def test_without_a_label_the_best_pure_equilibrium_is_chosen():
    assert solvers.nash(np.diag([1, 3, 2]), np.diag([1, 3, 2])).values == (3, 3)


def test_ties_are_shared_evenly():
    for solution in (solvers.minimax(np.ones((2, 4))), solvers.nash(*np.zeros((2, 2, 4)))):
        assert [one.tolist() for one in solution.strategies] == [[0.5] * 2, [0.25] * 4]
    assert solvers.minimax([[0, 0], [-1, 0], [0, 5]]).strategies[0].tolist() == [0.5, 0, 0.5]


@pytest.mark.parametrize("family", FAMILIES)
def test_pulp_answers_are_certified_too(family):
    A = FAMILIES[family](np.random.default_rng(2), (15, 5, 4))
    solution = solvers.minimax(A, solver=pulp.HiGHS(msg=False))
    assert not wrong_answers(A, -A, *solution.strategies).any()


def test_the_users_solver_is_the_one_that_runs():
    class Counting(pulp.HiGHS):
        calls = 0

        def actualSolve(self, *arguments, **options):
            Counting.calls += 1
            return super().actualSolve(*arguments, **options)

    assert solvers.minimax([[3, -1], [-2, 1]], solver=Counting(msg=False)).value == pytest.approx(
        1 / 7
    )
    assert Counting.calls == 2


def test_a_stack_equals_its_games_one_by_one():
    A, B = np.random.default_rng(3).random((2, 5, 3, 4))
    assert solvers.minimax(A).value.tolist() == [solvers.minimax(one).value for one in A]
    assert list(zip(*solvers.nash(A, B).values)) == [solvers.nash(*one).values for one in zip(A, B)]
    assert solvers.minimax(A[:0]).value.shape == (0,)


def test_a_nashpy_game_is_accepted():
    A = np.array([[3, -1], [-2, 1]])
    assert solvers.minimax(nashpy.Game(A)).value == pytest.approx(1 / 7)
    assert solvers.nash(nashpy.Game(A, A)).values == (3, 3)
    with pytest.raises(ValueError, match="not zero-sum"):
        solvers.minimax(nashpy.Game(A, A))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: solvers.minimax([[1, np.nan]]), r"A\[0, 1\] is nan"),
        (lambda: solvers.nash(np.ones((2, 1, 1)), [[[1]], [[np.inf]]]), r"B\[1, 0, 0\] is inf"),
        (lambda: solvers.minimax([1, 2]), r"A must have shape \[row, column\]"),
        (lambda: solvers.minimax([[]]), "at least one row and one column"),
        (lambda: solvers.minimax([[1j]]), "real numbers"),
        (lambda: solvers.nash([[1, 2]], [[1], [2]]), r"A has shape \(1, 2\) but B has \(2, 1\)"),
        (lambda: solvers.nash([[1]]), "B is missing"),
        (lambda: solvers.nash([[1]], [[1]], label=2), "label must be below"),
        (lambda: solvers.nash([[1]], [[1]], label=-1), "label must be at least 0"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
