"""Games whose payoffs differ so much in size that the huge ones hide the others.

A penalty that forbids an action still does when it is cut down to a hundred times the ordinary
payoffs. So such a game is solved again through ever wider *windows*, beyond which its payoffs are cut
off, and each answer is checked on the true payoffs.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from decimal import localcontext

import numpy as np

from games.compilation import kernel
from games.precision import NOISE, OUTLIER, TOLERANCE
from games.storage.flat import Floats
from solvers.errors import LimitError, SolverError
from solvers.stage.kernels.certificate import checked_reply, extremes, likeliest
from solvers.stage.kernels.pivoting import Arithmetic, precise_arithmetics

type Strategies = tuple[Floats, Floats]

_WIDENING = 100  # from one window to the next
_SHARPEST = 10 * TOLERANCE  # a window shows no difference below this share of its width


def windows(payoffs: Floats, centres: Floats) -> Iterator[Floats]:
    """`payoffs[player, ...]`, measured from each player's centre and cut off at ever wider limits."""
    halves = 0.5 * payoffs.reshape(len(payoffs), -1) - 0.5 * centres[:, None]
    distances, limits = np.abs(halves), np.zeros((len(payoffs), 1))
    widest = distances.max(axis=1, keepdims=True)
    while True:
        beyond = np.where(distances > _SHARPEST * limits, distances, widest)
        nearest = beyond.min(axis=1, keepdims=True)
        with np.errstate(over="ignore"):
            limits = np.minimum(_WIDENING * np.maximum(limits, nearest), widest)
        if (limits == widest).all():
            return
        yield halves.clip(-limits, limits).reshape(payoffs.shape)


def refine_equilibrium(
    payoffs: Floats,
    strategies: Strategies,
    in_floats: Callable[[Floats], Strategies],
    in_decimals: Callable[[Arithmetic], Strategies],
) -> tuple[float, float, float, float]:
    """Replace `strategies` by an equilibrium of `payoffs[player, row, column]` that passes both checks.

    Return both values, and then both regrets.
    """
    for x, y in _candidates(payoffs, strategies, in_floats, in_decimals):
        is_played = all(own.min() >= 0 and abs(own.sum() - 1) < NOISE for own in (x, y))
        first = is_played and checked_reply(payoffs[0], x, y)
        second = first and checked_reply(payoffs[1].T, y, x)
        if first and second:
            strategies[0][:], strategies[1][:] = x, y
            return first[0], second[0], first[1], second[1]
    raise SolverError("no certified equilibrium was found within the pivot limit")


def best_through_windows[Answer](
    payoffs: Floats,
    solve: Callable[[Floats], Floats],
    judge: Callable[[Floats], tuple[float, Answer] | None],
) -> Answer | None:
    """The best answer that passes its check, on the whole scale or else through some window.

    `solve` gives the chance of each joint action, and `judge` the worth and the answer if that passes.
    If the solver has failed every time, so does this.
    """
    flat, found, failures = payoffs.reshape(len(payoffs), -1).copy(), [], []

    def attempt(window: Floats) -> Floats | None:
        try:
            found.append(judge(chances := solve(window)))
        except LimitError:
            raise
        except SolverError as error:
            failures.append(error)
            return None
        return chances.ravel()

    chances = attempt(payoffs)
    if chances is None or not found[0] or may_hide_better(flat, chances, 0.0):
        for window in windows(
            payoffs, flat[:, 0] * 0 if chances is None else flat[:, chances.argmax()]
        ):
            attempt(window)
    if not found:
        raise failures[0]
    return max(filter(None, found), key=lambda pair: pair[0], default=(0, None))[1]


@kernel
def may_hide_better(payoffs: Floats, distribution: Floats, unit: float) -> bool:
    """Whether `payoffs[player, joint action]` have small differences beside a range far beyond play."""
    low, high = extremes(payoffs)
    for player in range(len(payoffs)):
        played, nearest, centre = 0.0, np.inf, payoffs[player, likeliest(distribution)]
        for joint in range(len(distribution)):
            played += distribution[joint] * abs(payoffs[player, joint])
            if payoffs[player, joint] != centre:
                nearest = min(nearest, abs(payoffs[player, joint] - centre))
        if high - low > OUTLIER * max(played, nearest, unit):
            return True
    return False


def _candidates(
    payoffs: Floats,
    strategies: Strategies,
    in_floats: Callable[[Floats], Strategies],
    in_decimals: Callable[[Arithmetic], Strategies],
) -> Iterator[Strategies]:
    centres = payoffs[:, strategies[0].argmax(), strategies[1].argmax()]
    yield from _on_supports(payoffs, centres, *strategies)
    for window in windows(payoffs, centres):
        found = in_floats(window)
        yield found
        yield from _on_supports(payoffs, centres, *found)
    for context, arithmetic in precise_arithmetics(payoffs):
        with localcontext(context):
            found = in_decimals(arithmetic)
        yield found


def _on_supports(payoffs: Floats, centres: Floats, x: Floats, y: Floats) -> Iterator[Strategies]:
    """The true payoffs' mixtures of the same actions. A huge payoff may call for a tiny probability."""
    rows, columns = np.flatnonzero(x > 0), np.flatnonzero(y > 0)
    if len(rows) == len(columns) > 1:
        played = 0.5 * payoffs[:, rows[:, None], columns] - 0.5 * centres[:, None, None]
        exact_x, exact_y = np.zeros_like(x), np.zeros_like(y)
        with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
            exact_x[rows], exact_y[columns] = _equalising(played[1].T), _equalising(played[0])
        yield exact_x, exact_y


def _equalising(payoffs: Floats) -> Floats:
    """The mixture of columns against which all rows earn the same, or zeros if there is none."""
    size = len(payoffs)
    system, side = np.ones((size + 1, size + 1)), np.zeros(size + 1)
    system[:size, :size], system[size, size], side[size] = payoffs, 0, 1
    system[:size] /= np.abs(payoffs).max(axis=1, keepdims=True).clip(min=np.finfo(float).tiny)
    inverse = np.linalg.inv(system)
    solution = inverse @ side
    for _ in range(2):  # which gives the small probabilities their digits too (Skeel 1980)
        solution += inverse @ (side - system @ solution)
    weights = solution[:size]
    return (
        weights / weights.sum()
        if weights.min() >= 0 and 0 < weights.sum() < np.inf
        else np.zeros(size)
    )
