"""Labels as JSON, and back to labels that are equal to them. A list stands for a tuple."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import date, datetime
from fractions import Fraction

import numpy as np

from games.formats.archive.container import corrupt
from games.storage import validation


def encode(label: object) -> object:
    match label.item() if isinstance(label, np.generic) else label:
        case None | str() | int() | float() as plain:
            return plain
        case tuple(parts):
            return list(map(encode, parts))
        case frozenset(members):
            return {"frozenset": sorted(map(encode, members), key=repr)}
        case bytes(content):
            return {"bytes": content.hex()}
        case date() as day:
            return {"datetime" if isinstance(day, datetime) else "date": day.isoformat()}
        case Fraction() as fraction:
            return {"fraction": fraction.as_integer_ratio()}
    raise ValueError(
        f"the label {label!r} cannot be stored without its class; use text, numbers, dates, and "
        "tuples or frozensets of those, or write a table, which holds each label's text"
    )


def decode(stored: object) -> Hashable:
    with suppress(ValueError, ZeroDivisionError, RecursionError):
        match stored:
            case None | str() | int() | float():
                return stored
            case list():
                return tuple(map(decode, stored))
            case {"frozenset": list(members)}:
                return frozenset(map(decode, members))
            case {"fraction": [int(numerator), int(denominator)]}:
                return Fraction(numerator, denominator)
            case {"bytes": str(text)}:
                return bytes.fromhex(text)
            case {"datetime": str(text)}:
                return datetime.fromisoformat(text)
            case {"date": str(text)}:
                return date.fromisoformat(text)
    raise corrupt("a label cannot be read")


def encode_all(labels: Sequence[Hashable]) -> object:
    """A count will do for the numbers from 0."""
    return len(labels) if labels == range(len(labels)) else list(map(encode, labels))


def decode_all(stored: object) -> Sequence[Hashable]:
    match stored:
        case int(count) if 0 <= count < 2**62:
            return range(count)
        case list():
            return validation.distinct("a list of labels", tuple(map(decode, stored)))
    raise corrupt("a list of labels cannot be read")
