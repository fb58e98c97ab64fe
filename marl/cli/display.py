"""Progress bars and tables for the terminal."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Table


def show(*items: Any) -> None:
    Console(markup=False, highlight=False, emoji=False).print(*items, soft_wrap=True)


@contextmanager
def progress_bar(description: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields the function that advances the bar."""
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    with Progress(*columns, console=Console(stderr=True), refresh_per_second=4) as progress:
        task = progress.add_task(description, total=total)
        yield lambda amount: progress.advance(task, amount)


def standings_table(standings: Any, measures: list[str]) -> Table:
    table = Table("", "entrant", box=box.SIMPLE_HEAD)
    for measure in measures:
        table.add_column(measure.replace("_", " "), justify="right")
    for rank, (name, row) in enumerate(standings.iterrows(), start=1):
        cells = [_with_margin(row[measure], row[f"{measure}_margin"]) for measure in measures]
        table.add_row(str(rank), name, *cells)
    return table


def _with_margin(mean: float, margin: float) -> str:
    return f"{mean:z.3f}" if math.isnan(margin) else f"{mean:z.3f} ± {margin:.3f}"
