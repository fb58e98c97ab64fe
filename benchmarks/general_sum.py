"""Sgamesolver's own random games (2 players, 4 actions, discount 0.95), against its two methods.

It installs with `pip install cython wheel && pip install --no-build-isolation sgamesolver`.
"""

import contextlib
import io
import signal
import time

import numpy as np

import games
import solvers

from timing import duration, print_header, print_row

np.NaN = np.nan  # noqa: NPY201  (sgamesolver predates NumPy 2)
import sgamesolver  # noqa: E402

PATIENCE = 30  # seconds


def both_forms(states, seed):
    theirs = sgamesolver.SGame.random_game(states, 2, 4, delta=0.95, seed=seed)
    return games.Game.from_arrays(theirs.u.swapaxes(0, 1), theirs.phi, discount=0.95), theirs


def our_seconds(game):
    started = time.perf_counter()
    solvers.solve(game, tolerance=1e-7)
    return time.perf_counter() - started


def give_up(*_):
    raise TimeoutError


def their_seconds(game, method):
    """A run that fails or is cut off counts as PATIENCE, which understates our lead."""
    started = time.perf_counter()
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(PATIENCE)
    with contextlib.redirect_stdout(io.StringIO()), contextlib.suppress(TimeoutError):
        homotopy = method(game)
        homotopy.solver_setup()
        homotopy.solve()
    signal.alarm(0)
    return time.perf_counter() - started if homotopy.equilibrium else PATIENCE


def compare(states, seeds):
    pairs = [both_forms(states, seed) for seed in range(seeds)]
    ours = [our_seconds(game) for game, _ in pairs]
    methods = sgamesolver.homotopy.LogTracing, sgamesolver.homotopy.QRE
    theirs = [min(their_seconds(game, method) for method in methods) for _, game in pairs]
    ratios = np.divide(theirs, ours)
    means = duration(np.mean(ours)), duration(np.mean(theirs))
    print_row(states, seeds, *means, f"{sum(theirs) / sum(ours):.0f}x", f"{ratios.min():.0f}x")


if __name__ == "__main__":
    for method in ("hybrid", "homotopy"):  # to compile and import
        solvers.solve(both_forms(3, 0)[0], method=method)
    solvers.solve(games.random_game(25, (4, 4)))
    print_header("500 states, 5 games", "Median time", "Slowest")
    families = {
        "sgamesolver's": lambda seed: both_forms(500, seed)[0],
        "3 successors": lambda seed: games.random_game(500, (4, 4), discount=0.95, seed=seed),
    }
    for name, build in families.items():
        times = [our_seconds(build(seed)) for seed in range(5)]
        print_row(name, duration(np.median(times)), duration(max(times)))
    print_header("States", "Games", "solve", "sgamesolver", "Ratio", "Least ratio")
    for states, seeds in ((20, 10), (50, 3), (100, 1)):
        compare(states, seeds)
