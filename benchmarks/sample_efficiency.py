"""How much play, and how much CPU time, optimistic value iteration needs beside minimax-Q."""

import sys
import time

import numpy as np

import games
import marl
import solvers
from marl.reporting.curves import COLOURS, MARKERS, new_figure, save_figure

from timing import print_header, print_row

SEEDS = range(100, 111)
GAMES = {
    "Soccer": (lambda _: games.soccer(), 10**7),
    "Random, 100 states, 4 actions": (
        lambda seed: games.random_game(100, (4, 4), zero_sum=True, seed=seed),
        10**7,
    ),
    "Patrol": (lambda _: games.patrol(), 10**7),
    "Soccer, 6 by 7": (lambda _: games.soccer(6, 7), 10**7),
}
LEARNERS = {"optimistic VI": (marl.optimistic_vi(), 0.2), "minimax-Q": (marl.minimax_q(), 1)}


def curve(make, algorithm, last):
    """Steps, and the medians of the CPU time to train and read one policy, and of its exploitability."""
    stops = [
        stop
        for power in range(4, 8)
        for stop in np.multiply((1, 2, 3, 5), 10**power)
        if stop <= last
    ]
    runs = []
    for seed in SEEDS:
        game, trained, points = make(seed), 0, []
        match = marl.train(game, algorithm, steps=2, seed=seed)
        match.agents[0].policy()  # compiles
        for stop in stops:
            started = time.process_time()
            match.run(stop - match.steps)
            trained -= started - (started := time.process_time())
            policy = match.agents[0].policy()
            points.append(
                (trained + time.process_time() - started, solvers.exploitability(game, policy, 0))
            )
        runs.append(points)
    return np.array(stops), *np.median(runs, axis=0).T


def needed(amounts, exploitability, level):
    """What it takes to get down to the level, between the two checkpoints around it; or NaN."""
    lowest = np.minimum.accumulate(np.maximum(exploitability, 1e-9))
    return np.exp(np.interp(-np.log(level), -np.log(lowest), np.log(amounts), right=np.nan))


def main(picture="sample-efficiency.png"):
    figure = new_figure(2, len(GAMES), size=(3.3, 2.8))
    print_header(
        "Game",
        "Exploitability",
        "Minimax-Q's steps",
        "Optimistic VI's",
        "Ratio",
        "Ratio of CPU time",
    )
    for axes, (title, (make, last)) in zip(np.reshape(figure.axes, (2, -1)).T, GAMES.items()):
        curves = [curve(make, algorithm, share * last) for algorithm, share in LEARNERS.values()]
        for name, (*amounts, found), colour, marker in zip(LEARNERS, curves, COLOURS, MARKERS):
            for ax, amount, unit in zip(axes, amounts, ("steps", "CPU seconds")):
                ax.loglog(
                    amount,
                    np.maximum(found, 1e-3),
                    color=colour,
                    marker=marker,
                    markersize=3,
                    label=name,
                )
                ax.set(xlabel=unit, ylabel="median exploitability")
        axes[0].set_title(title)
        (steps, seconds, found), slow = curves
        for stop in (10**6, 3 * 10**6, 10**7):
            level = slow[2][slow[0] <= stop].min()
            own, other = needed(steps, found, level), needed(slow[0], slow[2], level)
            cpu = needed(slow[1], slow[2], level) / needed(seconds, found, level)
            print_row(
                title,
                f"{level:.3f}",
                f"{other:,.0f}",
                f"{own:,.0f}",
                f"{other / own:.1f}x",
                f"{cpu:.1f}x",
            )
        if title == "Soccer":
            print_row(title, *(f"{found[steps == n][0]:.3f} at {n:,}" for n in (100_000, 300_000)))
    figure.axes[0].legend()
    save_figure(figure, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
