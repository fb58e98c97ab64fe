"""MDPs of 100,000 states at discount 0.99, to 1e-6, against QuantEcon's modified policy iteration."""

import numpy as np
from quantecon.markov import DiscreteDP
from scipy import sparse

import games
import solvers

from timing import best_seconds, duration, print_header, print_row

STATES, DISCOUNT, TOLERANCE = 100_000, 0.99, 1e-6


def rows_to(targets, probabilities):
    """Sparse transitions from arrays `[state, action, outcome]`."""
    starts = np.arange(0, targets.size + 1, targets.shape[2])
    probabilities = np.broadcast_to(probabilities, targets.shape).flatten()
    matrix = sparse.csr_matrix(
        (probabilities, targets.ravel(), starts), (len(starts) - 1, len(targets))
    )
    matrix.sum_duplicates()
    return matrix


def scattered(rng, reach):
    """Ten actions, each with ten successors that lie within `reach` of the state."""
    offsets = rng.integers(-reach, reach + 1, (STATES, 10, 10))
    targets = (np.arange(STATES)[:, None, None] + offsets) % STATES
    return rng.random((STATES, 10)), rows_to(targets, rng.dirichlet(np.ones(10), (STATES, 10)))


def slippery_grid(goal_row, goal_column, side=316):
    """Each step costs 1 until the goal, and goes sideways one time in five."""
    turns = (np.arange(4)[:, None] + [0, 1, 3]) % 4
    down, right = np.array([[-1, 0, 1, 0], [0, 1, 0, -1]])[:, turns]
    row, column = np.indices((side, side)).reshape(2, -1, 1, 1)
    targets = (row + down).clip(0, side - 1) * side + (column + right).clip(0, side - 1)
    goal, rewards = goal_row * side + goal_column, np.full((side * side, 4), -1.0)
    targets[goal], rewards[goal] = goal, 0
    return rewards, rows_to(targets, [0.8, 0.1, 0.1])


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
    yield "random", *scattered(rng, STATES // 2)
    yield "banded, within 20", *scattered(rng, 20)
    yield "grid, goal in the last corner", *slippery_grid(315, 315)
    yield "grid, goal off-centre", *slippery_grid(60, 200)


if __name__ == "__main__":
    print_header("Structure", "solve", "QuantEcon", "Ratio", "With building")
    for problem in problems():
        compare(*problem)
