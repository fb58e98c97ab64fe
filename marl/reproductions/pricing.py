"""Calvano, Calzolari, Denicolò and Pastorello: two Q-learners come to charge more than Nash prices."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import games
import marl
from games.catalog.pricing import Market
from games.storage.flat import Integers
from marl.experiments.folders import write_csv
from marl.reporting.curves import COLOURS, new_figure, plot_curves, save_figure
from marl.reproductions.claims import Claim, claim_above_zero, claim_within

type Prices = tuple[int, int]  # each firm's, by number
type Row = dict[str, object]

SEEDS = 200
REFERENCE_GAIN = 0.857
STABLE_STEPS, MOST_STEPS = 100_000, 10**9
EXPLORATION_DECAY = 4e-6  # the paper's β: at step t, firms explore with probability exp(−βt)
EXPLORATION = marl.exponential_decay(1, math.exp(-EXPLORATION_DECAY * 10**7), steps=10**7)
PERIODS = range(-3, 16)  # around the one in which a firm is made to undercut


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    game = games.pricing_duopoly()
    runs = Parallel(n_jobs=-1, prefer="threads")(delayed(session)(game, seed) for seed in seeds)
    frame = pd.DataFrame([summary for summary, _ in runs])
    response = pd.DataFrame([row for _, rows in runs for row in rows])
    write_csv(frame, out / "pricing.csv")

    market, figure = Market(), new_figure(1, 2, size=(4.8, 3.6))
    left, right = figure.axes
    left.hist(frame["gain"], bins=21, range=(0, 1.05), color=COLOURS[0])
    left.set(title="Where sessions settle", ylabel="sessions")
    left.set_xlabel("profit gain (0 is Nash, 1 monopoly)")
    plot_curves(response, "price", by="firm", x="period", ax=right)
    right.set(title="After one forced price cut", xticks=PERIODS[::3])
    for name, price in (("Nash", market.nash_price()), ("monopoly", market.monopoly_price())):
        right.axhline(price, color="0.4", linestyle=":")
        right.text(PERIODS[0], price, name, va="bottom", size=8)
    save_figure(figure, out / "pricing.png")
    return list(_claims(frame["gain"], response))


def _claims(gains: pd.Series[float], response: pd.DataFrame) -> Iterator[Claim]:
    measure = "share of the way from Nash to monopoly profit"
    yield claim_above_zero("The learners earn more than in the Nash equilibrium", measure, gains)
    claim = f"Their gain is that of a separate implementation, {REFERENCE_GAIN}"
    bounds = REFERENCE_GAIN - 0.03, REFERENCE_GAIN + 0.03
    yield claim_within(claim, f"{measure}; within 0.03", gains, *bounds)

    rival = response[response["firm"] == "its rival"].pivot_table("price", "seed", "period")
    measure = "the rival's price before, minus after"
    yield claim_above_zero("A price cut is punished", measure, rival[-1] - rival[1])


def session(game: games.Game, seed: int) -> tuple[Row, list[Row]]:
    """Train until no greedy price has changed for long. Return a summary, and the reply to a cut."""
    n, market = len(game.actions[0]), Market()
    profits = game.expected_rewards[0, : n * n].reshape(n, n)
    against_uniform = np.tile(profits.mean(axis=1) / (1 - game.discount), (game.n_states, 1))
    learner = marl.q_learning(
        step_size=0.15, exploration=EXPLORATION, initial_values=against_uniform
    )
    match = marl.train(game, learner, steps=MOST_STEPS, seed=seed, until_stable=STABLE_STEPS)

    by_firm = [np.asarray(policy).argmax(axis=1) for policy in match.policies]
    greedy = np.transpose(by_firm).reshape(n, n, 2)
    path = _path(greedy, divmod(game.index(match.state), n), 2 * n * n)
    cycle = path[path.index(path[-1]) + 1 :]
    cycle = cycle[: cycle.index(path[-1]) + 1]
    earned = np.mean([profits[a, b] + profits[b, a] for a, b in cycle]) / 2
    nash, monopoly = (market.profit(p, p) for p in (market.nash_price(), market.monopoly_price()))
    gain = (earned - nash) / (monopoly - nash)
    summary: Row = {"seed": seed, "steps": match.steps, "cycle": len(cycle), "gain": gain}

    rival = cycle[0][1]
    cut = int(profits[:, rival].argmax())
    prices = path[PERIODS[0] :] + _path(greedy, (cut, rival), PERIODS[-1])
    return summary, [
        {"seed": seed, "period": period, "firm": firm, "price": game.actions[0][price]}
        for period, pair in zip(PERIODS, prices)
        for firm, price in zip(("the firm that cuts", "its rival"), pair)
    ]


def _path(greedy: Integers, start: Prices, steps: int) -> list[Prices]:
    path = [start]
    for _ in range(steps):
        path.append(tuple(greedy[path[-1]]))
    return path
