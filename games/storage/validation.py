"""Checks on what users pass in. Each error names the argument, state or action at fault."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from games.precision import EPSILON, SUM_TOLERANCE
from games.storage.flat import END, Floats, Integers, Outcomes, offsets, owner
from games.storage.space import Space

type Chances[State: Hashable = Hashable] = ArrayLike | Mapping[State, float]
"""An array `[state]`, or `{state: probability}`."""

MAX_CATALOG_OUTCOMES = 200_000_000


def whole_number(name: str, value: object, *, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, Real) or value % 1 != 0:
        raise ValueError(f"{name} must be a whole number, not {value!r}")
    if value < least:
        raise ValueError(f"{name} must be at least {least}, not {value!r}")
    return int(value)  # type: ignore[call-overload]


def fraction(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)


def positive(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < np.inf:
        raise ValueError(f"{name} must be a positive number, not {value!r}")
    return float(value)


def not_negative(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a number of at least 0, not {value!r}")
    return float(value)


def one_of[Choice](name: str, value: object, choices: tuple[Choice, ...]) -> Choice:
    if not isinstance(value, Hashable) or value not in choices:
        raise ValueError(f"{name} must be one of {choices}, not {value!r}")
    return choices[choices.index(value)]


def player_number(player: object, n_players: int) -> int:
    if not isinstance(player, Integral) or not 0 <= int(player) < n_players:
        raise ValueError(f"player must be a number from 0 to {n_players - 1}, not {player!r}")
    return int(player)


def functions(**given: object) -> None:
    for name, value in given.items():
        if not callable(value):
            raise ValueError(f"{name} must be a function, not {value!r}")


def numbers(name: str, values: object) -> Floats:
    """`values` as a contiguous array of floats, which may share their memory."""
    if _is_masked(values):
        raise ValueError(f"{name} has masked entries; fill them with what they stand for")
    try:
        array = np.asarray(values)
        if array.dtype.kind == "c":
            raise TypeError("they are complex")
        return np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None


def _is_masked(values: object) -> bool:
    if isinstance(values, list | tuple):
        return bool(values) and hasattr(values[0], "__len__") and any(map(_is_masked, values))
    return type(values) is not np.ndarray and np.ma.is_masked(values)


def finite(name: str, values: Floats) -> Floats:
    if not np.isfinite(values).all():
        place = np.argwhere(~np.isfinite(values))[0].tolist()
        raise ValueError(f"{name}{place or ''} is {values[tuple(place)]}; it must be finite")
    return values


def labels(name: str, given: Iterable[Hashable] | None, size: int) -> Sequence[Hashable]:
    """`size` distinct labels: those given, or else the numbers from 0."""
    if given is None:
        return range(size)
    if isinstance(given, range) and len(given) == size:
        return given
    if not isinstance(given, Iterable):
        raise ValueError(f"{name} must list {size} labels, not be {given!r}")
    found = listed(name, given)
    if len(found) != size:
        raise ValueError(f"{name} has {len(found)} labels, but the arrays call for {size}")
    return found


def listed[Label: Hashable](name: str, given: Iterable[Label]) -> tuple[Label, ...]:
    """Distinct labels, with Python's numbers in the place of an array's."""
    return distinct(name, tuple(given.tolist() if isinstance(given, np.ndarray) else given))


def distinct[Label](name: str, found: tuple[Label, ...]) -> tuple[Label, ...]:
    try:
        repeats = len(found) - len(set(found))
    except TypeError as error:
        raise ValueError(f"{name} must hold hashable labels, such as tuples: {error}") from None
    if repeats:
        raise ValueError(f"{name} lists {Counter(found).most_common(1)[0][0]!r} more than once")
    return found


def distributions(probability: Floats, starts: Integers, describe: Callable[[int], str]) -> Floats:
    """Consecutive probability distributions, cleared of rounding. `describe` names one of them."""
    sizes = np.diff(starts)
    if not sizes.all():
        raise ValueError(f"{describe(int(sizes.argmin()))}: probabilities sum to 0, not 1")
    if not probability.min() >= 0:
        item = int(np.argmin(probability >= 0))
        raise ValueError(
            f"{describe(owner(starts, item))}: {probability[item]} is not a probability"
        )
    totals = np.add.reduceat(probability, starts[:-1])
    excess = np.abs(totals - 1)
    if excess.max() > SUM_TOLERANCE:
        run = int(np.argmax(excess > SUM_TOLERANCE))
        raise ValueError(f"{describe(run)}: probabilities sum to {totals[run]:.10g}, not 1")
    if excess.max() > 8 * EPSILON:
        return probability / np.repeat(totals, sizes)
    return probability


def shaped(name: str, values: ArrayLike, shape: tuple[int, ...]) -> None:
    if np.shape(values) != shape:
        raise ValueError(f"{name} must have shape {shape}, not {np.shape(values)}")


def outcome_arrays(space: Space, start: Integers, next_state: Integers, rewards: Floats) -> None:
    """Compiled code takes every length and index on trust."""
    shaped("the starts of the outcomes", start, (int(space.layout.joint_start[-1]) + 1,))
    if start.dtype.kind not in "iu" or start[0] != 0 or (start[1:] < start[:-1]).any():
        raise ValueError("the starts of the outcomes must be whole numbers that rise from 0")
    shaped("next_state", next_state, (int(start[-1]),))
    shaped("rewards", rewards, (int(start[-1]), space.n_players))
    if len(next_state) and not END <= next_state.min() <= next_state.max() < space.n_states:
        item = int(np.argmin((next_state >= END) & (next_state < space.n_states)))
        raise ValueError(
            f"{space.describe_joint(owner(start, item))}: the next state {next_state[item]} is "
            f"outside 0 to {space.n_states - 1}"
        )


def checked_outcomes(space: Space, outcomes: Outcomes) -> Outcomes:
    outcome_arrays(space, outcomes.start, outcomes.next_state, outcomes.rewards)
    probability = numbers("probability", outcomes.probability)
    shaped("probability", probability, outcomes.next_state.shape)
    probability = distributions(probability, outcomes.start, space.describe_joint)
    if not np.isfinite(outcomes.rewards).all():
        item, player = np.argwhere(~np.isfinite(outcomes.rewards))[0]
        raise ValueError(
            f"{space.describe_joint(owner(outcomes.start, item))}: "
            f"player {player}'s reward is {outcomes.rewards[item, player]}; it must be finite"
        )
    return Outcomes(
        start=np.ascontiguousarray(outcomes.start, dtype=np.int64),
        probability=probability,
        next_state=np.ascontiguousarray(outcomes.next_state, dtype=np.int32),
        rewards=np.ascontiguousarray(outcomes.rewards, dtype=np.float64),
    )


def catalog_size(description: str, n_outcomes: int) -> None:
    if n_outcomes > MAX_CATALOG_OUTCOMES:
        raise ValueError(
            f"{description} has up to {n_outcomes:,} outcomes; the limit is {MAX_CATALOG_OUTCOMES:,}"
        )


def initial[State: Hashable](
    space: Space, given: Chances[State] | None, name: str = "initial"
) -> Floats:
    """A start distribution from an array or `{state: probability}`; uniform if none is given."""
    chances = np.full(space.n_states, float(given is None) / space.n_states)
    if isinstance(given, Mapping):
        try:
            states = [space.index(state) for state in given]
        except KeyError as error:
            raise ValueError(f"{name}: {error.args[0]}") from None
        chances[states] = numbers("the start probabilities", list(given.values()))
    elif given is not None:
        chances = numbers(name, given).copy()
    if chances.shape != (space.n_states,):
        raise ValueError(
            f"{name} must be {{state: probability}} or have shape ({space.n_states},), "
            f"not {chances.shape}"
        )
    return distributions(chances, offsets([space.n_states]), lambda _: "the start distribution")


def payoff_table(payoffs: object) -> Floats:
    table = numbers("payoffs", payoffs)
    if table.ndim != len(table) + 1 or not table.size:
        raise ValueError(
            "payoffs must be one array for each player, with an axis for each player, "
            f"not {len(table)} of shape {table.shape[1:]}"
        )
    return table
