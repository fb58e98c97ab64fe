"""What an agent has learned: the arrays which, put into a new agent like it, make it go on alike.

An agent or a part of one names them in `learned()`. The names are part of the archive's format.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from games.compilation import is_ours
from games.formats.archive.container import Archive, require, write_archive
from games.formats.archive.contents import Contents
from games.formats.files import PathLike

_ROOTS = {"match": "match", "learner": "agent"}  # how the names start, by kind of archive
_NEW_IN_FORMAT_2 = {"from_log", "levels", "paths"}


class Within(NamedTuple):
    """An array that compiled code indexes by, with the least and the most that it may hold."""

    array: np.ndarray
    low: ArrayLike | None
    high: ArrayLike | None


def learned_arrays(part: object, name: str) -> Iterator[tuple[str, Within]]:
    """A user's named tuple needs no `learned()`: all its arrays count."""
    if isinstance(part, Within):
        yield name, part
    elif isinstance(part, np.ndarray):
        if part.dtype.kind not in "biuf":
            raise ValueError(f"{name} holds {part.dtype}; only arrays of numbers can be stored")
        if part.flags.writeable:
            yield name, Within(part, None, None)
    elif isinstance(part, dict):
        for key, inner in part.items():
            yield from learned_arrays(inner, f"{name}.{key}")
    elif hasattr(part, "learned"):
        yield from learned_arrays(part.learned(), name)
    elif isinstance(part, tuple) and not is_ours(type(part)):
        yield from learned_arrays(dict(zip(getattr(part, "_fields", range(len(part))), part)), name)
    elif not (isinstance(part, tuple | int | float | str | np.generic | None)):
        raise ValueError(
            f"{name}, of class {type(part).__name__}, cannot be stored; give it a method learned() "
            "that returns a dict of its arrays and its stream"
        )


def save(
    part: object, path: PathLike, kind: str, problem: Contents, facts: Mapping[str, object]
) -> None:
    """Write what a match or an agent has learned, beside its problem and the facts about it."""
    problem_facts, arrays = problem
    learned = {name: found.array for name, found in learned_arrays(part, _ROOTS[kind])}
    write_archive(path, kind, {**problem_facts, **facts}, arrays | learned)


def restore(part: object, archive: Archive) -> None:
    """Put the stored arrays in place, once all are known to be sound."""
    found = []
    for name, (array, low, high) in learned_arrays(part, _ROOTS[archive.kind]):
        if archive.version == 1 and _NEW_IN_FORMAT_2.intersection(name.split(".")):
            continue  # it starts as in a new agent
        stored = archive.array(name, array.dtype, array.shape)
        if low is not None and high is not None:
            require((stored >= low) & (stored <= high), f"{name} is out of range")
        found.append((array, stored))
    for array, stored in found:
        array[...] = stored


def counts(array: np.ndarray) -> Within:
    return Within(array, 0, 2**62)


def finite(array: np.ndarray) -> Within:
    return Within(array, -np.finfo(float).max, np.finfo(float).max)
