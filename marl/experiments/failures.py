"""Runs that failed, and how they are told of."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

_MOST_LINES = 20


class FailedRun(NamedTuple):
    game: str
    seed: int
    entrants: tuple[str, ...]
    """Those in its seats; none if it was the meeting of the frozen entrants."""
    message: str
    traceback: str


def describe_failures(failures: Sequence[FailedRun]) -> str:
    seeds = defaultdict(list)
    for one in failures:
        who = " against ".join(one.entrants) or "the meeting"
        seeds[f"{who} on {one.game}", one.message].append(one.seed)
    lines = [f"{run}, seeds {found}: {message}" for (run, message), found in seeds.items()]
    if len(lines) > _MOST_LINES:
        lines[_MOST_LINES:] = ["..."]
    return "\n  ".join([f"{len(failures):,} of the runs failed", *lines])
