"""What the two SFPL experiments share: learners' values over time, beside the optimal ones."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import games
import marl
import solvers
from games.storage.flat import Floats
from marl.learners.sfpl import Sfpl
from marl.reporting.curves import plot_curves

type Row = dict[str, object]

PUBLISHED, DEFAULT = "SFPL, as published", "SFPL, our default"
ESTIMATED = "optimum of the estimated model"
SFPL = {PUBLISHED: marl.sfpl(exploration=0), DEFAULT: marl.sfpl()}

STEPS = 1_000_000
CHECKPOINTS = np.geomspace(1000, STEPS, 19).round().astype(int).tolist()
NOT_IN_CSV = ["costs", "errors", "policy"]  # each of their cells is over all states


def baseline(make: Callable[..., marl.Algorithm]) -> marl.Algorithm:
    """With the paper's settings."""
    return make(exploration=0.1, step_size=marl.visit_decay(1))


def learn(game: games.Game, learners: Mapping[str, marl.Algorithm], seed: int) -> Iterator[Row]:
    """Each learner's costs by state at each checkpoint, and those of the published SFPL's model."""
    for name, algorithm in learners.items():
        marl.train(game, algorithm, steps=1)  # or the first run's time would include compiling
        match, seconds = marl.Match(game, algorithm, seed=seed), 0.0
        for steps in CHECKPOINTS:
            started = time.process_time()
            match.run(steps - match.steps)
            seconds += time.process_time() - started
            row = {"learner": name, "seed": seed, "steps": steps, "cpu_seconds": seconds}
            yield row | {"costs": -np.asarray(match.values[0]), "policy": match.policies[0]}
            if name == PUBLISHED:
                try:
                    estimate = solvers.solve(cast(Sfpl, match.agents[0]).estimated_game(game))
                except solvers.UnboundedError:
                    continue  # under the winds seen so far, some cell cannot reach the goal
                yield row | {"learner": ESTIMATED, "costs": -estimate.values[0]}


def tabulate(rows: list[Row], optimal_costs: Floats, state: int) -> pd.DataFrame:
    """A frame with the cost of one state, its error, and the errors of all states."""
    frame = pd.DataFrame(rows)
    costs = np.stack(list(frame["costs"]))
    errors = np.abs(costs - optimal_costs)
    frame = frame.assign(cost=costs[:, state], error=errors[:, state])
    return frame.assign(mean_error=errors.mean(axis=1), errors=list(errors))


def plot_progress(frame: pd.DataFrame, optimum: float, axes: Sequence[Axes]) -> None:
    """The cost estimate by steps on the first axes, and by CPU time on the second."""
    mean_time = frame.groupby(["learner", "steps"])["cpu_seconds"].transform("mean")
    for x, ax in zip(("steps", "cpu_seconds"), axes):
        plot_curves(frame.assign(cpu_seconds=mean_time), "cost", by="learner", x=x, ax=ax)
        ax.axhline(optimum, color="black", linestyle=":", linewidth=1)
        at_left = ax.get_yaxis_transform()
        ax.annotate("true optimum", (0.01, optimum), xycoords=at_left, va="bottom", size=8)
        ax.set(xscale="log", xlabel=x.replace("cpu_", "CPU "))


def at_equal_time(frame: pd.DataFrame, measure: str) -> pd.DataFrame:
    """`[seed, learner]`: the measure when each has had the CPU time of the quickest one's run."""
    runs = frame[frame["learner"] != ESTIMATED].groupby(["seed", "learner"])
    budget = runs["cpu_seconds"].max().groupby("learner").median().min()
    return runs.apply(lambda run: np.interp(budget, run["cpu_seconds"], run[measure])).unstack()


def final(frame: pd.DataFrame, learner: str) -> pd.DataFrame:
    return frame[(frame["learner"] == learner) & (frame["steps"] == STEPS)].set_index("seed")
