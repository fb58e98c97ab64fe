"""Calvano, Calzolari, Denicolò and Pastorello: two Q-learners come to charge more than Nash prices."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import games
import marl
from games.catalog.pricing import Market
from marl.experiments.folders import write_csv
from marl.reporting.curves import COLOURS, new_figure, plot_curves, save_figure
from marl.reproductions.claims import Claim, claim_above_zero, claim_within

SEEDS = 200
REFERENCE_GAIN = 0.857
STABLE_STEPS, MOST_STEPS = 100_000, 10**9
EXPLORATION = marl.exponential_decay(1, math.exp(-4e-6 * 10**7), steps=10**7)
PERIODS = range(-3, 16)  # around the one in which a firm is made to undercut


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    game = games.pricing_duopoly()
    runs = Parallel(n_jobs=-1, prefer="threads")(delayed(session)(game, seed) for seed in seeds)
    frame = pd.DataFrame([summary for summary, _ in runs])
    response = pd.DataFrame([row for _, rows in runs for row in rows])
    write_csv(frame, out / "pricing.csv")

    market, figure = Market(), new_figure(1, 2, size=(4.8, 3.6))
    left, right = figure.axes
    left.hist(frame["gain"], bins=np.linspace(0, 1.05, 22), color=COLOURS[0])
    left.set(
        title="Where sessions settle",
        xlabel="profit gain (0 is Nash, 1 monopoly)",
        ylabel="sessions",
    )
    plot_curves(response, "price", by="firm", x="period", ax=right).set(
        title="After one forced price cut", xticks=PERIODS[::3]
    )
    for name, price in (("Nash", market.nash_price()), ("monopoly", market.monopoly_price())):
        right.axhline(price, color="0.4", linestyle=":")
        right.text(PERIODS[0], price, name, va="bottom", size=8)
    save_figure(figure, out / "pricing.png")

    rival = response[response["firm"] == "its rival"].pivot_table("price", "seed", "period")
    measure = "share of the way from Nash to monopoly profit"
    return [
        claim_above_zero(
            "The learners earn more than in the Nash equilibrium", measure, frame["gain"]
        ),
        claim_within(
            f"Their gain is that of a separate implementation, {REFERENCE_GAIN}",
            f"{measure}; within 0.03",
            frame["gain"],
            REFERENCE_GAIN - 0.03,
            REFERENCE_GAIN + 0.03,
        ),
        claim_above_zero(
            "A price cut is punished", "the rival's price before, minus after", rival[-1] - rival[1]
        ),
    ]


def session(game: games.Game, seed: int) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Train until no greedy price has changed for long. Return a summary, and the reply to a cut."""
    n, market = len(game.actions[0]), Market()
    profits = game.expected_rewards[0, : n * n].reshape(n, n)
    against_uniform = np.tile(profits.mean(axis=1) / (1 - game.discount), (game.n_states, 1))
    learner = marl.q_learning(
        step_size=0.15, exploration=EXPLORATION, initial_values=against_uniform
    )
    match = marl.train(game, learner, steps=MOST_STEPS, seed=seed, until_stable=STABLE_STEPS)

    greedy = np.array([np.asarray(policy).argmax(axis=1) for policy in match.policies]).T.reshape(
        n, n, 2
    )
    path = _path(greedy, divmod(game.index(match.state), n), 2 * n * n)
    cycle = path[path.index(path[-1]) + 1 :]
    cycle = cycle[: cycle.index(path[-1]) + 1]
    earned = np.mean([profits[a, b] + profits[b, a] for a, b in cycle]) / 2
    nash, monopoly = (market.profit(p, p) for p in (market.nash_price(), market.monopoly_price()))
    summary = {
        "seed": seed,
        "steps": match.steps,
        "cycle": len(cycle),
        "gain": (earned - nash) / (monopoly - nash),
    }

    rival = cycle[0][1]
    prices = path[PERIODS[0] :] + _path(greedy, (profits[:, rival].argmax(), rival), PERIODS[-1])
    return summary, [
        {"seed": seed, "period": period, "firm": firm, "price": game.actions[0][price]}
        for period, pair in zip(PERIODS, prices)
        for firm, price in zip(("the firm that cuts", "its rival"), pair)
    ]


def _path(greedy: np.ndarray, start: tuple[Any, ...], steps: int) -> list[tuple[Any, ...]]:
    path = [start]
    for _ in range(steps):
        path.append(tuple(greedy[path[-1]]))
    return path
