"""Hu and Wellman's Nash Q-values, learned offline: all moves are random, from random starts."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import games
import marl
import solvers
from games.catalog.grid_game import STARTS
from marl.experiments.folders import write_csv
from marl.reporting.curves import new_figure, plot_curves, save_figure
from marl.reproductions.claims import Claim, claim_above_zero, claim_within

SNAPSHOTS = range(0, 400_001, 40_000)
# With a step size of 1 / visits, the first targets of 0 would still weigh several points at the end.
SETTINGS: Any = {"exploration": 1, "step_size": marl.visit_decay(1, delay=5)}
LEARNERS = {"Nash-Q": marl.nash_q(**SETTINGS), "Q-learning": marl.q_learning(**SETTINGS)}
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
                    values = [
                        own[game.index(STARTS)] for own in match.run(steps - match.steps).values
                    ]
                    error = np.abs(np.subtract(EQUILIBRIA[number], values)).max(axis=1).min()
                    regret = solvers.nash_conv(game, match.policies)
                    rows.append((number, name, seed, steps, error, regret))
                if name == "Nash-Q":
                    entries += [(number, seed, *entry) for entry in _start_table(match)]
    frame = pd.DataFrame(rows, columns=["game", "learner", "seed", "steps", "error", "nash_conv"])
    tables = pd.DataFrame(entries, columns=["game", "seed", "move_0", "move_1", "q_0", "q_1"])
    write_csv(frame, out / "grid_games.csv")
    write_csv(tables, out / "grid_games-q-values.csv")

    figure = new_figure(2, 2, size=(4.6, 3.1))
    for (left, right), (number, runs) in zip(
        np.reshape(figure.axes, (2, 2)), frame.groupby("game")
    ):
        plot_curves(runs, "error", by="learner", ax=left)
        left.set(title=f"Game {number}: values at the start", ylabel="distance from equilibrium")
        plot_curves(runs, "nash_conv", by="learner", ax=right).set(title=f"Game {number}: policies")
    save_figure(figure, out / "grid_games.png")
    return _claims(frame[frame["steps"] == SNAPSHOTS[-1]], tables[tables["game"] == 1])


def _start_table(match: marl.Match) -> list[tuple[Any, ...]]:
    agent: Any = match.agents[0]
    table, (own, other) = (
        agent.action_values(match.game.index(STARTS)),
        match.game.legal_actions(STARTS),
    )
    return [(own[a], other[b], *table[:, a, b]) for a, b in np.ndindex(table.shape[1:])]


def _claims(final: Any, tables: Any) -> list[Claim]:
    collide = (tables["move_0"] == "E") & (tables["move_1"] == "W")
    by_seed = final.assign(reached=100.0 * (final["nash_conv"] < 0.01)).pivot_table(
        ["error", "reached"], "seed", ["game", "learner"]
    )
    claims = [
        claim_within(
            f"Game 1: the Nash Q-value of {what} at the start is {exact}",
            "learned, mean of both players; within 1",
            entries.groupby("seed")[["q_0", "q_1"]].mean().mean(axis=1),
            exact - 1,
            exact + 1,
        )
        for what, exact, entries in (
            ("colliding", 95.06, tables[collide]),
            ("any other move", 97.03, tables[~collide]),
        )
    ]
    reached, measure = by_seed["reached"], "% of runs that end in an equilibrium"
    return [
        *claims,
        claim_within(
            "Game 2: the start values near those of one of three equilibria",
            "distance from the nearest; under 1",
            by_seed["error", 2, "Nash-Q"],
            -np.inf,
            1,
        ),
        claim_within(
            "Game 1: Nash-Q converges consistently",
            f"{measure}; over 95",
            reached[1, "Nash-Q"],
            95,
            np.inf,
        ),
        claim_above_zero(
            "Game 2: it sometimes fails to", f"100 minus the {measure}", 100 - reached[2, "Nash-Q"]
        ),
        *(
            claim_above_zero(
                f"Game {number}: it gets there more often than Q-learning",
                f"difference in the {measure}",
                reached[number, "Nash-Q"] - reached[number, "Q-learning"],
            )
            for number in EQUILIBRIA
        ),
    ]
