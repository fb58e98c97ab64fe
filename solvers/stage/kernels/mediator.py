"""The correlated-equilibrium kernel: pure equilibria if they are the best, else the simplex method.

The program is over unnormalised weights z and the least aim t: maximise sum(z) + t, where no
deviation gains, t <= aim z for each aim, and sum(z) <= 1. The origin is feasible, so it needs no first
phase. An answer is checked both as an equilibrium and, by the dual prices, as the best one.
"""

from collections.abc import Callable, Iterator
from decimal import localcontext
from typing import NamedTuple

import numpy as np

from games.compilation import block, inlined, kernel, objmode, rare_path
from games.precision import ACCEPTED
from games.storage.flat import Floats, Integers
from solvers.errors import LimitError, SolverError
from solvers.stage.kernels.certificate import normalise
from solvers.stage.kernels.incentives import Incentives, least_aim, scale_for
from solvers.stage.kernels.objectives import MAXIMUM, MINIMUM, WELFARE
from solvers.stage.kernels.pivoting import (
    CONE,
    Arithmetic,
    Tableau,
    Workspace,
    as_strategy,
    new_workspace,
    precise_arithmetics,
    precise_pivot_limit,
    precise_tableau,
)
from solvers.stage.kernels.pure import largest
from solvers.stage.kernels.simplex import FLOAT_ATTEMPTS, maximise, maximise_in_floats
from solvers.stage.kernels.windows import best_through_windows, may_hide_better

MAX_CELLS = 20_000_000
_NOT_FOUND = "no certified correlated equilibrium was found within the pivot limit"

_scale_for = kernel(scale_for)
_write_gains = kernel(Incentives.write_gains)
_regret = kernel(Incentives.regret)
_passes_fine_check = kernel(Incentives.passes_fine_check)


class CorrelatedWorkspace(NamedTuple):
    tableau: Workspace
    numbers: Floats  # the scaled payoffs, the aims, a candidate, and a row or column of the tableau


def correlated_workspace(sizes: Integers, coarse: bool, unit: float = 0.0) -> CorrelatedWorkspace:
    """Working space for games with `sizes[player, game]` actions."""
    n_players, columns = len(sizes), sizes.prod(axis=0) + 1
    rows = (sizes if coarse else sizes * (sizes - 1)).sum(axis=0) + n_players + 1
    largest = np.argmax(rows * columns)
    if rows[largest] * columns[largest] > MAX_CELLS:
        raise ValueError(
            f"a correlated equilibrium of {' by '.join(map(str, sizes[:, largest]))} actions is a "
            f"program of {rows[largest] * columns[largest]:,} cells; the limit is {MAX_CELLS:,}"
        )
    return CorrelatedWorkspace(
        new_workspace(rows, columns, unit=unit),
        np.empty((2 * n_players + 2) * columns.max() + rows.max()),
    )


@kernel
def solve_correlated(
    payoffs: Floats,
    sizes: Integers,
    objective: int,
    coarse: bool,
    workspace: CorrelatedWorkspace,
    distribution: Floats,
) -> None:
    """Write the best distribution for `payoffs[player, joint action]`, which are finite."""
    is_close = _solve_scaled(payoffs, sizes, objective, coarse, workspace, distribution)
    game = Incentives(payoffs, sizes, coarse)
    gains = block(workspace.numbers, 0, distribution.shape)
    is_fine = is_close and game.passes_fine_check(distribution, workspace.tableau.unit, gains)
    if not is_fine or may_hide_better(payoffs, distribution, workspace.tableau.unit):
        _refine(payoffs, sizes, objective, coarse, distribution)


def best_correlated(game: Incentives, objective: int, solve: Callable[[Floats], Floats]) -> Floats:
    """The best distribution that passes both checks. `solve` gives one for payoffs of any window."""
    halves = game._replace(payoffs=0.5 * game.payoffs)  # whose differences cannot overflow

    def judge(distribution: Floats) -> tuple[float, Floats] | None:
        is_close = distribution.any() and max(scaled_regrets(game, distribution)) <= ACCEPTED
        scratch = np.empty_like(distribution)
        if not (is_close and _passes_fine_check(halves, distribution, 0.0, scratch)):
            return None
        values = halves.payoffs @ distribution
        worths = {WELFARE: values.mean(), MINIMUM: values.min(), MAXIMUM: values.max()}
        return float((worths | dict(enumerate(values)))[objective]), distribution

    try:
        if (found := best_through_windows(game.payoffs, solve, judge)) is not None:
            return found
        failure = SolverError(_NOT_FOUND)
    except LimitError:
        raise
    except SolverError as error:
        failure = error
    groups, rows = scaled_problem(game, objective)[1], list(deviations(halves))
    for context, arithmetic in precise_arithmetics(game.payoffs):
        with localcontext(context):
            judged = [judge(_in_decimals(rows, aims, arithmetic)) for aims in groups]
        if all(judged):
            return max(filter(None, judged), key=lambda pair: pair[0])[1]
    raise failure


def scaled_problem(game: Incentives, objective: int) -> tuple[Incentives, list[Floats]]:
    """The game on each player's own scale, and the groups of aims that `scale_for` describes."""
    on_scale, aims = game._replace(payoffs=np.empty_like(game.payoffs)), np.empty_like(game.payoffs)
    n_groups, n_aims = _scale_for(objective, game.payoffs, on_scale.payoffs, aims)
    return on_scale, [aims[group : group + n_aims] for group in range(n_groups)]


def scaled_regrets(game: Incentives, distribution: Floats) -> list[float]:
    on_scale, scratch = scaled_problem(game, WELFARE)[0], np.empty_like(distribution)
    return [_regret(on_scale, player, distribution, scratch) for player in range(len(game.sizes))]


def true_regrets(game: Incentives, distribution: Floats) -> list[float]:
    halves, scratch = game._replace(payoffs=0.5 * game.payoffs), np.empty_like(distribution)
    return [2 * _regret(halves, player, distribution, scratch) for player in range(len(game.sizes))]


def deviations(game: Incentives) -> Iterator[Floats]:
    """For each way to disobey that may pay, its gain by joint action."""
    for player, size in enumerate(game.sizes):
        for heard, instead in np.ndindex(game.messages(player), size):
            if _write_gains(game, player, heard, instead, gains := np.empty(game.payoffs.shape[1])):
                yield gains


@rare_path
def _refine(
    payoffs: Floats, sizes: Integers, objective: int, coarse: bool, distribution: Floats
) -> None:
    with objmode():
        _refine_correlated(payoffs, sizes, objective, coarse, distribution)


def _refine_correlated(
    payoffs: Floats, sizes: Integers, objective: int, coarse: bool, distribution: Floats
) -> None:
    workspace = correlated_workspace(sizes[:, None], coarse)

    def solve(window: Floats) -> Floats:
        found = np.empty_like(distribution)
        if not _solve_scaled(window, sizes, objective, coarse, workspace, found):
            raise SolverError(_NOT_FOUND)
        return found

    distribution[:] = best_correlated(Incentives(payoffs, sizes, coarse), objective, solve)


def _in_decimals(rows: list[Floats], aims: Floats, arithmetic: Arithmetic) -> Floats:
    program = np.vstack([*rows, -aims, np.ones(aims.shape[1])])
    least = np.repeat([0.0, 1.0, 0.0], [len(rows), len(aims), 1])
    tableau = precise_tableau(np.column_stack([program, least]), CONE)
    point = np.empty(aims.shape[1] + 1, object)
    tableau.payoffs[:] /= np.abs(tableau.payoffs).max(axis=1, keepdims=True)
    maximise(tableau, arithmetic, precise_pivot_limit(tableau))
    tableau.read_point(False, point)
    return as_strategy(point[:-1])


@kernel
def _solve_scaled(
    payoffs: Floats,
    sizes: Integers,
    objective: int,
    coarse: bool,
    workspace: CorrelatedWorkspace,
    distribution: Floats,
) -> bool:
    """Return whether it has passed the check on the scaled payoffs."""
    n_joints, used = len(distribution), 2 * payoffs.size
    game = Incentives(block(workspace.numbers, 0, payoffs.shape), sizes, coarse)
    all_aims = block(workspace.numbers, payoffs.size, payoffs.shape)
    candidate = block(workspace.numbers, used, (n_joints + 1,))
    free = used + n_joints + 1
    scratch = block(workspace.numbers, free, (len(workspace.numbers) - free,))
    weights, best = block(candidate, 0, (n_joints,)), -1.0
    n_groups, n_aims = scale_for(objective, payoffs, game.payoffs, all_aims)
    for group in range(n_groups):
        aims = block(all_aims, group * n_joints, (n_aims, n_joints))
        if not (
            _mix_pure_equilibria(game, aims, weights)
            or _solve_program(game, aims, workspace.tableau, candidate, scratch)
        ):
            return False
        worth = least_aim(aims, weights)
        if worth > best:
            best = worth
            for joint in range(n_joints):
                distribution[joint] = weights[joint]
    return True


@inlined
def _mix_pure_equilibria(game: Incentives, aims: Floats, weights: Floats) -> bool:
    """Share evenly among the pure equilibria than which nothing at all is better, if there are any."""
    ceiling = np.inf
    for aim in range(len(aims)):
        ceiling = min(ceiling, largest(aims[aim]))
    for joint in range(len(weights)):
        least = np.inf
        for aim in range(len(aims)):
            least = min(least, aims[aim, joint])
        weights[joint] = least >= ceiling and game.is_pure_equilibrium(joint)
    return normalise(weights)


@inlined
def _solve_program(
    game: Incentives, aims: Floats, workspace: Workspace, point: Floats, scratch: Floats
) -> bool:
    tableau, n_joints = _program(game, aims, workspace), aims.shape[1]
    weights = block(point, 0, (n_joints,))
    for attempt in range(FLOAT_ATTEMPTS):
        maximise_in_floats(tableau, attempt)
        ceiling = _dual_bound(tableau, len(aims), block(scratch, 0, (len(tableau.basic),)))
        for nudged in (False, True):
            tableau.read_point(nudged, point)
            holds = normalise(weights) and least_aim(aims, weights) >= ceiling - ACCEPTED
            for player in range(len(game.sizes) if holds else 0):
                holds &= game.regret(player, weights, block(scratch, 0, (n_joints,))) <= ACCEPTED
            if holds:
                return True
    return False


@inlined
def _program(game: Incentives, aims: Floats, workspace: Workspace) -> Tableau:
    n_aims, n_joints = aims.shape
    row, width = 0, n_joints + 1
    for player in range(len(game.sizes)):
        for heard in range(game.messages(player)):
            for instead in range(game.sizes[player]):
                gains = block(workspace.numbers, row * width, (n_joints,))
                workspace.numbers[row * width + n_joints] = 0.0
                row += game.write_gains(player, heard, instead, gains)
    tableau = workspace.tableau(0, row + n_aims + 1, width, CONE)
    for aim in range(n_aims + 1):
        for joint in range(n_joints):
            tableau.payoffs[row + aim, joint] = -aims[aim, joint] if aim < n_aims else 1.0
        tableau.payoffs[row + aim, n_joints] = aim < n_aims
    return tableau


@inlined
def _dual_bound(tableau: Tableau, n_aims: int, prices: Floats) -> float:
    """A least aim that no equilibrium exceeds. Any prices that are not negative give one."""
    tableau.read_prices(prices)
    last, on_aims, bound = len(prices) - 1, 0.0, -np.inf
    for row in range(last - n_aims, last):
        on_aims += max(prices[row], 0.0)
    for joint in range(len(tableau.nonbasic) - 1):
        total = 0.0
        for row in range(last):
            total -= max(prices[row], 0.0) * tableau.payoffs[row, joint]
        bound = max(bound, total)
    return bound / on_aims if on_aims > 0 else np.inf
