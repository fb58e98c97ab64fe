"""Long-run average reward, to 1e-6, against mdpsolver, Storm and relative value iteration in SciPy."""

import time

import mdpsolver
import numpy as np

import games
import solvers

import storm
from problems import arrays_of, scattered
from timing import best_seconds, duration, print_header, print_row

STATES, TOLERANCE = 100_000, 1e-6


def ours(game):
    return lambda: solvers.solve(game, criterion="average", tolerance=TOLERANCE).values[0]


def mdpsolver_seconds(rewards, transitions):
    """It starts from its last answer, so each run needs a new model."""
    rows = transitions.tolil()
    chances, targets = (one.reshape(rewards.shape).tolist() for one in (rows.data, rows.rows))
    model = mdpsolver.model()
    model.mdp(rewards=rewards.tolist(), tranMatProbs=chances, tranMatColumns=targets)
    started = time.perf_counter()
    model.solve(criterion="average", tolerance=TOLERANCE, parallel=False)
    return time.perf_counter() - started


def against_peers(name, rewards, transitions):
    solve = ours(games.mdp(rewards, transitions, discount=1))
    check = storm.checker(rewards, transitions, "Rmax=? [LRA]", solve(), TOLERANCE)
    own, checked = best_seconds(solve, check, repeats=2)
    solved = min(mdpsolver_seconds(rewards, transitions) for _ in range(2))
    ratio = f"{min(solved, checked) / own:.1f}x"
    print_row(name, *map(duration, (own, solved, checked)), ratio)


def relative_value_iteration(rewards, transitions, first_rows):
    values = np.zeros(len(first_rows))
    while True:
        change = np.maximum.reduceat(rewards + transitions @ values, first_rows) - values
        if np.ptp(change) <= TOLERANCE:
            return change.mean()
        values += change - change[0]


def against_scipy(lead_time):
    game = games.lost_sales(lead_time)
    solve, arrays = ours(game), arrays_of(game)
    assert abs(solve()[0] - relative_value_iteration(*arrays)) < 2 * TOLERANCE
    own, other = best_seconds(solve, lambda: relative_value_iteration(*arrays), repeats=3)
    print_row(
        lead_time, f"{game.n_states:,}", duration(own), duration(other), f"{other / own:.1f}x"
    )


if __name__ == "__main__":
    print_header("Lead time", "States", "solve", "SciPy", "Ratio")
    for lead_time in (2, 3, 4):
        against_scipy(lead_time)
    print_header("Structure", "solve", "mdpsolver", "Storm", "Ratio to the faster")
    against_peers("random", *scattered(np.random.default_rng(0), STATES, STATES // 2))
    against_peers("banded, within 5,000", *scattered(np.random.default_rng(0), STATES, 5000))
