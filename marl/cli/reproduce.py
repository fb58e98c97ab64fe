"""`marl reproduce`."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from marl.cli.display import progress_bar, show, text_table

_NAMES = "location, windy, soccer, couch, littman, grid_games, pricing, or all."


def reproduce(
    name: Annotated[str, Argument(help=_NAMES)],
    seeds: Annotated[
        int | None,
        Option(min=2, help="How many runs make each curve.", show_default="20; for pricing, 200"),
    ] = None,
    out: Annotated[
        Path | None, Option(help="Folder for tables and plots.", show_default="results/papers")
    ] = None,
) -> None:
    """Run a published experiment again, and weigh the claims made of it."""
    import pandas as pd

    from marl.experiments.folders import claim_folder, write_csv
    from marl.reporting.intervals import with_margin
    from marl.reproductions import REPRODUCTIONS, SEEDS

    name = name.lower().replace("-", "_")
    if name != "all" and name not in REPRODUCTIONS:
        raise ValueError(f"there is no experiment {name!r}; choose all, {', '.join(REPRODUCTIONS)}")
    folder = out or Path("results", f"papers-{seeds}" if seeds else "papers")
    claim_folder(folder, {"command": "reproduce", "seeds": seeds})
    for chosen in REPRODUCTIONS if name == "all" else [name]:
        count = seeds or getattr(REPRODUCTIONS[chosen], "SEEDS", SEEDS)
        with progress_bar(chosen) as update:
            claims = REPRODUCTIONS[chosen].reproduce(folder, _counted(count, update))
        write_csv(pd.DataFrame(claims), folder / f"{chosen}-claims.csv")
        found = (with_margin(one.mean, one.margin) for one in claims)
        rows = ((one.claim, one.measure, text, one.verdict) for one, text in zip(claims, found))
        show(text_table(("claim", "measure", "found", "verdict"), *rows))
    show(f"± is the 95% interval over seeds. The tables and plots are in {folder}")


def _counted(seeds: int, update: Callable[[int, int], None]) -> Iterator[int]:
    for seed in range(seeds):
        yield seed
        update(seed + 1, seeds)
