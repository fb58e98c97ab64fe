"""The cells of a CSV, TSV or XLSX file, or of a DataFrame, as text under their header."""

import csv
import io
import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from games.formats.files import PathLike, read_text, replacing
from games.formats.tables import workbooks
from games.formats.tables.numbers import Exact
from games.formats.tables.row_errors import RowErrors

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx")
MAX_BYTES = 200_000_000
_HEADER_SEARCH = 200  # rows

# A spreadsheet program would run such a text, unless an apostrophe goes before it.
_FORMULA = re.compile(r"(?!-[0-9]+\.?[0-9]*$)'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    columns: list[list[str]]
    faults: RowErrors
    usual_decimal: str = "."
    frame: Any = None
    unusable: Sequence[tuple[int, int, str]] = ()
    """The row number, column and address of each cell that holds an error, or no result."""

    def require_usable(self, columns: Iterable[int]) -> None:
        """Such cells count as empty, which is harmless only in the columns that nobody reads."""
        read, faults = set(columns), RowErrors(())
        for number, column, address in self.unusable:
            if column in read:
                faults.add_numbered(
                    number,
                    f"cell {address} holds an error, or a formula that was never calculated; "
                    "mend it, or open and save the workbook in a spreadsheet program",
                )
        faults.raise_any()

    def labels(self, column: int, texts: Iterable[str]) -> tuple[Any, ...]:
        """These texts of a column, or the objects that they stand for if it is a DataFrame's."""
        if self.frame is None:
            return tuple(texts)
        cells = self.frame.iloc[:, column].tolist()
        objects = {
            text_of(cell): cell
            for cell in cells
            if isinstance(cell, int | float | tuple) and cell == cell
        }
        return tuple(objects.get(text, text) for text in texts)


def read_sheet(
    source: Any,
    *,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Sheet:
    """The header is the first row that has a cell `state` among others. Empty rows are left out."""
    if hasattr(source, "columns"):
        if any(name and name not in source.columns for name in source.index.names):
            source = source.reset_index()
        cells = source.astype(object).where(source.notna(), None)
        rows = [
            list(map(str, source.columns)),
            *([*map(text_of, row)] for row in cells.to_numpy().tolist()),
        ]
        return _sheet(rows, first_number=-1, clean=lambda text: text, frame=source)
    path = Path(source)
    if path.suffix.lower() == ".xlsx":
        rows = workbooks.read_rows(path, sheet, max_bytes, lambda top: any(map(_is_header, top)))
        return _worksheet(rows)

    text = read_text(path, encoding, max_bytes)
    csv.field_size_limit(2**31 - 1)
    top = list(itertools.islice(io.StringIO(text, newline=None), _HEADER_SEARCH))
    marks = (
        mark for line in top for mark in ",;\t|" if _is_header(line.replace('"', "").split(mark))
    )
    separator, rows = next(marks, ","), []
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise ValueError(f"row {len(rows) + 1}: {error}") from None
    clean = _unescaped if "'" in text else str.strip
    found = _sheet(
        rows, first_number=1, clean=clean, usual_decimal="," if separator == ";" else "."
    )
    if reader.line_num > len(rows):
        _find_swallowed_rows(found, separator)
    return found


def write_sheet(path: PathLike, columns: Mapping[str, Iterable[Any]]) -> None:
    """Write texts, numbers and Nones. Every text stays text in a spreadsheet program."""
    suffix = require_table_name(path)
    rows = itertools.chain([list(columns)], zip(*columns.values()))
    with replacing(path) as draft:
        if suffix == ".xlsx":
            workbooks.write_rows(draft, rows)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                write_rows(file, rows, "," if suffix == ".csv" else "\t")


def require_table_name(path: PathLike) -> str:
    """Return its extension."""
    suffix = Path(path).suffix.lower()
    if suffix not in EXTENSIONS:
        raise ValueError(f"a table is written as one of {', '.join(EXTENSIONS)}, not as {path}")
    return suffix


def write_rows(file: Any, rows: Iterable[Iterable[Any]], separator: str = ",") -> None:
    csv.writer(file, delimiter=separator).writerows(
        ["'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )


def text_of(cell: Any) -> str:
    """A cell or a label as text. Spreadsheets know no difference between 1 and 1.0."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return (Exact if math.isfinite(cell) else str)(repr(float(cell)).removesuffix(".0"))
    if isinstance(cell, dict):
        return ", ".join(f"{text_of(label)}: {chance}" for label, chance in cell.items())
    return "" if cell is None else str(_plain(cell))


def _plain(label: Any) -> Any:
    """The same, with no NumPy types, whose text says what they are."""
    if type(label) is tuple:
        return tuple(map(_plain, label))
    return label.item() if isinstance(label, np.generic) else label


def _is_header(row: Sequence[Any]) -> bool:
    names = [name for cell in row if (name := text_of(cell).lower())]
    return "state" in names and len(names) > 1


def _worksheet(cells: list[list[Any]]) -> Sheet:
    unusable = [
        (number, column, cell)
        for number, row in enumerate(cells, start=1)
        if workbooks.Unusable in map(type, row)
        for column, cell in enumerate(row)
        if isinstance(cell, workbooks.Unusable)
    ]
    for number, column, _ in unusable:
        cells[number - 1][column] = ""
    sheet = _sheet([[*map(text_of, row)] for row in cells], first_number=1, clean=lambda text: text)
    top = next(number for number, row in enumerate(cells, start=1) if _is_header(row))
    bottom, marked = max(sheet.faults.row_numbers, default=top), {number for number, *_ in unusable}
    while bottom + 1 in marked:  # the table goes on, with rows that show nothing else
        bottom += 1
    return replace(sheet, unusable=[one for one in unusable if top < one[0] <= bottom])


def _sheet(
    rows: list[list[str]], first_number: int, clean: Callable[[str], str], **known: Any
) -> Sheet:
    top = next((n for n, row in enumerate(rows[:_HEADER_SEARCH]) if _is_header(row)), None)
    if top is None:
        raise ValueError("it has no header: no row has a cell 'state' beside other column names")
    header = [clean(name) for name in rows[top]]
    used = [n for n in range(top + 1, len(rows)) if "".join(rows[n]).strip()]
    faults, width, body = (
        RowErrors([n + first_number for n in used]),
        len(header),
        [rows[n] for n in used],
    )
    named = max(n for n, name in enumerate(header) if name) + 1
    for place, row in enumerate(body):
        if len(row) != named:
            if "".join(row[named:]).strip():
                faults.add(
                    place, "it has more cells than the header; put a cell with commas in quotes"
                )
            row += [""] * (width - len(row))
    columns = [list(map(clean, map(operator.itemgetter(n), body))) for n in range(named)]
    return Sheet(header[:named], columns, faults, **known)


def _find_swallowed_rows(sheet: Sheet, separator: str) -> None:
    """A quote that is never closed makes one cell of all the rows after it."""
    place = [name.lower() for name in sheet.header].index("state")
    states = set(sheet.columns[place])
    for row, cells in enumerate(zip(*sheet.columns)):
        for line in (line for cell in cells for line in cell.splitlines()[1:]):
            parts = line.split(separator)
            if len(parts) > max(place, 2) and (parts[place].strip() in states or ":" not in line):
                sheet.faults.add(
                    row, "a quote opens in it and takes in the rows below; close or remove it"
                )


def _unescaped(text: str) -> str:
    text = text.strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text
