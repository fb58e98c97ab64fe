"""The cells of a CSV, TSV or XLSX file, or of a DataFrame, as text under their header."""

import itertools
import math
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict, TypeIs

import numpy as np

from games.formats.files import PathLike, read_text, replacing
from games.formats.tables import delimited, workbooks
from games.formats.tables.numbers import Exact
from games.formats.tables.row_errors import RowErrors
from games.model.display import Frame

type TableSource = PathLike | Frame

EXTENSIONS = (".csv", ".tsv", ".txt", ".xlsx")
MAX_BYTES = 200_000_000
_HEADER_SEARCH = 200  # rows


class Reading(TypedDict, total=False):
    """The options of `read_sheet`."""

    encoding: str
    sheet: str | None
    max_bytes: int


@dataclass
class Sheet:
    header: list[str]
    columns: list[list[str]]
    faults: RowErrors
    usual_decimal: str = "."
    frame: Frame | None = None
    unusable: dict[tuple[int, int], str] = field(default_factory=dict)
    """As in a `Worksheet`, but only within the table's rows."""

    def require_usable(self, columns: Collection[int]) -> None:
        """Such cells count as empty, which is harmless only in the columns that nobody reads."""
        faults = RowErrors(())
        for (row, column), address in self.unusable.items():
            if column in columns:
                faults.add_numbered(
                    row + 1,
                    f"cell {address} holds an error, or a formula that was never calculated; "
                    "mend it, or open and save the workbook in a spreadsheet program",
                )
        faults.raise_any()

    def labels(self, column: int, texts: Iterable[str]) -> tuple[Hashable, ...]:
        """These texts of a column, or the objects that they stand for if it is a DataFrame's."""
        cells = [] if self.frame is None else self.frame.iloc[:, column].dropna().tolist()
        objects = {text_of(cell): cell for cell in cells if isinstance(cell, int | float | tuple)}
        return tuple(objects.get(text, text) for text in texts)


def is_frame(source: object) -> TypeIs[Frame]:
    return hasattr(source, "columns")  # which spares importing pandas


def read_sheet(
    source: TableSource,
    *,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    max_bytes: int = MAX_BYTES,
) -> Sheet:
    """The header is the first row that has a cell `state` among others. Empty rows are left out."""
    if is_frame(source):
        return _from_frame(source)
    if Path(source).suffix.lower() == ".xlsx":
        return _from_workbook(Path(source), sheet, max_bytes)
    return _from_text(read_text(Path(source), encoding, max_bytes))


def write_sheet(path: PathLike, columns: Mapping[str, Iterable[object]]) -> None:
    """Write texts, numbers and Nones. Every text stays text in a spreadsheet program."""
    suffix = require_table_name(path)
    rows = itertools.chain([list(columns)], zip(*columns.values()))
    with replacing(path) as draft:
        if suffix == ".xlsx":
            workbooks.write_rows(draft, rows)
        else:
            delimited.write_rows(draft, rows, "," if suffix == ".csv" else "\t")


def require_table_name(path: PathLike) -> str:
    """Return its extension."""
    suffix = Path(path).suffix.lower()
    if suffix not in EXTENSIONS:
        raise ValueError(f"a table is written as one of {', '.join(EXTENSIONS)}, not as {path}")
    return suffix


def text_of(cell: object) -> str:
    """A cell or a label as text. Spreadsheets know no difference between 1 and 1.0."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, float):
        return (Exact if math.isfinite(cell) else str)(repr(float(cell)).removesuffix(".0"))
    if isinstance(cell, dict):
        return ", ".join(f"{text_of(label)}: {chance}" for label, chance in cell.items())
    return "" if cell is None else str(_plain(cell))


def _plain(label: object) -> object:
    """The same, with no NumPy types, whose text says what they are."""
    if type(label) is tuple:
        return tuple(map(_plain, label))
    return label.item() if isinstance(label, np.generic) else label


def _from_frame(frame: Frame) -> Sheet:
    if any(name and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index()
    cells = frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    rows = [list(map(str, frame.columns)), *(list(map(text_of, row)) for row in cells)]
    sheet = _under_header(rows, first_number=-1)
    sheet.frame = frame
    return sheet


def _from_workbook(path: Path, only: str | None, max_bytes: int) -> Sheet:
    tables = {
        name: found
        for name, found in workbooks.read_sheets(path, only, max_bytes)
        if any(map(_is_header, found.rows[:_HEADER_SEARCH]))
    }
    if len(tables) > 1:
        raise ValueError(f"the sheets {list(tables)} all hold a table; choose one as sheet")
    rows, unusable = next(iter(tables.values()), workbooks.Worksheet([], {}))
    sheet = _under_header([list(map(text_of, row)) for row in rows])
    top, marked = _header_row(rows), {row for row, _ in unusable}
    end = max(sheet.faults.row_numbers, default=top + 1)
    while end in marked:  # the table goes on, with rows that show nothing else
        end += 1
    sheet.unusable = {place: cell for place, cell in unusable.items() if top < place[0] < end}
    return sheet


def _from_text(text: str) -> Sheet:
    separator = _separator(text)
    sheet = _under_header(list(delimited.read_rows(text, separator)))
    if '"' in text:
        _find_swallowed_rows(sheet, separator)
    clean = delimited.unescaped if "'" in text else str.strip
    sheet.columns = [list(map(clean, column)) for column in sheet.columns]
    sheet.usual_decimal = "," if separator == ";" else "."
    return sheet


def _separator(text: str) -> str:
    """The one that makes a header of the earliest line."""
    for line in itertools.islice(re.finditer(r"[^\r\n]+", text), _HEADER_SEARCH):
        for separator in delimited.SEPARATORS:
            if _is_header(line[0].replace('"', "").split(separator)):
                return separator
    return ","


def _is_header(row: Sequence[object]) -> bool:
    names = [name for cell in row if (name := text_of(cell).lower())]
    return "state" in names and len(names) > 1


def _header_row(rows: Sequence[Sequence[object]]) -> int:
    for number, row in enumerate(rows[:_HEADER_SEARCH]):
        if _is_header(row):
            return number
    raise ValueError("it has no header: no row has a cell 'state' beside other column names")


def _under_header(rows: list[list[str]], first_number: int = 1) -> Sheet:
    top = _header_row(rows)
    header = list(map(str.strip, rows[top]))
    while not header[-1]:
        header.pop()
    used = [n for n in range(top + 1, len(rows)) if "".join(rows[n]).strip()]
    body, faults = [rows[n] for n in used], RowErrors([n + first_number for n in used])
    for place, row in enumerate(body):
        if len(row) < len(header):
            row += [""] * (len(header) - len(row))
        elif len(row) > len(header) and "".join(row[len(header) :]).strip():
            faults.add(place, "it has more cells than the header; put a cell with commas in quotes")
    return Sheet(header, [[row[n] for row in body] for n in range(len(header))], faults)


def _find_swallowed_rows(sheet: Sheet, separator: str) -> None:
    """A stray quote makes one cell of the rows after it."""
    place = [name.lower() for name in sheet.header].index("state")
    states = set(map(str.strip, sheet.columns[place]))

    def is_row(line: str) -> bool:
        cells = line.split(separator)
        return len(cells) > max(place, 2) and (cells[place].strip() in states or ":" not in line)

    fault = "a quote opens in it and takes in the rows below; close or remove it"
    for column in sheet.columns:
        for row, cell in enumerate(column):
            if ("\n" in cell or "\r" in cell) and any(map(is_row, cell.splitlines()[1:])):
                sheet.faults.add(row, fault)
