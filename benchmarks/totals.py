"""MDPs without a discount, to 1e-6, against Storm's default method, which does not bound its error."""

import numpy as np

import games
import solvers

import storm
from problems import grid_with_holes, layered, random_paths, slippery_grid
from timing import best_seconds, duration, print_header, print_row

TOLERANCE = 1e-6


def compare(name, rewards, transitions):
    game = games.mdp(rewards, transitions, discount=1)

    def ours():
        return solvers.solve(game, tolerance=TOLERANCE).values[0]

    if rewards.max() > 0:
        question = 'Pmax=? [F "goal"]', np.append(ours()[:-1], 1), TOLERANCE, [len(rewards) - 1]
    else:
        question = 'Rmin=? [F "goal"]', -ours(), TOLERANCE, np.flatnonzero(game.ends).tolist()
    own, other = best_seconds(ours, storm.checker(abs(rewards), transitions, *question), repeats=3)
    print_row(name, f"{len(rewards):,}", duration(own), duration(other), f"{other / own:.1f}x")


def problems():
    rng = np.random.default_rng(0)
    yield "Grid with costs", *slippery_grid(60, 200)
    yield "Grid with costs, goal in the last corner", *slippery_grid(315, 315)
    yield "Goal among holes, 10%", *grid_with_holes(rng, 100, 0.1)
    yield "Goal among holes, 15%", *grid_with_holes(rng, 100, 0.15)
    yield "Goal among holes, 20%", *grid_with_holes(rng, 100, 0.2)
    yield "Random, short play", *random_paths(rng, 100_000, 0.02)
    yield "Random, long play", *random_paths(rng, 100_000, 0.0002)
    yield "Layers without loops", *layered(rng, 200, 1000, 0)
    yield "Layers with loops", *layered(rng, 200, 1000, 0.7)


def staged():
    rewards, transitions = layered(np.random.default_rng(1), 200, 1000, 0)
    game, values = games.mdp(rewards, transitions, discount=1), np.zeros(len(rewards))
    own, sweep = best_seconds(
        lambda: solvers.solve(game),
        lambda: (rewards + (transitions @ values).reshape(rewards.shape)).max(axis=1),
    )
    print_row("200 stages of 1,000 states", duration(own), "One sweep in SciPy", duration(sweep))


def with_a_penalty(states):
    rewards, transitions = random_paths(np.random.default_rng(1), states, 0.02)
    plain = games.mdp(rewards, transitions, discount=1)
    rewards[states // 2, 0] = -1e6
    fined = games.mdp(rewards, transitions, discount=1)
    own, other = best_seconds(lambda: solvers.solve(fined), lambda: solvers.solve(plain))
    print_row(f"A penalty among {states:,} states", duration(own), "Without it", duration(other))


if __name__ == "__main__":
    print_header("Structure", "States", "solve", "Storm", "Ratio")
    for problem in problems():
        compare(*problem)
    print_header("Job", "solve", "Beside", "Its time")
    staged()
    with_a_penalty(4000)
    with_a_penalty(100_000)
