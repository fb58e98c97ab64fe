"""The soccer pairings of Banerjee, Sen and Peng, and the minimax-SARSA(λ) that they conjecture.

Two learners train against each other, and every 10,000 steps their frozen policies are compared.
The settings are lost; these are Littman's, decayed over this shorter run, with λ = 0.7.
"""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

import games
import marl
import solvers
from marl.experiments.folders import write_csv
from marl.reporting.curves import new_figure, plot_curves, remove_legend, save_figure
from marl.reproductions.claims import Claim, claim_above_zero
from marl.reproductions.littman import littmans

FIRST, LAST = 10_000, 100_000
SNAPSHOTS = range(FIRST, LAST + 1, 10_000)
LEARNERS = {
    "Q": littmans(marl.minimax_q, LAST),
    "SARSA": littmans(marl.minimax_sarsa, LAST),
    "Q(λ)": littmans(marl.minimax_q, LAST, trace_decay=0.7),
    "SARSA(λ)": littmans(marl.minimax_sarsa, LAST, trace_decay=0.7),
}
PUBLISHED_PAIRINGS = [("SARSA", "Q"), ("Q(λ)", "Q"), ("Q(λ)", "SARSA")]
CONJECTURED_PAIRINGS = [("SARSA(λ)", "Q"), ("SARSA(λ)", "SARSA"), ("SARSA(λ)", "Q(λ)")]


def reproduce(out: Path, seeds: Iterable[int]) -> list[Claim]:
    game, rows = games.soccer(), []
    for seed in seeds:
        for first, second in PUBLISHED_PAIRINGS + CONJECTURED_PAIRINGS:
            # The pitch is symmetric, so the seats need not be swapped.
            match = marl.Match(game, [LEARNERS[first], LEARNERS[second]], seed=seed)
            for steps in SNAPSHOTS:
                policies = match.run(steps - match.steps).policies
                # A discount of 0.9 is the same as calling a draw with probability 0.1 a step.
                lead = 100 * solvers.evaluate(game, policies).start_values[0]
                rows.append((f"{first} against {second}", seed, steps, lead))
    frame = pd.DataFrame(rows, columns=["pairing", "seed", "steps", "lead"])
    write_csv(frame, out / "soccer.csv")

    figure = new_figure(2, 3, size=(4, 3))
    for ax, (pairing, runs) in zip(figure.axes, frame.groupby("pairing", sort=False)):
        remove_legend(plot_curves(runs, "lead", by="pairing", ax=ax))
        ax.axhline(0, color="black", linewidth=0.8)
        ax.set(title=pairing, ylabel="goal difference in 100 games")
    figure.suptitle("Soccer: minimax learners that train against each other")
    save_figure(figure, out / "soccer.png")

    lead = frame.pivot_table("lead", "seed", ["pairing", "steps"])
    early = f"goal difference in 100 games at {FIRST:,} steps"
    late = f"goal difference in 100 games at {LAST:,} steps"
    sarsas_lead = lead["SARSA against Q"]
    claims = [
        claim_above_zero("Minimax-Q at first beats minimax-SARSA", early, -sarsas_lead[FIRST]),
        claim_above_zero("Minimax-SARSA overtakes it", late, sarsas_lead[LAST]),
    ]
    for other in ("Q", "SARSA"):
        leads = lead[f"Q(λ) against {other}"]
        fall = leads[FIRST] - leads[LAST]
        claims += [
            claim_above_zero(f"Minimax-Q(λ) at first beats minimax-{other}", early, leads[FIRST]),
            claim_above_zero("That lead then shrinks", "the first lead minus the last", fall),
        ]
    overall = frame.pivot_table("lead", "seed", "pairing")
    measure = "goal difference, mean of all snapshots"
    for other in ("SARSA", "Q(λ)"):
        conjecture = f"Conjecture: minimax-SARSA(λ) beats minimax-{other}"
        claims.append(claim_above_zero(conjecture, measure, overall[f"SARSA(λ) against {other}"]))
    return claims
