"""Curves with their intervals, in colours and markers that do not rely on telling red from green."""

import math
from itertools import cycle
from pathlib import Path
from typing import Any

from marl.experiments.statistics import mean_and_margin

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#000000", "#999999")
MARKERS = "os^Dv<>PX"


def plot_curves(
    frame: Any, measure: str, *, by: str = "entrant", x: str = "steps", ax: Any = None
) -> Any:
    """One curve for each value of column `by`: the mean over seeds, with its 95% interval."""
    from matplotlib.ticker import EngFormatter

    ax = axes_or_new(ax)
    curves = mean_and_margin(frame, measure, [by, x]).reset_index().groupby(by, sort=False)
    lines, names = [], []
    for (name, curve), colour, marker in zip(curves, cycle(COLOURS), cycle(MARKERS)):
        mean, margin, spacing = curve["mean"], curve["margin"], max(1, len(curve) // 10)
        lines += ax.plot(
            curve[x], mean, color=colour, marker=marker, markersize=4, markevery=spacing
        )
        ax.fill_between(
            curve[x], mean - margin, mean + margin, color=colour, alpha=0.18, linewidth=0
        )
        names.append(f"{name} (infinite where not drawn)" if mean.abs().max() == math.inf else name)
    for text in ax.legend(lines, names, fontsize="small").get_texts():
        text.set_parse_math(False)
    ax.set(xlabel=x.replace("_", " "), ylabel=measure.replace("_", " "))
    ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.grid(alpha=0.25)
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def axes_or_new(ax: Any) -> Any:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").subplots()


def new_figure(rows: int = 1, columns: int = 1, size: tuple[float, float] = (6.4, 4.2)) -> Any:
    """A figure with panels of this size that is only for saving, so it needs no screen."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    figure.subplots(rows, columns)
    return figure


def save_figure(figure: Any, path: Path) -> Path:
    figure.savefig(path, dpi=130)
    return path
