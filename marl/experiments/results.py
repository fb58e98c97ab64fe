"""What a tournament found, as tables and plots."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

from games.game import Game
from marl.experiments.output import write_csv
from marl.experiments.plots import new_figure, plot_curves, save_figure
from marl.experiments.statistics import mean_and_margin

_RUN = ["entrant", "seed", "steps"]


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    game: Game
    rows: Sequence[dict[str, Any]]

    def to_frame(self) -> Any:
        """A DataFrame with a row for each seed, checkpoint, entrant, opponent and seat."""
        import pandas as pd

        return pd.DataFrame(self.rows)

    @property
    def measures(self) -> list[str]:
        """What entrants are scored on, starting with the one that ranks them."""
        return list(self._scores.columns.drop(_RUN))

    def standings(self) -> Any:
        """A DataFrame of the entrants after training, best first: each measure and its 95% margin."""
        import pandas as pd

        last = self._scores[self._scores["steps"] == self._scores["steps"].max()]
        columns = {}
        for measure in self.measures:
            summary = mean_and_margin(last, measure, ["entrant"])
            columns[measure], columns[f"{measure}_margin"] = summary["mean"], summary["margin"]
        return pd.DataFrame(columns).sort_values(self.measures[0], ascending=False, kind="stable")

    def plot(self, measure: str | None = None, *, ax: Any = None) -> Any:
        """Draw the learning curves of one of `measures`, by default the first; return the axes."""
        measure = measure or self.measures[0]
        if measure not in self.measures:
            raise ValueError(f"measure must be one of {self.measures}, not {measure!r}")
        ax = plot_curves(self._scores, measure, ax=ax)
        sizes = self._scores[measure].abs().replace(float("inf"), None).dropna()
        if sizes.max() > 30 * sizes.median() > 1e-6 * sizes.max():  # or outliers flatten the rest
            ax.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(sizes.median())))
        seeds = self._scores["seed"].nunique()
        spread = f"mean of {seeds} seeds, with 95% intervals" if seeds > 1 else "one seed"
        ax.set_title(f"{self.game.name}: {spread}", parse_math=False)
        return ax

    def save(self, folder: str | PathLike[str]) -> list[Path]:
        """Write `results.csv` and a PNG for each measure, and return their paths."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        paths = [write_csv(self.to_frame(), folder / "results.csv")]
        for measure in self.measures:
            figure = new_figure()
            self.plot(measure, ax=figure.axes[0])
            paths.append(save_figure(figure, folder / f"{measure}.png"))
        return paths

    def __repr__(self) -> str:
        return f"Results of {self.game.name}\n{self.standings().round(4)}"

    @cached_property
    def _scores(self) -> Any:
        """The measures of each entrant, seed and checkpoint, averaged over seats and opponents."""
        frame = self.to_frame()
        in_self_play = frame["entrant"] == frame["opponent"]
        alone = frame[in_self_play].groupby(_RUN, sort=False)
        if "exploitability" in frame:
            # Meeting itself from both seats of a zero-sum game, an entrant always breaks even.
            counted = frame if in_self_play.all() else frame[~in_self_play]
            scores = counted.groupby(_RUN, sort=False)[["payoff"]].mean()
            return scores.assign(exploitability=alone["exploitability"].mean()).reset_index()
        # Payoff against others would rank luck: strangers often settle on different equilibria.
        scores = alone["welfare"].mean().to_frame("self_play_welfare")
        payoff = frame.groupby(_RUN, sort=False)["payoff"].mean()
        return scores.assign(nash_conv=alone["regret"].sum(), payoff=payoff).reset_index()
