"""Labels as JSON, and back to labels that are equal to them. A list stands for a tuple."""

import datetime
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from games.storage import validation

_AS_TEXT: dict[str, tuple[type, Any, Any]] = {
    "bytes": (bytes, bytes.hex, bytes.fromhex),
    "datetime": (datetime.datetime, datetime.datetime.isoformat, datetime.datetime.fromisoformat),
    "date": (datetime.date, datetime.date.isoformat, datetime.date.fromisoformat),
    "fraction": (Fraction, Fraction.as_integer_ratio, lambda pair: Fraction(*map(int, pair))),
}


def encode(label: Any) -> Any:
    if isinstance(label, np.generic):
        label = label.item()
    if label is None or isinstance(label, str | int | float):
        return label
    if isinstance(label, tuple):
        return [encode(part) for part in label]
    if isinstance(label, frozenset):
        return {"frozenset": sorted(map(encode, label), key=repr)}
    for name, (kind, write, _) in _AS_TEXT.items():
        if isinstance(label, kind):
            return {name: write(label)}
    raise ValueError(
        f"the label {label!r} cannot be stored without its class; use text, numbers, dates, and "
        "tuples or frozensets of those, or write a table, which holds each label's text"
    )


def decode(stored: Any) -> Hashable:
    if isinstance(stored, list):
        return tuple(map(decode, stored))
    if isinstance(stored, dict):
        ((name, content),) = stored.items()
        return (
            frozenset(map(decode, content)) if name == "frozenset" else _AS_TEXT[name][2](content)
        )
    return stored


def encode_all(labels: Sequence[Hashable]) -> Any:
    """A count will do for the numbers from 0."""
    return len(labels) if labels == range(len(labels)) else [encode(label) for label in labels]


def decode_all(stored: Any) -> Sequence[Hashable]:
    if isinstance(stored, int):
        return range(stored)
    return validation.distinct("a list of labels", tuple(map(decode, stored)))
