"""`marl tournament`."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from marl.cli import sources
from marl.cli.display import progress_bar, show, text_table

if TYPE_CHECKING:
    from marl.experiments.results import Results


def tournament(
    source: sources.Source,
    algorithm: Annotated[
        list[str] | None,
        Option(
            "--algorithm",
            "-a",
            help="An entrant, such as 'sarsa(exploration=0.1)'. Repeat it for more.",
            show_default="those that suit the game",
        ),
    ] = None,
    sweep: Annotated[
        list[str] | None,
        Option(help="Values for an option of the entrants, such as exploration=0.1,0.2."),
    ] = None,
    sweep_game: Annotated[
        list[str] | None,
        Option(help="Values for an option of the game, such as discount=0.8,0.9."),
    ] = None,
    steps: Annotated[int, Option(min=1, help="Training steps of each run.")] = 1_000_000,
    seeds: Annotated[int, Option(min=1, help="How many times to train each entrant.")] = 10,
    checkpoints: Annotated[int, Option(min=1, help="How often to measure during a run.")] = 10,
    protocol: Annotated[
        str, Option(help="Train 'apart' and meet frozen, learn 'together', or stay 'alone'.")
    ] = "apart",
    episode_length: Annotated[
        int | None, Option(min=1, help="Restart training play after this many steps.")
    ] = None,
    episodes: Annotated[
        int | None,
        Option(min=1, help="Sample each payoff from this many episodes.", show_default="exact"),
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="How many processes to use.", show_default="one a core")
    ] = None,
    cluster: Annotated[
        str | None, Option(help="The address of a Dask scheduler to run on.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(
            help="Folder for the results; the same command resumes.",
            show_default="results/GAME-DIGEST",
        ),
    ] = None,
    discount: sources.Discount = None,
    rest_ends: sources.RestEnds = False,
    decimal: sources.Decimal = None,
    encoding: sources.Encoding = "utf-8-sig",
    sheet: sources.Sheet = None,
    max_bytes: sources.MaxBytes = None,
) -> None:
    """Train learners over seeds, let them meet, and rank them."""
    from games.storage import validation
    from marl.experiments.design import PROTOCOLS
    from marl.experiments.failures import describe_failures
    from marl.experiments.fingerprints import digest
    from marl.experiments.tournament import tournament

    reading = sources.Reading(rest_ends, decimal, encoding, sheet, max_bytes)
    games = sources.open_games(source, reading, discount, sweep_game or [])
    first = next(iter(games.values()))
    entrants = sources.entrants(first, algorithm or [], sweep or [])
    hold = partial(
        tournament,
        steps=steps,
        seeds=seeds,
        checkpoints=checkpoints,
        protocol=validation.one_of("protocol", protocol, PROTOCOLS),
        episode_length=episode_length,
        episodes=episodes,
    )
    stem = re.sub(r"\W+", "-", first.name)[:40]
    folder = out or Path("results", f"{stem}-{digest([games, entrants, hold.keywords])[:6]}")

    size = f"{len(entrants)} entrants, {steps:,} steps, {seeds} seeds"
    show(f"{size}, into {folder}. A first run compiles.")
    with _on_cluster(cluster), progress_bar("Training") as update, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* of the runs failed")
        results = hold(games, entrants, workers=workers, out=folder, progress=update)
    _show_standings(results)
    show(f"\nOpen {folder / 'report.html'}; the rows are in results.csv beside it.")
    if results.failures:
        raise ValueError(describe_failures(results.failures))


def _show_standings(results: Results) -> None:
    meanings: dict[str, str] = {}
    for name in results.game_names:
        part = results[name]
        show(f"\n{name}")
        show(text_table(*part.standings_text()))
        meanings |= part.meanings
    for measure, meaning in meanings.items():
        show(f"{measure}: {meaning}")
    if len(results.settings["seeds"]) > 1:
        show("±: the 95% interval over seeds")


@contextmanager
def _on_cluster(address: str | None) -> Iterator[None]:
    if address is None:
        yield
        return
    import joblib

    from games.adapters.extras import imported

    with imported("distributed", "dask").Client(address), joblib.parallel_config("dask"):
        yield
