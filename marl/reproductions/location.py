"""Figures 1 and 2 of Sisikoglu, Epelman and Smith: dynamic location, against Q-learning."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

import games
import marl
import solvers
from marl.experiments.folders import write_csv
from marl.reporting.curves import COLOURS, new_figure, remove_legend, save_figure
from marl.reproductions import value_curves as curves
from marl.reproductions.claims import Claim, claim_above_zero, claim_under, claim_within
from marl.reproductions.value_curves import DEFAULT, ESTIMATED, PUBLISHED

DISCOUNTS = (0.25, 0.5, 0.75, 0.9)
LEARNERS = curves.SFPL | {"Q-learning": curves.baseline(marl.q_learning)}


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    problems = {discount: games.dynamic_location(discount=discount) for discount in DISCOUNTS}
    rows: dict[float, list[curves.Row]] = {discount: [] for discount in DISCOUNTS}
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
        remove_legend(ax)
    progress.suptitle("Dynamic location: the estimated cost of state (1, 1)")
    by_state.suptitle(f"Dynamic location: each state's error after {curves.STEPS:,} steps")
    save_figure(progress, out / "location-progress.png")
    save_figure(by_state, out / "location-errors.png")
    table = pd.concat(frames, names=["discount"]).reset_index("discount")
    write_csv(table.drop(columns=curves.NOT_IN_CSV), out / "location.csv")
    return list(_claims(frames, optimum))


def _plot_errors(frame: pd.DataFrame, game: games.Game, ax: Axes) -> None:
    places = np.arange(game.n_states)
    for offset, name in enumerate(LEARNERS):
        errors = np.mean(list(curves.final(frame, name)["errors"]), axis=0)
        colour = COLOURS[list(frame["learner"].unique()).index(name)]
        ax.bar(places + 0.28 * (offset - 1), errors, 0.28, label=name, color=colour)
    ax.set_xticks(places, [str(state)[1:-1].replace(" ", "") for state in game.states], size=7)
    ax.set(yscale="log", xlabel="workforce, trailer", ylabel="mean absolute error")
    ax.set_ylim(top=8 * ax.get_ylim()[1])  # room for the legend
    ax.legend(fontsize="x-small", ncols=3, loc="upper center")


def _claims(frames: dict[float, pd.DataFrame], optimum: dict[float, float]) -> Iterator[Claim]:
    def lead(discount: float, measure: str, learner: str = PUBLISHED) -> pd.Series[float]:
        errors = curves.at_equal_time(frames[discount], measure)
        return errors["Q-learning"] - errors[learner]

    at_start, for_default = "Q's error minus SFPL's at (1, 1)", "the same, for our default"
    percent = {name: 100 * lead(0.25, "error", name) / optimum[0.25] for name in curves.SFPL}
    claim = "SFPL and Q-learning are comparable at low discounts"
    measure = f"{at_start}, discount 0.25, in % of the cost; within ±1"
    yield claim_within(claim, measure, percent[PUBLISHED], -1, 1)
    claim = "Ours: with decaying exploration they are"
    yield claim_within(claim, for_default, percent[DEFAULT], -1, 1)

    claim = "SFPL beats Q-learning at high discounts"
    yield claim_above_zero(claim, f"{at_start}, discount 0.9", lead(0.9, "error"))
    measure = "Q's mean error minus SFPL's, discount 0.75"
    yield claim_above_zero("It does so over all states", measure, lead(0.75, "mean_error"))

    last = {name: curves.final(frames[0.9], name) for name in (PUBLISHED, DEFAULT, ESTIMATED)}
    distance = (last[PUBLISHED]["cost"] - last[ESTIMATED]["cost"]).abs()
    claim = "SFPL tracks the optimum of its estimated model"
    measure = "their distance at (1, 1), discount 0.9, in % of the cost"
    yield claim_under(claim, measure, 100 * distance / optimum[0.9], 1)

    claim = "SFPL converges in every state (if all are visited, which they are not here)"
    measure = "mean error over states, discount 0.9"
    yield claim_under(claim, measure, last[PUBLISHED]["mean_error"], 3)
    claim = "Ours: with decaying exploration it does"
    yield claim_within(claim, for_default, last[DEFAULT]["mean_error"], -np.inf, 3)
