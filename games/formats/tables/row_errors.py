"""Collecting what is wrong with a table's rows, so that all of it is reported at once."""

from collections.abc import Iterable, Sequence
from typing import SupportsInt

_SPELLED_OUT = 100


class RowErrors:
    def __init__(self, row_numbers: Sequence[int]) -> None:
        self.row_numbers = row_numbers
        """For each row of data, the number that the user sees."""
        self._found: list[tuple[int, str]] = []

    def add(self, row: SupportsInt, message: str) -> None:
        self.add_numbered(self.row_numbers[int(row)], message)

    def add_numbered(self, number: int, message: str) -> None:
        self._found.append((number, message))

    def rows(self) -> set[int]:
        numbers = {number for number, _ in self._found}
        return {row for row, number in enumerate(self.row_numbers) if number in numbers}

    def raise_any(self) -> None:
        found = sorted(dict.fromkeys(self._found), key=lambda fault: fault[0])
        lines = [f"row {number}: {message}" for number, message in found[:_SPELLED_OUT]]
        if rest := found[_SPELLED_OUT:]:
            lines.append(f"and {len(rest):,} more, in rows {_ranges(number for number, _ in rest)}")
        if len(lines) > 1:
            lines.insert(0, f"{len(found):,} faults")
        if lines:
            raise ValueError("\n  ".join(lines))


def _ranges(numbers: Iterable[int]) -> str:
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number <= runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ", ".join(str(low) if low == high else f"{low}-{high}" for low, high in runs)
