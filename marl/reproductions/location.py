"""Figures 1 and 2 of Sisikoglu, Epelman and Smith: dynamic location, against Q-learning."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import games
import marl
import solvers
from marl.experiments.folders import write_csv
from marl.reporting.curves import COLOURS, new_figure, save_figure
from marl.reproductions import value_curves as curves
from marl.reproductions.claims import Claim, claim_above_zero, claim_within
from marl.reproductions.value_curves import ESTIMATED, PUBLISHED

DISCOUNTS = (0.25, 0.5, 0.75, 0.9)
LEARNERS = curves.SFPL | {"Q-learning": marl.q_learning(**curves.BASELINE_SETTINGS)}


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    problems = {discount: games.dynamic_location(discount=discount) for discount in DISCOUNTS}
    rows: dict[float, list[dict[str, Any]]] = {discount: [] for discount in DISCOUNTS}
    for seed in seeds:
        for discount, game in problems.items():
            rows[discount] += curves.learn(game, LEARNERS, seed)

    frames, optimum = {}, {}
    progress, by_state = new_figure(4, 2, size=(5.5, 3)), new_figure(2, 2, size=(5.5, 3.4))
    for panel, (discount, game) in enumerate(problems.items()):
        optimal_costs, state = -solvers.solve(game).values[0], game.index((1, 1))
        frames[discount] = curves.tabulate(rows[discount], optimal_costs, state)
        optimum[discount] = optimal_costs[state]
        axes = progress.axes[2 * panel : 2 * panel + 2]
        curves.plot_progress(frames[discount], optimum[discount], axes)
        _plot_errors(frames[discount], game, by_state.axes[panel])
        for ax in (*axes, by_state.axes[panel]):
            ax.set_title(f"discount {discount}")
    for ax in progress.axes[:-1]:
        ax.get_legend().remove()
    progress.suptitle("Dynamic location: the estimated cost of state (1, 1)")
    by_state.suptitle(f"Dynamic location: each state's error after {curves.STEPS:,} steps")
    save_figure(progress, out / "location-progress.png")
    save_figure(by_state, out / "location-errors.png")
    table = pd.concat(frames, names=["discount"]).reset_index("discount")
    write_csv(curves.csv_columns(table), out / "location.csv")
    return _claims(frames, optimum)


def _plot_errors(frame: Any, game: games.Game, ax: Any) -> None:
    places = np.arange(game.n_states)
    for offset, name in enumerate(LEARNERS):
        errors = np.mean(list(curves.final(frame, name)["errors"]), axis=0)
        colour = COLOURS[list(frame["learner"].unique()).index(name)]
        ax.bar(places + 0.28 * (offset - 1), errors, 0.28, label=name, color=colour)
    ax.set_xticks(places, [str(state)[1:-1].replace(" ", "") for state in game.states], size=7)
    ax.set(yscale="log", xlabel="workforce, trailer", ylabel="mean absolute error")
    ax.set_ylim(top=8 * ax.get_ylim()[1])  # room for the legend
    ax.legend(fontsize="x-small", ncols=3, loc="upper center")


def _claims(frames: dict[float, Any], optimum: dict[float, float]) -> list[Claim]:
    def lead(discount: float, measure: str, learner: str = PUBLISHED) -> Any:
        errors = curves.at_equal_time(frames[discount], measure)
        return errors["Q-learning"] - errors[learner]

    sfpl, estimated = (curves.final(frames[0.9], name) for name in (PUBLISHED, ESTIMATED))
    at_start = "Q's error minus SFPL's at (1, 1)"
    return [
        claim_within(
            "SFPL and Q-learning are comparable at low discounts",
            f"{at_start}, discount 0.25, in % of the cost; within ±1",
            100 * lead(0.25, "error") / optimum[0.25],
            -1,
            1,
        ),
        claim_within(
            "Ours: with decaying exploration they are",
            "the same, for our default",
            100 * lead(0.25, "error", curves.DEFAULT) / optimum[0.25],
            -1,
            1,
        ),
        claim_above_zero(
            "SFPL beats Q-learning at high discounts",
            f"{at_start}, discount 0.9",
            lead(0.9, "error"),
        ),
        claim_above_zero(
            "It does so over all states",
            "Q's mean error minus SFPL's, discount 0.75",
            lead(0.75, "mean_error"),
        ),
        claim_within(
            "SFPL tracks the optimum of its estimated model",
            "their distance at (1, 1), discount 0.9, in % of the cost; under 1",
            100 * (sfpl["cost"] - estimated["cost"]).abs() / optimum[0.9],
            -np.inf,
            1,
        ),
        claim_within(
            "SFPL converges in every state (if all are visited, which they are not here)",
            "mean error over states, discount 0.9; under 3",
            sfpl["mean_error"],
            -np.inf,
            3,
        ),
        claim_within(
            "Ours: with decaying exploration it does",
            "the same, for our default",
            curves.final(frames[0.9], curves.DEFAULT)["mean_error"],
            -np.inf,
            3,
        ),
    ]
