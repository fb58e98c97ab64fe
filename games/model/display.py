"""Tables for notebooks."""

from collections.abc import Iterable
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

# An alias is evaluated only on demand, so signatures can be shown without importing pandas.
type Frame = pd.DataFrame

SHOWN_STATES = 10


def html_table(
    caption: str, heading: Iterable[object], *rows: Iterable[object], n_states: int = 0
) -> str:
    """If `n_states` is more than are shown, a last line says so."""
    lines = [_row("th", heading), *(_row("td", row) for row in rows)]
    if n_states > SHOWN_STATES:
        lines.append(_row("td", [f"... {n_states:,} states"]))
    # The classes keep a notebook from reading dollar signs as mathematics.
    opening = f'<table class="tex2jax_ignore mathjax_ignore"><caption>{escape(caption)}</caption>'
    return "".join([opening, *lines, "</table>"])


def _row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"
