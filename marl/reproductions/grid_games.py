"""Hu and Wellman's Nash Q-values, learned offline: all moves are random, from random starts."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

import games
import marl
import solvers
from games.catalog.grid_game import STARTS
from marl.experiments.folders import write_csv
from marl.learners.temporal_difference import TemporalDifference
from marl.reporting.curves import new_figure, plot_curves, save_figure
from marl.reproductions.claims import Claim, claim_above_zero, claim_under, claim_within

SNAPSHOTS = range(0, 400_001, 40_000)
# With a step size of 1 / visits, the first targets of 0 would still weigh several points at the end.
STEP_SIZE = marl.visit_decay(1, delay=5)
LEARNERS = {
    "Nash-Q": marl.nash_q(exploration=1, step_size=STEP_SIZE),
    "Q-learning": marl.q_learning(exploration=1, step_size=STEP_SIZE),
}
EQUILIBRIUM_NASH_CONV = 0.01  # a run that ends below it has reached one
# What the players get from the start, in each of a game's equilibria.
EQUILIBRIA = {1: [(97.03, 97.03)], 2: [(98.01, 49.005), (49.005, 98.01), (49.369, 49.369)]}


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    boards, rows, entries = {number: games.grid_game(number) for number in EQUILIBRIA}, [], []
    for seed in seeds:
        for number, game in boards.items():
            anywhere = replace(game, initial=np.full(game.n_states, 1 / game.n_states))
            for name, algorithm in LEARNERS.items():
                match = marl.Match(anywhere, algorithm, seed=seed)
                for steps in SNAPSHOTS:
                    match.run(steps - match.steps)
                    values = np.array(match.values)[:, game.index(STARTS)]
                    error = np.abs(np.subtract(EQUILIBRIA[number], values)).max(axis=1).min()
                    regret = solvers.nash_conv(game, match.policies)
                    rows.append((number, name, seed, steps, error, regret))
                if name == "Nash-Q":
                    entries += [(number, seed, *entry) for entry in _start_table(game, match)]
    frame = pd.DataFrame(rows, columns=["game", "learner", "seed", "steps", "error", "nash_conv"])
    tables = pd.DataFrame(entries, columns=["game", "seed", "move_0", "move_1", "q_0", "q_1"])
    write_csv(frame, out / "grid_games.csv")
    write_csv(tables, out / "grid_games-q-values.csv")

    figure = new_figure(2, 2, size=(4.6, 3.1))
    for number, left, right in zip(EQUILIBRIA, figure.axes[::2], figure.axes[1::2]):
        runs = frame[frame["game"] == number]
        plot_curves(runs, "error", by="learner", ax=left)
        left.set(title=f"Game {number}: values at the start", ylabel="distance from equilibrium")
        plot_curves(runs, "nash_conv", by="learner", ax=right).set(title=f"Game {number}: policies")
    save_figure(figure, out / "grid_games.png")
    return list(_claims(frame[frame["steps"] == SNAPSHOTS[-1]], tables[tables["game"] == 1]))


def _start_table(game: games.Game, match: marl.Match) -> list[tuple[object, ...]]:
    table = cast(TemporalDifference, match.agents[0]).action_values(game.index(STARTS))
    own, other = game.legal_actions(STARTS)
    return [(own[a], other[b], *table[:, a, b]) for a, b in np.ndindex(table.shape[1:])]


def _claims(final: pd.DataFrame, tables: pd.DataFrame) -> Iterator[Claim]:
    collide = (tables["move_0"] == "E") & (tables["move_1"] == "W")
    for what, exact, rows in (("colliding", 95.06, collide), ("any other move", 97.03, ~collide)):
        claim = f"Game 1: the Nash Q-value of {what} at the start is {exact}"
        measure = "learned, mean of both players; within 1"
        learned = tables[rows].groupby("seed")[["q_0", "q_1"]].mean().mean(axis=1)
        yield claim_within(claim, measure, learned, exact - 1, exact + 1)

    final = final.assign(reached=100.0 * (final["nash_conv"] < EQUILIBRIUM_NASH_CONV))
    by_seed = final.pivot_table(["error", "reached"], "seed", ["game", "learner"])
    claim = "Game 2: the start values near those of one of three equilibria"
    yield claim_under(claim, "distance from the nearest", by_seed["error", 2, "Nash-Q"], 1)

    reached, measure = by_seed["reached"], "% of runs that end in an equilibrium"
    claim = "Game 1: Nash-Q converges consistently"
    yield claim_within(claim, f"{measure}; over 95", reached[1, "Nash-Q"], 95, np.inf)
    claim = "Game 2: it sometimes fails to"
    yield claim_above_zero(claim, f"100 minus the {measure}", 100 - reached[2, "Nash-Q"])
    for number in EQUILIBRIA:
        claim = f"Game {number}: it gets there more often than Q-learning"
        lead = reached[number, "Nash-Q"] - reached[number, "Q-learning"]
        yield claim_above_zero(claim, f"difference in the {measure}", lead)
