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
from marl.reporting.curves import new_figure, plot_curves, save_figure
from marl.reproductions.claims import Claim, claim_above_zero
from marl.reproductions.littman import littmans_settings

SNAPSHOTS = range(10_000, 100_001, 10_000)
SETTINGS = littmans_settings(SNAPSHOTS[-1])
LEARNERS = {
    "Q": marl.minimax_q(**SETTINGS),
    "SARSA": marl.minimax_sarsa(**SETTINGS),
    "Q(λ)": marl.minimax_q(trace_decay=0.7, **SETTINGS),
    "SARSA(λ)": marl.minimax_sarsa(trace_decay=0.7, **SETTINGS),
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
        plot_curves(runs, "lead", by="pairing", ax=ax).get_legend().remove()
        ax.axhline(0, color="black", linewidth=0.8)
        ax.set(title=pairing, ylabel="goal difference in 100 games")
    figure.suptitle("Soccer: minimax learners that train against each other")
    save_figure(figure, out / "soccer.png")

    lead = frame.pivot_table("lead", "seed", ["pairing", "steps"])
    first_steps, last_steps = SNAPSHOTS[0], SNAPSHOTS[-1]
    early, late = (
        f"goal difference in 100 games at {n:,} steps" for n in (first_steps, last_steps)
    )
    claims = [
        claim_above_zero(
            "Minimax-Q at first beats minimax-SARSA", early, -lead["SARSA against Q", first_steps]
        ),
        claim_above_zero("Minimax-SARSA overtakes it", late, lead["SARSA against Q", last_steps]),
    ]
    for other in ("Q", "SARSA"):
        leads = lead[f"Q(λ) against {other}"]
        fall = leads[first_steps] - leads[last_steps]
        claims.append(
            claim_above_zero(
                f"Minimax-Q(λ) at first beats minimax-{other}", early, leads[first_steps]
            )
        )
        claims.append(
            claim_above_zero("That lead then shrinks", "the first lead minus the last", fall)
        )
    for other in ("SARSA", "Q(λ)"):
        overall = lead[f"SARSA(λ) against {other}"].mean(axis=1)
        conjecture = f"Conjecture: minimax-SARSA(λ) beats minimax-{other}"
        claims.append(
            claim_above_zero(conjecture, "goal difference, mean of all snapshots", overall)
        )
    return claims
