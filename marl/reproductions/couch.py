"""The couch experiment of Banerjee, Sen and Peng: how fast tables near the exact minimax ones."""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

import games
import marl
import solvers
from marl.experiments.folders import write_csv
from marl.learners.temporal_difference import TemporalDifference
from marl.reporting.curves import new_figure, plot_curves, save_figure
from marl.reproductions.claims import Claim, claim_above_zero, claim_under

REWARD_PROBABILITIES = (0, 0.5, 1)
SNAPSHOTS = range(0, 50_001, 1000)
LEARNERS = {
    "minimax-Q": marl.minimax_q(exploration=0.2),
    "minimax-SARSA": marl.minimax_sarsa(exploration=0.2),
    "Nash-SARSA": marl.nash_sarsa(exploration=0.2),
}


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    couches = {chance: games.couch(reward_probability=chance) for chance in REWARD_PROBABILITIES}
    exact = {p: [solvers.security(couches[p], player) for player in (0, 1)] for p in couches}
    rows = []
    for seed in seeds:
        for chance, game in couches.items():
            for name, algorithm in LEARNERS.items():
                match = marl.Match(game, algorithm, seed=seed)
                for steps in SNAPSHOTS:
                    distance = _distance(match.run(steps - match.steps), exact[chance])
                    rows.append((chance, name, seed, steps, distance))
    frame = pd.DataFrame(rows, columns=["reward_probability", "learner", "seed", "steps", "rms"])
    write_csv(frame, out / "couch.csv")

    figure = new_figure(1, 3, size=(4.2, 3.6))
    for ax, chance in zip(figure.axes, REWARD_PROBABILITIES):
        plot_curves(frame[frame["reward_probability"] == chance], "rms", by="learner", ax=ax)
        ax.set(title=f"reward probability {chance:g}", ylabel="RMS distance", ylim=(0, None))
    figure.suptitle("Couch: the distance of learned tables from the exact minimax tables")
    save_figure(figure, out / "couch.png")

    rms = frame.pivot_table("rms", "seed", ["learner", "reward_probability", "steps"])
    q, sarsa, last = rms["minimax-Q"], rms["minimax-SARSA"], SNAPSHOTS[-1]
    claims = []
    for chance in REWARD_PROBABILITIES:
        claim = f"Minimax-SARSA nears the minimax values faster, at reward probability {chance}"
        measure = "Q's RMS minus SARSA's, mean of all snapshots"
        claims.append(claim_above_zero(claim, measure, (q[chance] - sarsa[chance]).mean(axis=1)))
    for name, errors in (("Minimax-Q", q), ("Minimax-SARSA", sarsa)):
        left = 100 * errors[1, last] / errors[1, 0]
        measure = f"RMS at {last:,} steps in % of the first, reward probability 1"
        claims.append(claim_under(f"{name}'s error dies away", measure, left, 10))
        fall, measure = errors[0, last] - errors[1, last], "final RMS at probability 0 minus at 1"
        claims.append(claim_above_zero("It is smaller when rewards are likelier", measure, fall))
    return claims


def _distance(match: marl.Match, exact: list[solvers.Security]) -> float:
    """The root mean square over both agents' tables of their own rewards."""
    agents = cast(tuple[TemporalDifference, ...], match.agents)
    differences = [
        (agent.action_values(state)[0] - table).ravel()
        for agent, security in zip(agents, exact)
        for state, table in enumerate(security.tables)
    ]
    return float(np.sqrt(np.mean(np.concatenate(differences) ** 2)))
