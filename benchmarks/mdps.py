"""MDPs of 100,000 states at discount 0.99, to 1e-6, against QuantEcon's modified policy iteration."""

import numpy as np
from quantecon.markov import DiscreteDP

import games
import solvers

from problems import scattered, slippery_grid
from timing import best_seconds, duration, print_header, print_row

STATES, DISCOUNT, TOLERANCE = 100_000, 0.99, 1e-6


def compare(name, rewards, transitions):
    states, actions = np.indices(rewards.shape).reshape(2, -1)

    def build_theirs():
        return DiscreteDP(rewards.ravel(), transitions, DISCOUNT, states, actions)

    def build_ours():
        return games.mdp(rewards, transitions, discount=DISCOUNT)

    def solve_theirs(problem):
        # Its epsilon bounds the policy's loss, as our tolerance does.
        return problem.solve("mpi", epsilon=TOLERANCE, max_iter=10_000).v

    def solve_ours(game):
        return solvers.solve(game, tolerance=TOLERANCE).values[0]

    game, problem = build_ours(), build_theirs()
    assert np.abs(solve_ours(game) - solve_theirs(problem)).max() < 2 * TOLERANCE
    times = best_seconds(
        lambda: solve_ours(game),
        lambda: solve_theirs(problem),
        lambda: solve_ours(build_ours()),
        lambda: solve_theirs(build_theirs()),
        repeats=3,
    )
    ratios = (f"{theirs / ours:.1f}x" for ours, theirs in (times[:2], times[2:]))
    print_row(name, duration(times[0]), duration(times[1]), *ratios)


def problems():
    rng = np.random.default_rng(0)
    yield "random", *scattered(rng, STATES, STATES // 2)
    yield "banded, within 20", *scattered(rng, STATES, 20)
    yield "grid, goal in the last corner", *slippery_grid(315, 315)
    yield "grid, goal off-centre", *slippery_grid(60, 200)


if __name__ == "__main__":
    print_header("Structure", "solve", "QuantEcon", "Ratio", "With building")
    for problem in problems():
        compare(*problem)
