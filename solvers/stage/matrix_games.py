"""`minimax` and `nash`: they check the input and allocate, and leave the solving to the kernels."""

from dataclasses import dataclass
from types import EllipsisType

import numpy as np
from numpy.typing import ArrayLike

from games.compilation import block, inlined, kernel
from games.storage import validation
from games.storage.flat import Floats, Integers
from solvers.stage.kernels.certificate import checked_reply, extremes
from solvers.stage.kernels.lemke_howson import ANY_LABEL, solve_nash, transpose
from solvers.stage.kernels.pivoting import Workspace, new_workspace
from solvers.stage.kernels.simplex import minimax_in_place
from solvers.stage.minimax_by_pulp import solve_with_pulp
from solvers.stage.modelling import Solver
from solvers.stage.payoffs import Payoffs, both_players, is_game, zero_sum_payoffs

_NOT_FINITE = -1

type Number = float | Floats  # the second for a stack


@dataclass(frozen=True, eq=False)
class MinimaxSolution:
    """For a stack of games, each number and strategy gains a leading axis for the game."""

    value: Number
    """What the row player earns."""
    strategies: tuple[Floats, Floats]
    """The row player's and the column player's."""
    regret: Number
    """The two players' gains from deviating, added up. At most 1e-9 of the payoffs in play."""


@dataclass(frozen=True, eq=False)
class NashSolution:
    """For a stack of games, each number and strategy gains a leading axis for the game."""

    values: tuple[Number, Number]
    """What the row player and the column player earn."""
    strategies: tuple[Floats, Floats]
    regret: Number
    """The larger gain from deviating. Each is at most 1e-9 of that player's payoffs in play."""


def minimax(A: Payoffs, *, solver: Solver | None = None) -> MinimaxSolution:
    """Optimal strategies of the zero-sum game in which the column player pays `A[row, column]`.

    `A` may be a stack `[game, row, column]` or a zero-sum game of one state. `solver` is a pulp solver
    to run the linear program on, in place of the built-in simplex method.

    >>> solution = minimax([[3, -1], [-2, 1]])
    >>> print(round(7 * solution.value, 9), 7 * solution.strategies[0])
    1.0 [3. 4.]
    """
    payoffs, pick = _stack("A", zero_sum_payoffs(A) if is_game(A) else A)
    n_games, n_rows, n_columns = payoffs.shape
    rows, columns = np.empty((n_games, n_rows)), np.empty((n_games, n_columns))
    numbers = np.empty((2, n_games))
    if solver is None:
        workspace, done = new_workspace(n_rows, n_columns), 0
        while 0 <= done < n_games:
            done = _minimax_stack(payoffs, done, rows, columns, numbers, *workspace[:3])
        if done == _NOT_FINITE:
            validation.finite("A", payoffs[pick])
    else:
        validation.finite("A", payoffs[pick])
        for game in range(n_games):
            numbers[:, game] = solve_with_pulp(payoffs[game], solver, rows[game], columns[game])
    value, regret = numbers if pick is ... else numbers[:, 0].tolist()
    return MinimaxSolution(value, (rows[pick], columns[pick]), regret)


def nash(A: Payoffs, B: ArrayLike | None = None, *, label: int | None = None) -> NashSolution:
    """A Nash equilibrium of the game in which players maximise `A[row, column]` and `B[row, column]`.

    Both may be stacks `[game, row, column]`, or `A` alone a game of one state. With `label`, this is the
    end of the Lemke-Howson path that starts by dropping that action, counting rows and then columns
    from 0. Without, it is the pure equilibrium that the two like best, or else a short path's end.

    >>> nash([[3, 0], [0, 2]], [[2, 0], [0, 3]], label=1).values
    (2.0, 3.0)
    """
    first, second = both_players(A, B)
    (row_payoffs, pick), (column_payoffs, other_pick) = _stack("A", first), _stack("B", second)
    if row_payoffs.shape != column_payoffs.shape or pick is not other_pick:
        raise ValueError(
            f"A has shape {row_payoffs[pick].shape} but B has {column_payoffs[other_pick].shape}; "
            "both are [row, column]"
        )
    n_games, n_rows, n_columns = row_payoffs.shape
    start = ANY_LABEL if label is None else validation.whole_number("label", label)
    if start >= n_rows + n_columns:
        raise ValueError(f"label must be below rows + columns = {n_rows + n_columns}, not {label}")
    rows, columns = np.empty((n_games, n_rows)), np.empty((n_games, n_columns))
    numbers, workspace = np.empty((3, n_games)), new_workspace(n_rows, n_columns)
    done = 0
    while 0 <= done < n_games:
        done = _nash_stack(
            row_payoffs, column_payoffs, start, done, rows, columns, numbers, *workspace[:3]
        )
    if done == _NOT_FINITE:
        validation.finite("A", row_payoffs[pick])
        validation.finite("B", column_payoffs[pick])
    row_value, column_value, regret = numbers if pick is ... else numbers[:, 0].tolist()
    return NashSolution((row_value, column_value), (rows[pick], columns[pick]), regret)


def checked_equilibrium(
    A: Floats, B: Floats, x: Floats, y: Floats, replying: tuple[int, ...] = (0, 1)
) -> NashSolution | None:
    """The solution, if each player in `replying` makes a best reply within the tolerance."""
    found = checked_reply(A, x, y), checked_reply(B.T, y, x)
    if not all(found[player] for player in replying):
        return None
    regret = max(one[1] for player in replying if (one := found[player]))
    return NashSolution((float(x @ A @ y), float(x @ B @ y)), (x, y), regret)


def _stack(name: str, given: Payoffs) -> tuple[Floats, int | EllipsisType]:
    """The payoffs as a stack, and the index that takes results back to the form given."""
    payoffs = validation.numbers(name, given)
    if payoffs.ndim not in (2, 3) or 0 in payoffs.shape[-2:]:
        raise ValueError(
            f"{name} must have shape [row, column] or [game, row, column], with at least one row "
            f"and one column, not {payoffs.shape}"
        )
    if not payoffs.flags.writeable:  # which numba would compile everything again for
        payoffs = payoffs.copy()
    return (payoffs, ...) if payoffs.ndim == 3 else (payoffs[None], 0)


@kernel
def _minimax_stack(
    payoffs: Floats,
    first: int,
    rows: Floats,
    columns: Floats,
    numbers: Floats,
    cells: Floats,
    variables: Integers,
    spare: Floats,
) -> int:
    """Solve some games from number `first` on, and return where to go on. The workspace comes in
    parts, since unpacking a tuple from Python takes longer than a small game does."""
    workspace, last = Workspace(cells, variables, spare, 0.0), _end_of_slice(payoffs, first)
    for game in range(first, last):
        answer = minimax_in_place(payoffs[game], workspace, rows[game], columns[game])
        if np.isnan(answer[0]):
            return _NOT_FINITE
        numbers[0, game], numbers[1, game] = answer
    return last


@kernel
def _nash_stack(
    row_payoffs: Floats,
    column_payoffs: Floats,
    label: int,
    first: int,
    rows: Floats,
    columns: Floats,
    numbers: Floats,
    cells: Floats,
    variables: Integers,
    spare: Floats,
) -> int:
    workspace, last = Workspace(cells, variables, spare, 0.0), _end_of_slice(row_payoffs, first)
    transposed = block(spare, 0, (columns.shape[1], rows.shape[1]))
    for game in range(first, last):
        if np.isnan(extremes(row_payoffs[game])[0] - extremes(column_payoffs[game])[0]):
            return _NOT_FINITE
        transpose(column_payoffs[game], transposed)
        answer = solve_nash(
            row_payoffs[game], transposed, label, workspace, rows[game], columns[game]
        )
        numbers[0, game], numbers[1, game], numbers[2, game] = answer
    return last


@inlined
def _end_of_slice(payoffs: Floats, first: int) -> int:
    """Slices are short enough for Ctrl-C to get through between them."""
    n_games, n_rows, n_columns = payoffs.shape
    return min(first + 1 + 10**8 // (n_rows * n_columns * (n_rows + n_columns + 20)), n_games)
