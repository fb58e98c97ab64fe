"""A tournament's results as one HTML page that needs no other file."""

import base64
import io
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from games.formats.files import replacing
from games.model.game import Game
from games.model.policy import describe_choice
from marl.experiments.statistics import MEANINGS, with_margin
from marl.reporting import boards, curves
from marl.reporting.replay import replay

if TYPE_CHECKING:
    from marl.experiments.results import Results

_MOST_PICTURES, _MOST_PAIRS, _MOST_STATES = 9, 45, 12


def write_report(results: Results, path: Path) -> Path:
    import jinja2

    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True
    )
    page = pages.get_template("report.html").render(
        settings=results.settings,
        settings_text=json.dumps(results.settings, indent=2, ensure_ascii=False),
        failures=results.failures,
        sweeps=list(_sweeps(results)),
        sections=[_section(results[name], name) for name in results.game_names],
        colours=curves.COLOURS,
    )
    with replacing(path) as draft:
        draft.write_bytes(page.encode(errors="replace"))
    return path


def _sweeps(results: Results) -> Iterator[dict[str, str]]:
    for option in results.swept:
        with suppress(ValueError):  # if all its runs have failed
            yield _image(results.plot_sweep(option, ax=curves.new_figure().axes[0]), option)


def _section(results: Results, name: str) -> dict[str, Any]:
    game, order = results.games.get(name), list(results.standings().index)
    policies = {
        one: results.policies[name, one] for one in order if (name, one) in results.policies
    }
    best = dict(list(policies.items())[:_MOST_PICTURES]) if isinstance(game, Game) else {}
    section = {
        "name": name,
        "standings": results.standings_text(),
        "meanings": {measure.replace("_", " "): MEANINGS[measure] for measure in results.measures},
        "curves": [
            _image(results.plot(one, ax=curves.new_figure().axes[0]), one)
            for one in results.measures
        ],
        "differences": _differences(results),
        "pictures": list(_pictures(game, best)),
    }
    if results.has_meetings:
        means, margins = results.cross_table(), results.cross_table(margins=True)
        rows = ([one, *map(with_margin, means.loc[one], margins.loc[one])] for one in order)
        section["cross_table"] = [["", *order], *rows]
        with suppress(ValueError):  # where runs have failed, or payoffs are infinite
            ranked = results.ranking().itertuples()
            section["ranking"] = [
                ["entrant", "weight", "rating"],
                *([one, f"{w:.3f}", f"{r:z.3f}"] for one, w, r in ranked),
            ]
    if best and game is not None and game.board:
        section["replay"] = {"board": asdict(game.board), "episodes": list(_episodes(game, best))}
    if best and game is not None and not section["pictures"]:
        starts = [game.states[state] for state in game.starts_first(_MOST_STATES)]
        rows = (
            [str(state), *(describe_choice(own[0][state]) for own in best.values())]
            for state in starts
        )
        section["policies"] = [["state", *best], *rows]
    return section


def _differences(results: Results) -> list[list[str]]:
    pairs = results.differences().head(_MOST_PAIRS).itertuples()
    rows = [
        [
            f"{one.entrant} − {one.other}",
            with_margin(one.difference, one.margin),
            f"{one.p_holm:.2g}",
        ]
        for one in pairs
    ]
    heading = ["pair", f"difference in {results.measures[0].replace('_', ' ')}", "p, corrected"]
    return [heading, *rows] if rows and len(results.settings["seeds"]) > 1 else []


def _pictures(game: Any, policies: dict[str, Any]) -> Iterator[dict[str, str]]:
    for name, (policy, *_) in policies.items():
        plot = boards.plot_pitch if game.name == "soccer" else boards.plot_grid
        try:
            ax = plot(game, policy, ax=curves.new_figure(size=(4.4, 3.2)).axes[0])
        except ValueError:  # its states are no cells, or its actions no moves
            return
        ax.title.set_size("small")
        yield _image(ax, name)


def _episodes(game: Game, policies: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """In a zero-sum game the winner meets each entrant, and otherwise each plays itself."""
    winner, *others = policies
    for seed, name in enumerate([*others, winner] if game.is_zero_sum else policies):
        seated = [
            winner if game.is_zero_sum and seat == 0 else name for seat in range(game.n_players)
        ]
        yield {
            "players": seated,
            "frames": replay(game, [policies[one][seat] for seat, one in enumerate(seated)], seed),
        }


def _image(ax: Any, caption: str) -> dict[str, str]:
    import matplotlib

    with matplotlib.rc_context(
        {"svg.fonttype": "none"}
    ):  # the browser has more scripts to draw text in
        ax.figure.savefig(
            drawing := io.BytesIO(),
            format="svg",
            bbox_inches="tight",
            bbox_extra_artists=curves.everything_in(ax.figure),
            metadata={"Date": None},
        )
    return {
        "source": f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}",
        "caption": caption,
    }
