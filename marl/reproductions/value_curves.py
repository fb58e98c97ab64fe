"""What the two SFPL experiments share: learners' values over time, beside the optimal ones."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

import games
import marl
import solvers
from marl.reporting.curves import plot_curves

PUBLISHED, DEFAULT = "SFPL, as published", "SFPL, our default"
ESTIMATED = "optimum of the estimated model"
SFPL = {PUBLISHED: marl.sfpl(exploration=0), DEFAULT: marl.sfpl()}
BASELINE_SETTINGS: Any = {"exploration": 0.1, "step_size": marl.visit_decay(1)}

STEPS = 1_000_000
CHECKPOINTS = np.geomspace(1000, STEPS, 19).round().astype(int).tolist()


def learn(game: games.Game, learners: Mapping[str, Any], seed: int) -> Iterator[dict[str, Any]]:
    """Each learner's costs by state at each checkpoint, and those of the published SFPL's model."""
    for name, algorithm in learners.items():
        marl.train(game, algorithm, steps=1)  # or the first run's time would include compiling
        match, seconds = marl.Match(game, algorithm, seed=seed), 0.0
        agent: Any = match.agents[0]
        for steps in CHECKPOINTS:
            started = time.process_time()
            match.run(steps - match.steps)
            seconds += time.process_time() - started
            row = {"learner": name, "seed": seed, "steps": steps, "cpu_seconds": seconds}
            yield row | {"costs": -match.values[0], "policy": match.policies[0]}
            if name == PUBLISHED:
                try:
                    estimate = solvers.solve(agent.estimated_game(game))
                except solvers.UnboundedError:
                    continue  # under the winds seen so far, some cell cannot reach the goal
                yield row | {"learner": ESTIMATED, "costs": -estimate.values[0]}


def tabulate(rows: list[dict[str, Any]], optimal_costs: Any, state: int) -> Any:
    """A frame with the cost of one state, its error, and the errors of all states."""
    frame = pd.DataFrame(rows)
    errors = np.abs(np.stack(frame["costs"]) - optimal_costs)
    return frame.assign(
        cost=np.stack(frame["costs"])[:, state],
        error=errors[:, state],
        mean_error=errors.mean(axis=1),
        errors=list(errors),
    )


def csv_columns(frame: Any) -> Any:
    return frame.drop(columns=["costs", "errors", "policy"])


def plot_progress(frame: Any, optimum: float, axes: Any) -> None:
    """The cost estimate by steps on the first axes, and by CPU time on the second."""
    mean_time = frame.groupby(["learner", "steps"])["cpu_seconds"].transform("mean")
    for x, ax in zip(("steps", "cpu_seconds"), axes):
        plot_curves(frame.assign(cpu_seconds=mean_time), "cost", by="learner", x=x, ax=ax)
        ax.axhline(optimum, color="black", linestyle=":", linewidth=1)
        ax.annotate(
            "true optimum", (0.01, optimum), xycoords=ax.get_yaxis_transform(), va="bottom", size=8
        )
        ax.set(xscale="log", xlabel=x.replace("cpu_", "CPU "))


def at_equal_time(frame: Any, measure: str) -> Any:
    """`[seed, learner]`: the measure when each has had the CPU time of the quickest one's run."""
    runs = frame[frame["learner"] != ESTIMATED].groupby(["seed", "learner"])
    budget = runs["cpu_seconds"].max().groupby("learner").median().min()
    return runs.apply(lambda run: np.interp(budget, run["cpu_seconds"], run[measure])).unstack()


def final(frame: Any, learner: str) -> Any:
    return frame[(frame["learner"] == learner) & (frame["steps"] == STEPS)].set_index("seed")
