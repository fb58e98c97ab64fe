"""The best of the Nash equilibria that are quick to find: the pure ones, and the ends of all paths."""

from games.compilation import block, inlined, kernel
from games.precision import NOISE
from games.storage.flat import Floats
from solvers.stage.kernels.certificate import extremes
from solvers.stage.kernels.lemke_howson import ANY_LABEL, solve_nash
from solvers.stage.kernels.objectives import MAXIMUM, MINIMUM, WELFARE
from solvers.stage.kernels.pivoting import Workspace


@kernel
def solve_preferred_nash(
    A: Floats, B: Floats, objective: int, workspace: Workspace, trial: Floats, x: Floats, y: Floats
) -> tuple[float, float]:
    """Like `solve_nash`, with `B[column, row]`; `trial` has room for two strategies."""
    first, second, _ = solve_nash(A, B, ANY_LABEL, workspace, x, y)
    ceiling = _worth(objective, extremes(A)[1], extremes(B)[1])
    if _worth(objective, first, second) >= ceiling:
        return first, second

    for row in range(len(x)):
        for column in range(len(y)):
            worth = _worth(objective, A[row, column], B[column, row])
            better = worth > _worth(objective, first, second)
            if better and _is_best_reply(A, row, column) and _is_best_reply(B, column, row):
                first, second = A[row, column], B[column, row]
                for action in range(len(x)):
                    x[action] = action == row
                for action in range(len(y)):
                    y[action] = action == column

    trial_x, trial_y = block(trial, 0, x.shape), block(trial, len(x), y.shape)
    for label in range(len(x) + len(y)):
        found = solve_nash(A, B, label, workspace, trial_x, trial_y)
        best = _worth(objective, first, second)
        if _worth(objective, found[0], found[1]) > best + NOISE * abs(best):
            first, second = found[0], found[1]
            for action in range(len(x)):
                x[action] = trial_x[action]
            for action in range(len(y)):
                y[action] = trial_y[action]
    return first, second


@inlined
def _worth(objective: int, first: float, second: float) -> float:
    if objective == WELFARE:
        return 0.5 * first + 0.5 * second
    if objective == MINIMUM:
        return min(first, second)
    if objective == MAXIMUM:
        return max(first, second)
    return second if objective else first


@inlined
def _is_best_reply(payoffs: Floats, own: int, other: int) -> bool:
    holds = True
    for instead in range(len(payoffs)):
        holds &= payoffs[instead, other] <= payoffs[own, other]
    return holds
