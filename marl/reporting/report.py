"""A tournament's results as one HTML page that needs no other file."""

import base64
import io
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from itertools import islice
from pathlib import Path

from games.formats.files import replacing
from games.model.display import Frame
from games.model.game import Game
from games.model.policy import Policy, describe_choice
from marl.reporting import boards, curves
from marl.reporting.curves import Figure
from marl.reporting.intervals import with_margin
from marl.reporting.replay import replay

type TextRows = list[list[str]]  # the first row is the heading
type PoliciesByEntrant = Mapping[str, Sequence[Policy]]

_MOST_PICTURES, _MOST_PAIRS, _MOST_STATES = 9, 45, 12


class Section:
    """What the page shows of one game. It leaves out the parts that were not added."""

    def __init__(
        self,
        name: str,
        standings: TextRows,
        meanings: Mapping[str, str],
        plots: Mapping[str, Figure],
    ) -> None:
        self.name, self.standings, self.meanings = name, standings, meanings
        self.curves = _images(plots)

    def add_differences(self, pairs: Frame, measure: str) -> None:
        heading = ["pair", f"difference in {measure.replace('_', ' ')}", "p, corrected"]
        rows = [
            [f"{entrant} − {other}", with_margin(mean, margin), f"{p_holm:.2g}"]
            for entrant, other, mean, margin, _, p_holm in pairs.head(_MOST_PAIRS).to_numpy()
        ]
        self.differences = [heading, *rows] if rows else []

    def add_cross_table(self, means: Frame, margins: Frame) -> None:
        rows = ([one, *map(with_margin, means.loc[one], margins.loc[one])] for one in means.index)
        self.cross_table = [["", *means.index], *rows]

    def add_ranking(self, ranking: Frame) -> None:
        ranked = ranking.itertuples()
        rows = ([name, f"{weight:.3f}", f"{rating:z.3f}"] for name, weight, rating in ranked)
        self.ranking = [["entrant", "weight", "rating"], *rows]

    def add_policies(self, game: Game, best_first: PoliciesByEntrant) -> None:
        """As pictures if they can be drawn, or else as a table; and on a board, as a replay."""
        best = dict(islice(best_first.items(), _MOST_PICTURES))
        self.pictures = _images(dict(_pictures(game, best)))
        if best and not self.pictures:
            self.policies = [["state", *best]]
            for state in (game.states[number] for number in game.starts_first(_MOST_STATES)):
                choices = (describe_choice(own[0][state]) for own in best.values())
                self.policies.append([str(state), *choices])
        if best and game.board:
            self.replay = {"board": asdict(game.board), "episodes": list(_episodes(game, best))}


def write_report(
    path: Path,
    settings: Mapping[str, object],
    failures: Sequence[object],
    sweeps: Mapping[str, Figure],
    sections: Iterable[Section],
) -> None:
    import jinja2

    templates = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    template = jinja2.Environment(loader=templates, autoescape=True).get_template("report.html")
    page = template.render(
        settings=settings,
        settings_text=json.dumps(settings, indent=2, ensure_ascii=False),
        failures=failures,
        sweeps=_images(sweeps),
        sections=sections,
        colours=curves.COLOURS,
    )
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))


def _pictures(game: Game, policies: PoliciesByEntrant) -> Iterator[tuple[str, Figure]]:
    plot = boards.plot_pitch if game.name == "soccer" else boards.plot_grid
    for name, (policy, *_) in policies.items():
        figure = curves.new_figure(size=(4.4, 3.2))
        try:
            plot(game, policy, ax=figure.axes[0]).title.set_fontsize("small")
        except ValueError:  # its states are no cells, or its actions no moves
            return
        yield name, figure


def _episodes(game: Game, policies: PoliciesByEntrant) -> Iterator[dict[str, object]]:
    """In a zero-sum game the winner meets each entrant, and otherwise each plays itself."""
    winner, *others = policies
    for seed, name in enumerate([*others, winner] if game.is_zero_sum else policies):
        seated = [winner if game.is_zero_sum else name] + [name] * (game.n_players - 1)
        played = [policies[one][seat] for seat, one in enumerate(seated)]
        yield {"players": seated, "frames": replay(game, played, seed)}


def _images(figures: Mapping[str, Figure]) -> list[dict[str, str]]:
    return [{"caption": name, "source": _data_url(figure)} for name, figure in figures.items()]


def _data_url(figure: Figure) -> str:
    import matplotlib

    # Text is left to the browser, which has more scripts to draw it in.
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        curves.write_figure(figure, drawing := io.BytesIO(), format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
