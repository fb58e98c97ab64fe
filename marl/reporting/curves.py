"""Curves with their intervals, in colours and markers that do not rely on telling red from green."""

import math
import textwrap
from collections.abc import Callable, Sequence
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from games.formats.files import replacing
from games.precision import NEGLIGIBLE
from marl.reporting.intervals import mean_and_margin

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure
    import pandas as pd
    from matplotlib.artist import Artist

type Axes = matplotlib.axes.Axes
type Figure = matplotlib.figure.Figure

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999")
MARKERS = "os^Dv<>PX"


def plot_curves(
    frame: pd.DataFrame,
    measure: str,
    *,
    by: str = "entrant",
    x: str = "steps",
    ax: Axes | None = None,
) -> Axes:
    """One curve for each value of column `by`: the mean over seeds, with its 95% interval."""
    from matplotlib.ticker import EngFormatter

    ax = axes_or_new(ax)
    curves = mean_and_margin(frame, measure, [by, x]).reset_index().groupby(by, sort=False)
    lines, names = [], []
    for (name, curve), colour, marker in zip(curves, cycle(COLOURS), cycle(MARKERS)):
        at, mean, margin = curve[x], curve["mean"], curve["margin"]
        spacing = max(1, len(curve) // 10)
        lines += ax.plot(at, mean, color=colour, marker=marker, markersize=4, markevery=spacing)
        ax.fill_between(at, mean - margin, mean + margin, color=colour, alpha=0.18, linewidth=0)
        note = " (infinite where not drawn)" if mean.abs().max() == math.inf else ""
        names.append(f"{name}{note}")
    _add_legend(ax, lines, names)
    numeric = frame[x].dtype.kind in "if"  # whose ticks need math on a logarithmic axis
    for text in () if numeric else ax.get_xticklabels():
        text.set_parse_math(False)
    ax.set(xlabel=x.replace("_", " "), ylabel=measure.replace("_", " "))
    if numeric and frame[x].max() >= 1000:
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.grid(alpha=0.25)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def _add_legend(ax: Axes, lines: Sequence[Artist], names: list[str]) -> None:
    longest, labels = max(map(len, names)), list(map(shortened, names))
    columns = max(1, 80 // (8 + longest))
    below: dict[str, object] = {}
    if len(names) > 4 or longest > 30:  # it would hide the curves
        below = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.15), "ncols": columns}
    legend = ax.legend(lines, labels, fontsize="small", **below)  # type: ignore[call-overload]
    legend.set_in_layout(len(names) <= 4 * columns)
    for text in legend.get_texts():
        text.set_parse_math(False)


def remove_legend(ax: Axes) -> None:
    if legend := ax.get_legend():
        legend.remove()


def tame_outliers(ax: Axes, values: pd.Series[float]) -> None:
    """Make the axis logarithmic beyond the usual size, if a few values would flatten the rest."""
    sizes = values[np.isfinite(values)].abs()
    if sizes.max() > 30 * sizes.median() > NEGLIGIBLE * sizes.max():
        ax.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(sizes.median())))


def plot_matrix(table: pd.DataFrame, measure: str, *, ax: Axes | None = None) -> Axes:
    """A DataFrame as coloured cells: orange below the middle of its range, or below 0, purple above."""
    from matplotlib.colors import CenteredNorm

    ax, values = axes_or_new(ax), np.ma.masked_invalid(table.to_numpy())
    low, high = values.min(), values.max()
    norm = CenteredNorm(0 if low < 0 < high else (low + high) / 2)
    ax.figure.colorbar(ax.imshow(values, cmap="PuOr", norm=norm), ax=ax, label=measure, shrink=0.8)
    across, down = list(map(shortened, table.columns)), list(map(shortened, table.index))
    ax.set_xticks(range(len(across)), across, parse_math=False, rotation=35, ha="right")
    ax.set_yticks(range(len(down)), down, parse_math=False)
    ax.set(xlabel=table.columns.name, ylabel=table.index.name)
    decimals = np.clip(2 - np.floor(np.log10(max(-low, high) or 1)), 0, 6).astype(int)
    size = "medium" if len(table) <= 5 else "x-small"
    for (row, column), value in np.ndenumerate(table.to_numpy()) if len(table) <= 12 else ():
        colour = "white" if abs(norm(value) - 0.5) > 0.3 else "black"
        text = f"{value:z.{decimals}f}"
        ax.text(column, row, text, ha="center", va="center", size=size, color=colour)
    return ax


def shortened(name: str) -> str:
    """A name on lines that fit a plot, without the control characters that no font has."""
    printable = "".join(one if one.isprintable() else " " for one in name)
    return textwrap.fill(printable, 72, max_lines=3, placeholder="...")


def axes_or_new(ax: Axes | None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").subplots()


def new_figure(rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 4.2)) -> Figure:
    """A figure with panels of this size that is only for saving, so it needs no screen."""
    import matplotlib.figure

    figure = matplotlib.figure.Figure(
        figsize=(size[0] * columns, size[1] * rows), layout="constrained"
    )
    figure.subplots(rows, columns)
    return figure


def figure_of(plot: Callable[..., Axes], subject: str) -> Figure:
    figure = new_figure()
    plot(subject, ax=figure.axes[0])
    return figure


def write_figure(figure: Figure, file: Path | BinaryIO, **options: object) -> None:
    """The picture is cut to all that is drawn, with any long legend that the layout left out."""
    legends = [legend for ax in figure.axes if (legend := ax.get_legend())]
    shown = [*figure.get_default_bbox_extra_artists(), *legends]
    figure.savefig(file, transparent=None, bbox_inches="tight", bbox_extra_artists=shown, **options)


def save_figure(figure: Figure, path: Path) -> Path:
    with replacing(path) as draft:
        write_figure(figure, draft, format="png", dpi=130)
    return path
