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
# Numbers, one on each line, that leave no doubt about what their first mark is for.
_SHOWS_DECIMALS = re.compile(
    rf"^(?!{_EITHER_WAY.pattern}$)[-+]?[0-9]*([.,])[0-9]+(?:[eE].*|%)?$", re.MULTILINE
)
_SHOWS_THOUSANDS = re.compile(r"^[-+]?[0-9]{1,3}([.,])[0-9]{3}[.,][0-9]", re.MULTILINE)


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
        if "_" not in "".join(texts):  # which Python allows in a number
            with suppress(ValueError):
                numbers = np.array(texts, dtype=float)
                if np.isfinite(numbers).all() and self._marks == {"."}:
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
        is_doubtful = _EITHER_WAY.fullmatch(text)
        if grouped and not (is_doubtful and self._marks == {grouped[1]}):
            if is_doubtful and self._decimal is None:
                raise ValueError(
                    f"in {text!r}, {grouped[1]!r} may mark decimals or thousands; "
                    "give the decimal mark as decimal='.' or decimal=','"
                )
            text = text.replace(grouped[1], "")
        return text.replace(",", ".")

    @cached_property
    def _marks(self) -> set[str]:
        """The table's decimal marks: the one given, or those that it shows, or the usual one."""
        if self._decimal:
            return {self._decimal}
        text = "\n".join(one for cells in self._columns for one in cells if type(one) is not Exact)
        if self._usual == "." and "," not in text and not re.search(r"\.[0-9]{3}\.", text):
            return {"."}  # the common case, and far quicker to tell
        implied = {"," if mark == "." else "." for mark in _SHOWS_THOUSANDS.findall(text)}
        return implied.union(_SHOWS_DECIMALS.findall(text)) or {self._usual}
