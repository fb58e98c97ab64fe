"""Numbers as people type them: 0.3, 0,3, 3/10, 30% and 1,234.5."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache, cached_property

import numpy as np

from games.storage.flat import Floats

_PLAIN = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_GROUPED = re.compile(
    r"[-+]?[1-9][0-9]{0,2}([., '’\xa0\u202f])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?"
)
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")


class Exact(str):
    """The text of a cell that holds a true number, whose point is beyond doubt."""


class NumberReader:
    """Only a number like 1,234 or 1.234 can be taken in two ways. It follows the other numbers of its
    table, in `columns`, and where those say nothing, the `usual` mark of its kind of file."""

    def __init__(self, columns: Iterable[Sequence[str]], usual: str, decimal: str | None) -> None:
        self._columns, self._usual, self._decimal = columns, usual, decimal
        self.number = cache(self._number)

    def column(self, texts: Sequence[str], complain: Callable[[int, str], None]) -> Floats:
        """The numbers, with NaN for each text that `complain` was told about."""
        if (self._decimal or self._usual) == "." and not any(
            map("".join(texts).__contains__, ",_")
        ):
            with suppress(ValueError):
                numbers = np.array(texts, dtype=float)
                if np.isfinite(numbers).all() and (self._decimal or self._marks <= {"."}):
                    return numbers
        numbers = np.full(len(texts), np.nan)
        for place, text in enumerate(texts):
            try:
                numbers[place] = float(text) if type(text) is Exact else self.number(text)
            except ValueError as error:
                complain(place, str(error))
        return numbers

    def _number(self, text: str) -> float:
        top, slash, bottom = text.removesuffix("%").replace("−", "-").partition("/")
        plain = [self._plain(part.strip()) for part in ((top, bottom) if slash else (top, "1"))]
        if all(map(_PLAIN.fullmatch, plain)) and float(plain[1]):
            number = float(plain[0]) / float(plain[1]) / (100 if text.endswith("%") else 1)
            if math.isfinite(number):
                return number
        raise ValueError(f"{text!r} is not a number" if text else "the number is missing")

    def _plain(self, text: str) -> str:
        grouped = _GROUPED.fullmatch(text)
        if grouped and _EITHER_WAY.fullmatch(text):
            if self._decimal is None and (self._marks or {self._usual}) != {grouped[1]}:
                raise ValueError(
                    f"in {text!r}, {grouped[1]!r} may mark decimals or thousands; "
                    "give the decimal mark as decimal='.' or decimal=','"
                )
            grouped = grouped if self._decimal not in (None, grouped[1]) else None
        return (text.replace(grouped[1], "") if grouped else text).replace(",", ".")

    @cached_property
    def _marks(self) -> set[str]:
        """The decimal marks that the table's other numbers show."""
        text = "\n".join(
            one for column in self._columns for one in column if type(one) is not Exact
        )
        if "," not in text and self._usual == "." and not re.search(r"\.[0-9]{3}\.", text):
            return {"."}
        clear = r"^(?![-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$)[-+]?[0-9]*([.,])[0-9]+(?:[eE].*|%)?$"
        thousands = re.findall(r"^[-+]?[0-9]{1,3}([.,])[0-9]{3}[.,][0-9]", text, re.MULTILINE)
        return {
            *re.findall(clear, text, re.MULTILINE),
            *(".,".replace(mark, "") for mark in thousands),
        }
