"""Published experiments, one script each. Each writes CSV and PNG files, and weighs the claims."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeAlias

from marl.reproductions import couch, littman, location, soccer, windy
from marl.reproductions.claims import Claim

Reproduction: TypeAlias = Callable[[Path, Iterable[int]], list[Claim]]

REPRODUCTIONS: dict[str, Reproduction] = {
    "location": location.reproduce,
    "windy": windy.reproduce,
    "soccer": soccer.reproduce,
    "couch": couch.reproduce,
    "littman": littman.reproduce,
}
