"""What a tournament found, as tables and plots."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from games.formats.files import PathLike
from games.model.display import html_table
from games.model.policy import Policy
from games.storage import validation
from games.storage.flat import Floats
from marl.experiments import statistics
from marl.experiments.folders import claim_folder, read_settings, write_csv
from marl.experiments.runs import COLUMNS
from marl.experiments.statistics import LOWER_IS_BETTER, mean_and_margin, with_margin
from marl.experiments.store import read_store
from marl.experiments.sweeps import without_option
from marl.reporting import curves
from marl.reporting.report import write_report

_RUN = ["entrant", "seed", "steps"]


class FailedRun(NamedTuple):
    game: str
    seed: int
    entrants: tuple[str, ...]
    """Those in its seats; none if it was the meeting of the frozen entrants."""
    message: str
    traceback: str


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """With several games, `results[name]` is the part for one, which is what most methods need."""

    rows: Any
    settings: Mapping[str, Any]
    games: Mapping[str, Any] = field(default_factory=dict)
    policies: Mapping[tuple[str, str], tuple[Policy, ...]] = field(default_factory=dict)
    """By game and entrant, the last policies of its self-play with the first seed."""
    failures: Sequence[FailedRun] = ()

    @classmethod
    def load(cls, folder: PathLike) -> Results:
        """The runs that a tournament has stored in `folder` so far, without its games and policies."""
        folder = Path(folder)
        with read_store(folder) as store:
            rows, settings = store.rows(), read_settings(folder)
        if not len(rows):
            raise ValueError(f"no run has ended in {folder} yet")
        return cls(labelled_rows(rows, settings), settings)

    def __getitem__(self, game: str) -> Results:
        if game not in self.game_names:
            raise KeyError(f"there is no game {game!r}, only {self.game_names}")
        return replace(self, rows=self.rows[self.rows["game"] == game].dropna(axis=1, how="all"))

    @property
    def game_names(self) -> list[str]:
        return list(self.rows["game"].unique())

    @property
    def measures(self) -> list[str]:
        """What entrants are scored on, starting with the one that ranks them."""
        return list(self.scores.columns.drop(_RUN))

    @property
    def has_meetings(self) -> bool:
        return bool((self.rows["entrant"] != self.rows["opponent"]).any())

    @property
    def swept(self) -> dict[str, tuple[str, str, Any]]:
        """By its column: whether an option is the game's or the entrant's, its name, and its values."""
        taken = (*COLUMNS, "algorithm", "protocol", "version")
        return {
            f"{kind}_{option}" if kind == "game" or option in taken else option: (
                kind,
                option,
                values,
            )
            for kind, options in self.settings["swept"].items()
            for option, values in options.items()
        }

    def to_frame(self) -> Any:
        """A DataFrame with a row for each game, seed, checkpoint, entrant, opponent and seat.

        Swept options are columns, and all the settings are in its `attrs`.
        """
        frame = self.rows.reset_index(drop=True)
        for column, (kind, _, values) in self.swept.items():
            frame[column] = frame[kind].map(values)
        frame["algorithm"] = frame["entrant"].map(self.settings["entrants"]).astype("category")
        frame = frame.assign(protocol=self.settings["protocol"], version=self.settings["version"])
        frame.attrs = dict(self.settings)
        return frame

    @cached_property
    def scores(self) -> Any:
        """A DataFrame of the measures by entrant, seed and checkpoint, over all seats and opponents."""
        frame = self._one_game()
        in_self_play = frame["entrant"] == frame["opponent"]
        everyone, alone = (part.groupby(_RUN, sort=False) for part in (frame, frame[in_self_play]))
        scores = everyone[["payoff"]].mean()
        if "exploitability" in frame:
            scores["exploitability"] = everyone["exploitability"].mean()
            if self.has_meetings:  # against itself from both seats, an entrant always breaks even
                scores["payoff"] = frame[~in_self_play].groupby(_RUN)["payoff"].mean()
            elif frame["player"].any():
                del scores["payoff"]
        elif frame["player"].any():
            scores["self_play_welfare"] = alone["welfare"].mean()
            if "regret" in frame:
                scores["nash_conv"] = alone["regret"].sum()
                # Payoff would rank luck: strangers often settle on different equilibria.
                if self.settings["protocol"] != "together":
                    scores["payoff"] = scores.pop("payoff")
        if (
            self.has_meetings
        ):  # where a run has failed, the others' mean would be over other opponents
            sizes = frame["seed"].value_counts()
            scores.loc[
                scores.index.isin(sizes.index[sizes < sizes.max()], level="seed"), "payoff"
            ] = np.nan
        return scores.reset_index()

    def standings(self) -> Any:
        """A DataFrame of the entrants after training, best first: each measure and its 95% margin."""
        import pandas as pd

        if len(self.game_names) > 1:
            return pd.concat(
                {name: self[name].standings() for name in self.game_names}, names=["game"]
            )
        columns, first = {}, self.measures[0]
        for measure in self.measures:
            summary = mean_and_margin(_at_end(self.scores), measure, ["entrant"])
            columns[measure], columns[f"{measure}_margin"] = summary["mean"], summary["margin"]
        return pd.DataFrame(columns).sort_values(
            first, ascending=first in LOWER_IS_BETTER, kind="stable"
        )

    def differences(self, measure: str | None = None) -> Any:
        """A DataFrame of each pair's difference after training, seed by seed: its mean, 95% margin, and
        p-value, the last also with Holm's correction for the number of pairs."""
        by_seed = _at_end(self.scores).pivot(
            index="seed", columns="entrant", values=self._measure(measure)
        )
        return statistics.paired_differences(by_seed[self.standings().index])

    def cross_table(self, *, margins: bool = False) -> Any:
        """A DataFrame of each entrant's last payoff against each opponent, or of those 95% margins."""
        if not self.has_meetings:
            raise ValueError("there is no cross-table, since no two entrants have met")
        by_seed = (
            _at_end(self._one_game()).groupby(["entrant", "opponent", "seed"])["payoff"].mean()
        )
        table = mean_and_margin(by_seed.reset_index(), "payoff", ["entrant", "opponent"])
        order = self.standings().index
        return (
            table["margin" if margins else "mean"]
            .unstack()
            .reindex(index=order, columns=order.rename("opponent"))
        )

    def ranking(self) -> Any:
        """A DataFrame that stays sensible when wins go in a circle, and when an entrant has near copies.

        `weight` is the entrant's share in the mixture that secures the most in the cross-table, and
        `rating` its payoff against the hardest mixture of opponents.
        """
        return statistics.maximin_ranking(self.cross_table())

    def plot(self, measure: str | None = None, *, ax: Any = None) -> Any:
        """Draw the learning curves of one of `measures`, by default the first; return the axes."""
        measure = self._measure(measure)
        ax = curves.plot_curves(self.scores, measure, ax=ax)
        sizes = self.scores[measure].abs().replace(math.inf, None).dropna()
        if sizes.max() > 30 * sizes.median() > 1e-6 * sizes.max():  # or outliers flatten the rest
            ax.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(sizes.median())))
        return self._titled(ax)

    def plot_cross_table(self, *, ax: Any = None) -> Any:
        return curves.plot_matrix(self.cross_table(), "payoff", ax=ax)

    def plot_sweep(self, option: str, measure: str | None = None, *, ax: Any = None) -> Any:
        """Draw a measure after training against a swept option, by its column in `to_frame`."""
        import pandas as pd

        kind, name, values = self.swept[validation.one_of("option", option, tuple(self.swept))]
        parts = {game: self[game] for game in self.game_names}
        known = tuple(dict.fromkeys(one for part in parts.values() for one in part.measures))
        shared = [one for one in known if all(one in part.measures for part in parts.values())]
        measure = validation.one_of("measure", measure or (shared or known)[0], known)
        last = pd.concat(_at_end(part.scores).assign(game=game) for game, part in parts.items())
        last = last.assign(swept=last[kind].map(values)).dropna(subset=["swept", measure])
        if last.empty:
            raise ValueError(f"no run has both a value of {option} and a {measure}")
        if last["swept"].dtype.kind in "if":
            last = last.sort_values("swept", kind="stable")
        else:
            last["swept"] = last["swept"].map(str)
        last[kind] = [without_option(one, name, values[one]) for one in last[kind]]
        last["curve"] = last["entrant"] + (
            ", " + last["game"] if last["game"].nunique() > 1 else ""
        )
        ax = curves.plot_curves(last, measure, by="curve", x="swept", ax=ax)
        ax.set_xlabel(option.replace("_", " "))
        return ax

    def save(self, folder: PathLike) -> list[Path]:
        """Write `results.csv`, `report.html` and the curves as PNG files, and return their paths.

        A folder that holds the results of other settings is refused.
        """
        claim_folder(folder := Path(folder), self.settings)
        paths = [
            write_csv(self.to_frame(), folder / "results.csv"),
            write_report(self, folder / "report.html"),
        ]
        for number, part in enumerate(map(self.__getitem__, self.game_names), start=1):
            for measure in part.measures:
                figure = part.plot(measure, ax=curves.new_figure().axes[0]).figure
                name = f"{measure}-{number}" if len(self.game_names) > 1 else measure
                paths.append(curves.save_figure(figure, folder / f"{name}.png"))
        return paths

    def standings_text(self) -> list[list[str]]:
        """The standings of one game as rows of text, under a heading."""
        rows = [["entrant", *(measure.replace("_", " ") for measure in self.measures)]]
        for name, row in self.standings().iterrows():
            rows.append(
                [name, *(with_margin(row[one], row[f"{one}_margin"]) for one in self.measures)]
            )
        return rows

    def __repr__(self) -> str:
        return f"Results of {', '.join(self.game_names)}\n{self.standings().round(4)}"

    def _repr_html_(self) -> str:
        return "".join(html_table(name, *self[name].standings_text()) for name in self.game_names)

    def _one_game(self) -> Any:
        if len(self.game_names) > 1:
            raise ValueError(
                f"these are the results of several games; pick one, as results[{self.game_names[0]!r}]"
            )
        return self.rows

    def _measure(self, measure: str | None) -> str:
        return validation.one_of("measure", measure or self.measures[0], tuple(self.measures))

    def _titled(self, ax: Any) -> Any:
        seeds = self.scores["seed"].nunique()
        spread = f"mean of {seeds} seeds, with 95% intervals" if seeds > 1 else "one seed"
        ax.set_title(
            f"{curves.shortened(self.game_names[0])}: {spread}", parse_math=False, size="medium"
        )
        return ax


def labelled_rows(numbers: Floats, settings: Mapping[str, Any]) -> Any:
    """The rows of runs as a DataFrame, in an order that does not depend on when each run ended."""
    import pandas as pd

    columns = dict(zip(COLUMNS, numbers[np.lexsort(numbers[:, 5::-1].T)].T))
    lists = {"game": "games", "seed": "seeds", "entrant": "entrants", "opponent": "entrants"}
    for name in COLUMNS[:6]:
        columns[name] = columns[name].astype(int)
        if name in lists:
            columns[name] = pd.Series(
                [str(one) if isinstance(one, str) else one for one in settings[lists[name]]]
            ).array[columns[name]]
    return pd.DataFrame(columns).dropna(axis=1, how="all")


def describe_failures(failures: Sequence[FailedRun]) -> str:
    seeds: dict[tuple[Any, ...], list[int]] = {}
    for one in failures:
        seeds.setdefault(
            (" against ".join(one.entrants) or "the meeting", one.game, one.message), []
        ).append(one.seed)
    lines = [
        f"{who} on {game}, seeds {found}: {message}"
        for (who, game, message), found in seeds.items()
    ]
    return "\n  ".join(
        [f"{len(failures):,} of the runs failed", *lines[:20], *["..."][: len(lines) > 20]]
    )


def _at_end(frame: Any) -> Any:
    return frame[frame["steps"] == frame["steps"].max()]
