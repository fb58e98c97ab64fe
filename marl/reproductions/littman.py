"""Littman's (1994) table: minimax-Q and Q-learning against random, scripted and trained opponents.

M is minimax-Q and Q is Q-learning; a second letter R means that it trained against random play.
Where he played 100,000 test steps, we compute what such a test gives on average.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import games
import marl
import solvers
from games.model.board import Cell
from marl.experiments.folders import write_csv
from marl.reporting.curves import COLOURS, new_figure, save_figure
from marl.reporting.intervals import mean_and_margin
from marl.reproductions.claims import Claim, claim_above_zero, claim_under, claim_within

STEPS, TEST_STEPS = 1_000_000, 100_000
DRAW_PROBABILITY = 0.1  # at each step of a test
PUBLISHED_WINS = {
    "random": {"MR": 99.3, "MM": 99.3, "QR": 99.4, "QQ": 99.5},
    "hand-built": {"MR": 48.1, "MM": 53.7, "QR": 26.1, "QQ": 76.3},
    "learned challenger": {"MR": 35.0, "MM": 37.5, "QR": 0.0, "QQ": 0.0},
}


def littmans(make: Callable[..., marl.Algorithm], steps: int, **more: float) -> marl.Algorithm:
    """A learner with his settings, decayed over this many steps."""
    step_size = marl.exponential_decay(1, 0.01, steps=steps)
    return make(initial_values=1, exploration=0.2, step_size=step_size, **more)


MINIMAX, Q = littmans(marl.minimax_q, STEPS), littmans(marl.q_learning, STEPS)
RANDOM = marl.random_play()
TRAINING = {"MR": [MINIMAX, RANDOM], "MM": [MINIMAX, MINIMAX], "QR": [Q, RANDOM], "QQ": [Q, Q]}


def hand_built(state: tuple[Cell, Cell, int]) -> str:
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


class ExpectedTest:
    """The expected result of test games, in which any step may be a draw."""

    def __init__(self, game: games.Game) -> None:
        def goals(state: Hashable, moves: Sequence[Hashable]) -> list[tuple]:
            return [(p, to, np.maximum(paid, 0)) for p, to, paid in game.outcomes_of(state, moves)]

        start, discount = dict(zip(game.states, game.initial)), 1 - DRAW_PROBABILITY
        self._goals = games.Game.from_rules(start, game.legal_actions, goals, discount=discount)

    def score(self, policy: games.Policy, opponent: games.Policy) -> tuple[float, float]:
        """The percentage of decided games that `policy` wins, and how many a test has."""
        won, lost = solvers.evaluate(self._goals, [policy, opponent]).start_values
        decided = won + lost
        length = (1 - won - lost) / DRAW_PROBABILITY + won + lost
        return 100 * won / decided if decided else np.nan, TEST_STEPS * decided / length


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    game, rows = games.soccer(), []
    test = ExpectedTest(game)
    scripts = {"random": game.policy(1), "hand-built": game.policy(1, hand_built)}
    for seed in seeds:
        for name, players in TRAINING.items():
            policy, _ = game.profile(marl.train(game, players, steps=STEPS, seed=seed).policies)
            challenge = marl.train(game, [policy, Q], steps=STEPS, seed=seed)
            opponents = scripts | {
                "learned challenger": game.policy(1, challenge.policies[1]),
                "exact challenger": solvers.best_response(game, policy, 1).policy,
            }
            for label, opponent in opponents.items():
                published = PUBLISHED_WINS.get(label, {}).get(name)
                rows.append((label, name, seed, *test.score(policy, opponent), published))
    columns = ["opponent", "policy", "seed", "percent_won", "decided_games", "published_percent"]
    frame = pd.DataFrame(rows, columns=columns)
    write_csv(frame, out / "littman.csv")
    write_csv(_table(frame), out / "littman-table.csv")
    save_figure(_bars(frame), out / "littman.png")
    return list(_claims(frame))


def _claims(frame: pd.DataFrame) -> Iterator[Claim]:
    won = frame.pivot_table("percent_won", "seed", ["opponent", "policy"], dropna=False)
    for name, percent in PUBLISHED_WINS["random"].items():
        claim = f"{name} wins {percent}% against random play"
        measure = "% of decided games won; within half a point"
        yield claim_within(claim, measure, won["random", name], percent - 0.5, percent + 0.5)

    challenged = pd.DataFrame(won["learned challenger"])
    against = "% won against the learned challenger"
    for name in ("MR", "MM"):
        percent = PUBLISHED_WINS["learned challenger"][name]
        claim, bounds = f"{name} wins {percent}% against its challenger", (percent - 5, percent + 5)
        yield claim_within(claim, f"{against}; within 5 points", challenged[name], *bounds)

    minimax, greedy = (challenged[pair].mean(axis=1) for pair in (["MR", "MM"], ["QR", "QQ"]))
    yield claim_under("A challenger shuts Q-learning out", against, greedy, 1)
    measure = f"{against}, minus Q-learning's"
    yield claim_above_zero("Minimax-Q fares better", measure, minimax - greedy)


def _table(frame: pd.DataFrame) -> pd.DataFrame:
    """Means over seeds, laid out as in the paper."""
    means = frame.groupby(["opponent", "policy"], sort=False).mean()
    cells = means.apply(lambda row: f"{row.percent_won:.1f} / {row.decided_games:.0f}", axis=1)
    return cells.unstack(sort=False).reset_index()


def _bars(frame: pd.DataFrame) -> Figure:
    figure = new_figure(1, 4, size=(2.8, 3.4))
    for ax, (opponent, runs) in zip(figure.axes, frame.groupby("opponent", sort=False)):
        won = mean_and_margin(runs, "percent_won", ["policy"])
        ticks = [f"{name}\n{mean:.1f}" for name, mean in won["mean"].items()]
        ax.bar(ticks, won["mean"], yerr=won["margin"].fillna(0), color=COLOURS[5], label="measured")
        published = list(PUBLISHED_WINS.get(str(opponent), {}).values())
        ax.plot(published, "D", color=COLOURS[3], markersize=5, label="published")
        ax.set(title=f"against {opponent}", ylim=(-2, 104))
    figure.axes[0].set_ylabel("% of decided games won")
    figure.axes[2].legend(fontsize="small")
    figure.suptitle("Littman's soccer table; the hand-built opponent is ours, not his")
    return figure
