"""The rows that runs give: numbers under named columns, and the same as a labelled DataFrame."""

from collections.abc import Iterable
from typing import NamedTuple

from games.model.display import Frame
from games.storage.flat import Floats
from marl.experiments.design import Settings
from marl.experiments.measures import MEASURES

KEYS = ["game", "seed", "steps", "entrant", "opponent", "player"]


class Rows(NamedTuple):
    columns: list[str]  # the `KEYS`, and then those of some measures
    numbers: Floats  # [row, column], with places in the design's lists for names and seeds


def all_columns() -> list[str]:
    return KEYS + [measure.column for measure in MEASURES]


def labelled_rows(parts: Iterable[Rows], settings: Settings) -> Frame:
    """In an order that does not depend on when each run ended."""
    import pandas as pd

    frame = pd.concat(pd.DataFrame(part.numbers, columns=part.columns) for part in parts)
    frame = frame.astype(dict.fromkeys(KEYS, int)).sort_values(KEYS, ignore_index=True)
    games, entrants = (list(map(str, names)) for names in (settings["games"], settings["entrants"]))
    labels = {"game": games, "seed": settings["seeds"], "entrant": entrants, "opponent": entrants}
    for key, listed in labels.items():
        frame[key] = frame[key].map(pd.Series(listed))
    return frame.filter(all_columns()).dropna(axis=1, how="all")
