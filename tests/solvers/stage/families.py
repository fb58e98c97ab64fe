"""Kinds of payoff matrix on which floating-point solvers go wrong, and an exact judge of answers."""

import numpy as np


def _signs(rng, shape):
    return rng.choice([-1.0, 1.0], shape)


def _duplicated_rows(rng, shape):
    picks = rng.integers(shape[1] // 2 + 1, size=(*shape[:2], 1))
    return np.take_along_axis(rng.random(shape), picks, axis=1)


def _noise(rng, shape, largest, smallest):
    return rng.normal(size=shape) * 10 ** rng.uniform(smallest, largest, (shape[0], 1, 1))


def _young_table(rng, shape):
    sizes = 10 ** (-300 * rng.random(shape) ** rng.integers(1, 6, (shape[0], 1, 1)))
    return (rng.random(shape) < 0.3) * sizes * _signs(rng, shape)


# Each takes a generator and a shape [game, row, column].
FAMILIES = {
    "generic": lambda rng, shape: rng.normal(size=shape),
    "small integers": lambda rng, shape: rng.integers(-2, 3, shape) * 1.0,
    "duplicated rows": _duplicated_rows,
    "rank one": lambda rng, s: rng.normal(size=(s[0], s[1], 1)) * rng.normal(size=(s[0], 1, s[2])),
    "times 1e-12": lambda rng, shape: rng.normal(size=shape) * 1e-12,
    "times 1e12": lambda rng, shape: rng.normal(size=shape) * 1e12,
    "plus 1e9": lambda rng, shape: rng.normal(size=shape) + 1e9,
    "young Q table": _young_table,
    "integers plus noise": lambda rng, s: rng.integers(-1, 2, s) + _noise(rng, s, -9, -15),
    "sizes 1e-8 to 1e8": lambda rng, shape: 10 ** rng.uniform(-8, 8, shape) * _signs(rng, shape),
    "nearly equal rows": lambda rng, s: _duplicated_rows(rng, s) + _noise(rng, s, -6, -12),
}


def _integers(values):
    """Exactly the same numbers as Python integers, times a power of two for each game."""
    mantissa, exponent = np.frexp(values)
    axes = tuple(range(1, values.ndim))
    shifts = exponent - exponent.min(axis=axes, keepdims=True)
    return (mantissa * 2**53).astype(np.int64).astype(object) << shifts.astype(object)


def wrong_answers(A, B, x, y):
    """For stacks: which strategies are no probabilities, or have regret above 1e-9 of the range."""
    wrong = np.zeros(len(A), dtype=bool)
    for strategy in (x, y):
        wrong |= ~((strategy >= 0).all(axis=1) & (abs(strategy.sum(axis=1) - 1) < 1e-12))
    x, y = (_integers(np.where(wrong[:, None], 1.0, strategy)) for strategy in (x, y))
    for payoffs, own, other in ((_integers(A), x, y), (_integers(B).transpose(0, 2, 1), y, x)):
        earnings = (payoffs * other[:, None]).sum(axis=2)
        regret = earnings.max(axis=1) * own.sum(axis=1) - (earnings * own).sum(axis=1)
        span = payoffs.max(axis=(1, 2)) - payoffs.min(axis=(1, 2))
        wrong |= regret * 10**9 > span * own.sum(axis=1) * other.sum(axis=1)
    return wrong


def is_equilibrium(A, B, strategies):
    return not wrong_answers(*(np.array([one], dtype=float) for one in (A, B, *strategies)))[0]
