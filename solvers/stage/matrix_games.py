"""`minimax` and `nash`: they check the input and allocate, and leave the solving to the kernels."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from games import validation
from games.storage import Floats
from solvers.compilation import block, kernel
from solvers.stage.certificate import ACCEPTED, scaled, unscale_regret
from solvers.stage.lemke_howson import ANY_LABEL, solve_nash, transpose
from solvers.stage.linear_program import solve_with_pulp
from solvers.stage.pivoting import Workspace, workspace
from solvers.stage.simplex import solve_minimax


@dataclass(frozen=True, eq=False)
class MinimaxSolution:
    """For a stack of games, each number and strategy gains a leading axis for the game."""

    value: Any
    """What the row player earns."""
    strategies: tuple[Floats, Floats]
    """The row player's and the column player's."""
    regret: Any
    """The two players' gains from deviating, added up. At most 1e-9 of the payoff range."""


@dataclass(frozen=True, eq=False)
class NashSolution:
    """For a stack of games, each number and strategy gains a leading axis for the game."""

    values: tuple[Any, Any]
    """What the row player and the column player earn."""
    strategies: tuple[Floats, Floats]
    regret: Any
    """The larger gain from deviating. Each is at most 1e-9 of that player's payoff range."""


def minimax(A: Any, *, solver: Any = None) -> MinimaxSolution:
    """Optimal strategies of the zero-sum game in which the column player pays `A[row, column]`.

    `A` may be a stack `[game, row, column]` or a zero-sum `nashpy.Game`. `solver` is a pulp solver
    to run the linear program on, in place of the built-in simplex method.

    >>> solution = minimax([[3, -1], [-2, 1]])
    >>> print(round(7 * solution.value, 9), 7 * solution.strategies[0])
    1.0 [3. 4.]
    """
    if hasattr(A, "payoff_matrices"):
        if not A.zero_sum:
            raise ValueError("A is a nashpy.Game that is not zero-sum; use solvers.nash")
        A = A.payoff_matrices[0]
    payoffs, pick = _stack("A", A)
    n_games, n_rows, n_columns = payoffs.shape
    rows, columns = np.empty((n_games, n_rows)), np.empty((n_games, n_columns))
    numbers = np.empty((2, n_games))
    if solver is None:
        room = workspace(n_rows, n_columns)
        for first, last in _slices(payoffs):
            _minimax_stack(payoffs, first, last, room, rows, columns, numbers)
    else:
        for game in range(n_games):
            numbers[:, game] = solve_with_pulp(payoffs[game], solver, rows[game], columns[game])
    value, regret = numbers if pick is ... else numbers[:, 0].tolist()
    return MinimaxSolution(value, (rows[pick], columns[pick]), regret)


def nash(A: Any, B: Any = None, *, label: int | None = None) -> NashSolution:
    """A Nash equilibrium of the game in which players maximise `A[row, column]` and `B[row, column]`.

    Both may be stacks `[game, row, column]`, or `A` alone a `nashpy.Game`. With `label`, this is the
    end of the Lemke-Howson path that starts by dropping that action, counting rows and then columns
    from 0. Without, it is the pure equilibrium that the two like best, or else a short path's end.

    >>> nash([[3, 0], [0, 2]], [[2, 0], [0, 3]], label=1).values
    (2.0, 3.0)
    """
    A, B = _both(A, B)
    (row_payoffs, pick), (column_payoffs, other_pick) = _stack("A", A), _stack("B", B)
    if row_payoffs.shape != column_payoffs.shape or pick is not other_pick:
        raise ValueError(
            f"A has shape {np.shape(A)} but B has {np.shape(B)}; both are [row, column]"
        )
    n_games, n_rows, n_columns = row_payoffs.shape
    start = ANY_LABEL if label is None else validation.whole_number("label", label)
    if start >= n_rows + n_columns:
        raise ValueError(f"label must be below rows + columns = {n_rows + n_columns}, not {label}")
    rows, columns = np.empty((n_games, n_rows)), np.empty((n_games, n_columns))
    numbers, room = np.empty((3, n_games)), workspace(n_rows, n_columns)
    for first, last in _slices(row_payoffs):
        _nash_stack(row_payoffs, column_payoffs, start, first, last, room, rows, columns, numbers)
    row_value, column_value, regret = numbers if pick is ... else numbers[:, 0].tolist()
    return NashSolution((row_value, column_value), (rows[pick], columns[pick]), regret)


def checked_equilibrium(
    A: Floats, B: Floats, x: Floats, y: Floats, replying: tuple[int, ...] = (0, 1)
) -> NashSolution | None:
    """The solution, if each player in `replying` makes a best reply within the tolerance."""
    regret = 0.0
    for player in replying:
        payoffs, own, other = ((A, x, y), (B.T, y, x))[player]
        earnings = scaled(payoffs) @ other
        share = earnings.max() - own @ earnings
        if not share <= ACCEPTED:
            return None
        regret = max(
            regret, unscale_regret(float(share), float(payoffs.min()), float(payoffs.max()))
        )
    return NashSolution((float(x @ A @ y), float(x @ B @ y)), (x, y), regret)


def bimatrix(A: Any, B: Any) -> Floats:
    """Both players' checked payoffs for a single game, `[player, row, column]`."""
    return payoff_table(_both(A, B))


def payoff_table(payoffs: Any) -> Floats:
    """`[player, a0, a1, ...]`, from an array for each player or from a lone `nashpy.Game`."""
    if len(payoffs) == 1 and hasattr(payoffs[0], "payoff_matrices"):
        payoffs = payoffs[0].payoff_matrices
    return validation.finite("payoffs", validation.payoff_table(payoffs))


def _both(A: Any, B: Any) -> Any:
    if B is None and not hasattr(A, "payoff_matrices"):
        raise ValueError("B is missing; pass both players' payoffs, or a nashpy.Game")
    return A.payoff_matrices if B is None else (A, B)


def _stack(name: str, given: Any) -> tuple[Floats, Any]:
    """The payoffs as a stack, and the index that takes results back to the form given."""
    payoffs = validation.numbers(name, given)
    if payoffs.ndim not in (2, 3) or 0 in payoffs.shape[-2:]:
        raise ValueError(
            f"{name} must have shape [row, column] or [game, row, column], with at least one row "
            f"and one column, not {payoffs.shape}"
        )
    validation.finite(name, payoffs)
    if not payoffs.flags.writeable:  # which numba would compile everything again for
        payoffs = payoffs.copy()
    return (payoffs, ...) if payoffs.ndim == 3 else (payoffs[None], 0)


def _slices(payoffs: Floats) -> Iterator[tuple[int, int]]:
    """Runs of games that are short enough for Ctrl-C to get through between them."""
    n_games, n_rows, n_columns = payoffs.shape
    size = 1 + 10**8 // (n_rows * n_columns * (n_rows + n_columns + 20))
    return ((first, min(first + size, n_games)) for first in range(0, n_games, size))


@kernel
def _minimax_stack(
    payoffs: Floats,
    first: int,
    last: int,
    room: Workspace,
    rows: Floats,
    columns: Floats,
    numbers: Floats,
) -> None:
    for game in range(first, last):
        answer = solve_minimax(payoffs[game], room, rows[game], columns[game])
        numbers[0, game], numbers[1, game] = answer


@kernel
def _nash_stack(
    row_payoffs: Floats,
    column_payoffs: Floats,
    label: int,
    first: int,
    last: int,
    room: Workspace,
    rows: Floats,
    columns: Floats,
    numbers: Floats,
) -> None:
    transposed = block(room.spare, 0, (columns.shape[1], rows.shape[1]))
    for game in range(first, last):
        transpose(column_payoffs[game], transposed)
        answer = solve_nash(row_payoffs[game], transposed, label, room, rows[game], columns[game])
        numbers[0, game], numbers[1, game], numbers[2, game] = answer
