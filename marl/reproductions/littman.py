"""Littman's (1994) table: minimax-Q and Q-learning against random, scripted and trained opponents.

M is minimax-Q and Q is Q-learning; a second letter R means that it trained against random play.
Where he played 100,000 test steps, we compute what such a test gives on average.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import games
import marl
import solvers
from marl.experiments.folders import write_csv
from marl.experiments.statistics import mean_and_margin
from marl.reporting.curves import COLOURS, new_figure, save_figure
from marl.reproductions.claims import Claim, claim_above_zero, claim_within

STEPS, TEST_STEPS = 1_000_000, 100_000
PUBLISHED_WINS = {
    "random": {"MR": 99.3, "MM": 99.3, "QR": 99.4, "QQ": 99.5},
    "hand-built": {"MR": 48.1, "MM": 53.7, "QR": 26.1, "QQ": 76.3},
    "learned challenger": {"MR": 35.0, "MM": 37.5, "QR": 0.0, "QQ": 0.0},
}


def littmans_settings(steps: int = STEPS) -> Any:
    step_size = marl.exponential_decay(1, 0.01, steps=steps)
    return {"initial_values": 1, "exploration": 0.2, "step_size": step_size}


MINIMAX, Q = marl.minimax_q(**littmans_settings()), marl.q_learning(**littmans_settings())
TRAINING: dict[str, Any] = {
    "MR": [MINIMAX, marl.random_play()],
    "MM": MINIMAX,
    "QR": [Q, marl.random_play()],
    "QQ": Q,
}


def hand_built(state: Any) -> str:
    """Our script for player 1, since Littman's is unpublished: dodge and run, or stand in the way."""
    (their_row, their_column), (row, column), holder = state
    if holder == 1:
        if row not in (1, 2):
            return "S" if row == 0 else "N"
        if row == their_row and 0 < their_column - column <= 2:
            return "S" if row == 1 else "N"
        return "E"
    if column >= their_column and column > 0:
        return "W"
    guarded_row = min(max(their_row, 1), 2)
    return "stand" if row == guarded_row else "S" if row < guarded_row else "N"


class Referee:
    """The expected result of test games, in which each step is a draw with probability 0.1."""

    def __init__(self, game: games.Game) -> None:
        def goals(state: Any, moves: Any) -> Any:
            return [(p, to, np.maximum(paid, 0)) for p, to, paid in game.outcomes_of(state, moves)]

        start = dict(zip(game.states, game.initial))
        self._goals = games.Game.from_rules(start, game.legal_actions, goals, discount=0.9)

    def score(self, policy: games.Policy, opponent: games.Policy) -> tuple[float, float]:
        """The percentage of decided games that `policy` wins, and how many a test has."""
        won, lost = solvers.evaluate(self._goals, [policy, opponent]).start_values
        length = (1 - won - lost) / 0.1 + won + lost
        return 100 * won / (won + lost) if won + lost else np.nan, TEST_STEPS * (
            won + lost
        ) / length


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    game, rows = games.soccer(), []
    referee, scripts = (
        Referee(game),
        {"random": game.policy(1), "hand-built": game.policy(1, hand_built)},
    )
    for seed in seeds:
        for name, players in TRAINING.items():
            policy = marl.train(game, players, steps=STEPS, seed=seed).policies[0]
            opponents = scripts | {
                "learned challenger": marl.train(
                    game, [policy, Q], steps=STEPS, seed=seed
                ).policies[1],
                "exact challenger": solvers.best_response(game, policy, 1).policy,
            }
            for label, opponent in opponents.items():
                published = PUBLISHED_WINS.get(label, {}).get(name)
                rows.append((label, name, seed, *referee.score(policy, opponent), published))
    columns = ["opponent", "policy", "seed", "percent_won", "decided_games", "published_percent"]
    frame = pd.DataFrame(rows, columns=columns)
    write_csv(frame, out / "littman.csv")
    write_csv(_table(frame), out / "littman-table.csv")
    save_figure(_bars(frame), out / "littman.png")

    won = frame.pivot_table("percent_won", "seed", ["opponent", "policy"], dropna=False)
    claims = [
        claim_within(
            f"{name} wins {percent}% against random play",
            "% of decided games won; within half a point",
            won["random", name],
            percent - 0.5,
            percent + 0.5,
        )
        for name, percent in PUBLISHED_WINS["random"].items()
    ]
    challenged, against = won["learned challenger"], "% won against the learned challenger"
    for name in ("MR", "MM"):
        percent = PUBLISHED_WINS["learned challenger"][name]
        claim, bounds = f"{name} wins {percent}% against its challenger", (percent - 5, percent + 5)
        claims.append(claim_within(claim, f"{against}; within 5 points", challenged[name], *bounds))
    minimax, greedy = (challenged[pair].mean(axis=1) for pair in (["MR", "MM"], ["QR", "QQ"]))
    return [
        *claims,
        claim_within(
            "A challenger shuts Q-learning out", f"{against}; under 1", greedy, -np.inf, 1
        ),
        claim_above_zero(
            "Minimax-Q fares better", f"{against}, minus Q-learning's", minimax - greedy
        ),
    ]


def _table(frame: Any) -> Any:
    """Means over seeds, laid out as in the paper."""
    means = frame.groupby(["opponent", "policy"], sort=False).mean()
    cells = means.apply(lambda row: f"{row.percent_won:.1f} / {row.decided_games:.0f}", axis=1)
    return cells.unstack(sort=False).reset_index()


def _bars(frame: Any) -> Any:
    figure = new_figure(1, 4, size=(2.8, 3.4))
    for ax, (opponent, runs) in zip(figure.axes, frame.groupby("opponent", sort=False)):
        won = mean_and_margin(runs, "percent_won", ["policy"])
        ticks = [f"{name}\n{mean:.1f}" for name, mean in won["mean"].items()]
        ax.bar(ticks, won["mean"], yerr=won["margin"].fillna(0), color=COLOURS[5], label="measured")
        published = list(PUBLISHED_WINS.get(opponent, {}).values())
        ax.plot(published, "D", color=COLOURS[3], markersize=5, label="published")
        ax.set(title=f"against {opponent}", ylim=(-2, 104))
    figure.axes[0].set_ylabel("% of decided games won")
    figure.axes[2].legend(fontsize="small")
    figure.suptitle("Littman's soccer table; the hand-built opponent is ours, not his")
    return figure
