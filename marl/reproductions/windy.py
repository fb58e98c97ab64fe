"""Figures 3 to 5 of Sisikoglu, Epelman and Smith: the windy gridworld, against SARSA."""

from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import games
import marl
import solvers
from games.model.board import COMPASS, Cell
from games.precision import TOLERANCE
from games.storage.flat import Floats, Integers
from marl.experiments.folders import write_csv
from marl.reporting.boards import as_cell, draw_arrows
from marl.reporting.curves import COLOURS, new_figure, save_figure
from marl.reproductions import value_curves as curves
from marl.reproductions.claims import Claim, claim_above_zero, claim_under
from marl.reproductions.value_curves import PUBLISHED

LEARNERS = curves.SFPL | {"SARSA": curves.baseline(marl.sarsa)}


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    game = games.windy_gridworld()
    optimal_costs, start = -solvers.solve(game).values[0], game.index((3, 0))
    rows = [row for seed in seeds for row in curves.learn(game, LEARNERS, seed)]
    frame = curves.tabulate(rows, optimal_costs, start)
    write_csv(frame.drop(columns=curves.NOT_IN_CSV), out / "windy.csv")

    figure = new_figure(1, 2, size=(5.5, 3.8))
    curves.plot_progress(frame, optimal_costs[start], figure.axes)
    figure.suptitle("Windy gridworld: the estimated number of steps from the start")
    save_figure(figure, out / "windy-progress.png")

    optimal, right = _optimal_moves(game, optimal_costs), {}
    maps, arrows = new_figure(1, 3, size=(4.6, 3.4)), new_figure(1, 3, size=(4.6, 3.8))
    for name, map_ax, arrow_ax in zip(LEARNERS, list(maps.axes), arrows.axes):
        runs = curves.final(frame, name)
        errors = np.mean(list(runs["errors"]), axis=0)
        marl.plot_grid(game, values=errors, ax=map_ax, vmin=0, cmap="magma_r")
        wrong = [len(_mistakes(policy, optimal)) for policy in runs["policy"]]
        right[name] = game.n_states - np.array(wrong)
        shown = runs["policy"].iloc[0]
        marl.plot_grid(game, shown, ax=arrow_ax)
        missed = {cell: dict.fromkeys(optimal[cell], 1.0) for cell in _mistakes(shown, optimal)}
        draw_arrows(arrow_ax, missed, COMPASS, COLOURS[3])
        map_ax.set_title(name)
        arrow_ax.set_title(f"{name}: {right[name][0]} of {game.n_states} optimal")
    maps.suptitle(f"Mean error after {curves.STEPS:,} steps; each map has its own scale")
    arrows.suptitle(
        "The first seed's policy (black) and, where it errs, the optimal moves (orange)"
    )
    save_figure(maps, out / "windy-errors.png")
    save_figure(arrows, out / "windy-policies.png")
    return list(_claims(frame, right))


def _claims(frame: pd.DataFrame, right: dict[str, Integers]) -> Iterator[Claim]:
    at_start = curves.at_equal_time(frame, "error")
    claim = "SFPL nears the optimum faster than SARSA"
    measure = "SARSA's error minus SFPL's at the start"
    yield claim_above_zero(claim, measure, at_start["SARSA"] - at_start[PUBLISHED])

    sfpl, sarsa = (curves.final(frame, name)["errors"] for name in (PUBLISHED, "SARSA"))
    claim, measure = "SFPL's error is the smaller in all states", "states of 69 in which it is not"
    yield claim_under(claim, measure, [(own >= other).sum() for own, other in zip(sfpl, sarsa)], 1)

    claim, measure = "SFPL finds the optimal move in more states", "SFPL's count minus SARSA's"
    yield claim_above_zero(claim, measure, right[PUBLISHED] - right["SARSA"])


def _optimal_moves(game: games.Game, costs: Floats) -> dict[Cell, set[Hashable]]:
    cost_from = dict(zip(game.states, costs)) | {None: 0}

    def is_optimal(cell: Cell, move: Hashable) -> bool:
        cost = sum(p * (1 + cost_from[to]) for p, to, _ in game.outcomes_of(cell, [move]))
        return cost < cost_from[cell] + TOLERANCE

    cells = map(as_cell, game.states)
    return {cell: {move for move in game.actions[0] if is_optimal(cell, move)} for cell in cells}


def _mistakes(policy: games.Policy, optimal: dict[Cell, set[Hashable]]) -> list[Cell]:
    return [cell for cell, moves in optimal.items() if not moves.issuperset(policy[cell])]
