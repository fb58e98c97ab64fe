"""Progress bars and tables for the terminal."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.table import Table


def show(item: str | Table) -> None:
    from rich.console import Console

    Console(markup=False, highlight=False, emoji=False).print(item, soft_wrap=isinstance(item, str))


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields the function to call with how much is done, and the total."""
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    console = Console(stderr=True)
    with Progress(*columns, console=console, refresh_per_second=4, transient=True) as progress:
        task = progress.add_task(description, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


def text_table(heading: Sequence[str], *rows: Sequence[str]) -> Table:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD)
    for place, (name, *cells) in enumerate(zip(heading, *rows)):
        of_numbers = place > 0 and all(re.fullmatch(r"[-+0-9.einfa± ]+", cell) for cell in cells)
        table.add_column(
            name, justify="right" if of_numbers else "left", no_wrap=of_numbers, overflow="fold"
        )
    for row in rows:
        table.add_row(*row)
    return table
