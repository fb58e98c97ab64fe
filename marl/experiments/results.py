"""What a tournament found, as tables and plots."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from games.adapters.live import LiveGame
from games.formats.files import PathLike
from games.model.display import Frame, html_table
from games.model.game import Game
from games.model.policy import Policy
from games.storage import validation
from marl.experiments import statistics
from marl.experiments.design import Settings, SweptValues
from marl.experiments.failures import FailedRun
from marl.experiments.folders import claim_folder, read_settings, write_csv
from marl.experiments.measures import SCORED_BY, have_met, measure_named, scores_of
from marl.experiments.rows import all_columns, labelled_rows
from marl.experiments.store import read_store
from marl.experiments.sweeps import without_option
from marl.reporting import curves
from marl.reporting.curves import Axes, Figure
from marl.reporting.intervals import mean_and_margin, with_margin
from marl.reporting.report import Section, write_report


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """With several games, `results[name]` is the part for one, which is what most methods need."""

    rows: Frame
    settings: Settings
    games: Mapping[str, Game | LiveGame] = field(default_factory=dict)
    policies: Mapping[tuple[str, str], tuple[Policy, ...]] = field(default_factory=dict)
    """By game and entrant, the last policies of its self-play with the first seed."""
    failures: Sequence[FailedRun] = ()

    @classmethod
    def load(cls, folder: PathLike) -> Results:
        """The runs that a tournament has stored in `folder` so far, without its games and policies."""
        folder = Path(folder)
        with read_store(folder) as store:
            rows, settings = store.rows(), read_settings(folder)
        if not rows:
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
        return list(self.scores.columns.drop(SCORED_BY))

    @property
    def meanings(self) -> dict[str, str]:
        """What each of `measures` means, under its heading in the standings."""
        return {name.replace("_", " "): measure_named(name).meaning for name in self.measures}

    @property
    def has_meetings(self) -> bool:
        return have_met(self.rows)

    @property
    def swept(self) -> dict[str, tuple[str, str, SweptValues]]:
        """By its column: whether an option is the game's or the entrant's, its name, and its values."""
        taken, found = (*all_columns(), "algorithm", "protocol", "version"), {}
        for kind, options in self.settings["swept"].items():
            for option, values in options.items():
                column = f"{kind}_{option}" if kind == "game" or option in taken else option
                found[column] = kind, option, values
        return found

    def to_frame(self) -> Frame:
        """A row for each game, seed, checkpoint, entrant, opponent and seat.

        Swept options are columns, and all the settings are in its `attrs`.
        """
        frame = self.rows.reset_index(drop=True)
        for column, (kind, _, values) in self.swept.items():
            frame[column] = frame[kind].map(values)
        frame["algorithm"] = frame["entrant"].map(self.settings["entrants"]).astype("category")
        frame = frame.assign(protocol=self.settings["protocol"], version=self.settings["version"])
        frame.attrs = dict(self.settings.items())
        return frame

    @cached_property
    def scores(self) -> Frame:
        """The measures by entrant, seed and checkpoint, over all seats and opponents."""
        return scores_of(self._one_game(), self.settings["protocol"])

    def standings(self) -> Frame:
        """The entrants after training, best first: each measure and its 95% margin."""
        import pandas as pd

        if len(self.game_names) > 1:
            parts = {name: self[name].standings() for name in self.game_names}
            return pd.concat(parts, names=["game"])
        columns, first = {}, measure_named(self.measures[0])
        for measure in self.measures:
            summary = mean_and_margin(_at_end(self.scores), measure, ["entrant"])
            columns[measure], columns[f"{measure}_margin"] = summary["mean"], summary["margin"]
        table = pd.DataFrame(columns)
        return table.sort_values(first.name, ascending=first.lower_is_better, kind="stable")

    def differences(self, measure: str | None = None) -> Frame:
        """Each pair's difference after training, seed by seed: its mean, 95% margin, and p-value, the
        last also with Holm's correction for the number of pairs."""
        measure = self._measure(measure)
        by_seed = _at_end(self.scores).pivot(index="seed", columns="entrant", values=measure)
        return statistics.paired_differences(by_seed[self.standings().index])

    def cross_table(self, *, margins: bool = False) -> Frame:
        """Each entrant's last payoff against each opponent, or the 95% margins of those."""
        if not self.has_meetings:
            raise ValueError("there is no cross-table, since no two entrants have met")
        pair, order = ["entrant", "opponent"], self.standings().index
        by_seed = _at_end(self._one_game()).groupby([*pair, "seed"])["payoff"].mean()
        summary = mean_and_margin(by_seed.reset_index(), "payoff", pair)
        table = summary["margin" if margins else "mean"].unstack()
        return table.reindex(index=order, columns=order.rename("opponent"))

    def ranking(self) -> Frame:
        """One that stays sensible when wins go in a circle, and when an entrant has near copies.

        `weight` is the entrant's share in the mixture that secures the most in the cross-table, and
        `rating` its payoff against the hardest mixture of opponents.
        """
        return statistics.maximin_ranking(self.cross_table())

    def plot(self, measure: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw the learning curves of one of `measures`, by default the first."""
        measure, seeds = self._measure(measure), self.scores["seed"].nunique()
        ax = curves.plot_curves(self.scores, measure, ax=ax)
        curves.tame_outliers(ax, self.scores[measure])
        spread = f"mean of {seeds} seeds, with 95% intervals" if seeds > 1 else "one seed"
        title = f"{curves.shortened(self.game_names[0])}: {spread}"
        ax.set_title(title, parse_math=False, size="medium")
        return ax

    def plot_cross_table(self, *, ax: Axes | None = None) -> Axes:
        return curves.plot_matrix(self.cross_table(), "payoff", ax=ax)

    def plot_sweep(
        self, option: str, measure: str | None = None, *, ax: Axes | None = None
    ) -> Axes:
        """Draw a measure after training against a swept option, by its column in `to_frame`."""
        import pandas as pd

        kind, name, values = self.swept[validation.one_of("option", option, tuple(self.swept))]
        parts = {game: self[game] for game in self.game_names}
        known = tuple(dict.fromkeys(one for part in parts.values() for one in part.measures))
        shared = [one for one in known if all(one in part.measures for part in parts.values())]
        shown = validation.one_of("measure", measure or (shared or known)[0], known)
        last = pd.concat(_at_end(part.scores).assign(game=game) for game, part in parts.items())
        last = last.assign(swept=last[kind].map(values)).dropna(subset=["swept", shown])
        if last.empty:
            raise ValueError(f"no run has both a value of {option} and a {shown}")
        if last["swept"].dtype.kind in "if":
            last = last.sort_values("swept", kind="stable")
        else:
            last["swept"] = last["swept"].map(str)
        last[kind] = [without_option(one, name, values[one]) for one in last[kind]]
        if last["game"].nunique() > 1:
            last["entrant"] += ", " + last["game"]
        ax = curves.plot_curves(last, shown, x="swept", ax=ax)
        ax.set_xlabel(option.replace("_", " "))
        return ax

    def save(self, folder: PathLike) -> list[Path]:
        """Write `results.csv`, `report.html` and the curves as PNG files, and return their paths.

        A folder that holds the results of other settings is refused.
        """
        claim_folder(folder := Path(folder), self.settings)
        parts, page = [self[name] for name in self.game_names], folder / "report.html"
        paths = [write_csv(self.to_frame(), folder / "results.csv"), page]
        sections = (part._section() for part in parts)
        write_report(page, self.settings, self.failures, dict(self._sweep_figures()), sections)
        for number, part in enumerate(parts, start=1):
            for measure, figure in part._curve_figures().items():
                name = f"{measure}-{number}" if len(parts) > 1 else measure
                paths.append(curves.save_figure(figure, folder / f"{name}.png"))
        return paths

    def standings_text(self) -> list[list[str]]:
        """The standings of one game as rows of text, under a heading."""
        rows = [["entrant", *self.meanings]]
        for name, row in self.standings().iterrows():
            cells = (with_margin(row[one], row[f"{one}_margin"]) for one in self.measures)
            rows.append([str(name), *cells])
        return rows

    def __repr__(self) -> str:
        return f"Results of {', '.join(self.game_names)}\n{self.standings().round(4)}"

    def _repr_html_(self) -> str:
        return "".join(html_table(name, *self[name].standings_text()) for name in self.game_names)

    def _one_game(self) -> Frame:
        if len(self.game_names) > 1:
            example = f"results[{self.game_names[0]!r}]"
            raise ValueError(f"these are the results of several games; pick one, as {example}")
        return self.rows

    def _measure(self, measure: str | None) -> str:
        return validation.one_of("measure", measure or self.measures[0], tuple(self.measures))

    def _curve_figures(self) -> dict[str, Figure]:
        return {measure: curves.figure_of(self.plot, measure) for measure in self.measures}

    def _sweep_figures(self) -> Iterator[tuple[str, Figure]]:
        for option in self.swept:
            with suppress(ValueError):  # if all its runs have failed
                yield option, curves.figure_of(self.plot_sweep, option)

    def _section(self) -> Section:
        name = self.game_names[0]
        section = Section(name, self.standings_text(), self.meanings, self._curve_figures())
        if len(self.settings["seeds"]) > 1:
            section.add_differences(self.differences(), self.measures[0])
        if self.has_meetings:
            section.add_cross_table(self.cross_table(), self.cross_table(margins=True))
            with suppress(ValueError):  # where runs have failed, or payoffs are infinite
                section.add_ranking(self.ranking())
        if name in self.games and (model := self.games[name].model):
            ranked = (one for one in self.standings().index if (name, one) in self.policies)
            section.add_policies(model, {one: self.policies[name, one] for one in ranked})
        return section


def _at_end(frame: Frame) -> Frame:
    return frame[frame["steps"] == frame["steps"].max()]
