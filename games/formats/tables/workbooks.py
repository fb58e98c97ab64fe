"""Rows in and out of XLSX workbooks."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from games.formats.files import require_size

_XML_PER_BYTE = 5  # a cell takes up about this much more room in a workbook than in a CSV file


class Unusable(str):
    """A cell with an error, or with a formula that was never calculated. Its text is its address."""


def read_rows(
    path: Path, sheet: str | None, max_bytes: int, is_table: Callable[[list[Any]], bool]
) -> list[list[Any]]:
    """The rows of the named sheet, or of the only one whose top rows pass `is_table`."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as parts, CalamineWorkbook.from_path(path) as book:
            require_size(sum(one.file_size for one in parts.infolist()) // _XML_PER_BYTE, max_bytes)
            if sheet is not None and sheet not in book.sheet_names:
                raise ValueError(f"it has no sheet {sheet!r}, only {book.sheet_names}")
            package, tables = _Package(parts), {}
            for name in [sheet] if sheet else book.sheet_names:
                xml = package.sheet(name)
                require_size(4 * _area(xml), max_bytes)
                rows = _rows(
                    book.get_sheet_by_name(name, load_merged_cells=True), package.uncalculated(xml)
                )
                if is_table(rows[:200]):
                    tables[name] = rows
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        KeyError,
        ElementTree.ParseError,
    ) as error:
        raise ValueError(f"it is no XLSX workbook, or a damaged one ({error})") from None
    if len(tables) > 1:
        raise ValueError(f"the sheets {list(tables)} all hold a table; choose one as sheet")
    return next(iter(tables.values()), [])


def write_rows(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    from xlsxwriter import Workbook

    # After a failed write to disk, the library leaves files open that fail again when collected.
    book = Workbook(packed := io.BytesIO(), {"in_memory": True})
    sheet = book.add_worksheet()
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            write = sheet.write_string if isinstance(cell, str) else sheet.write
            if write(number, column, cell):
                raise ValueError(f"row {number + 1} goes past the limits of XLSX; write a CSV file")
    book.close()
    path.write_bytes(packed.getbuffer())


class _Package:
    """What the reader does not tell: which cells hold formulas, and whether they were calculated."""

    def __init__(self, parts: zipfile.ZipFile) -> None:
        book = ElementTree.fromstring(parts.read("xl/workbook.xml"))
        links = ElementTree.fromstring(parts.read("xl/_rels/workbook.xml.rels"))
        targets = {one.get("Id"): posixpath.join("/xl", one.get("Target", "")) for one in links}
        self._parts = parts
        self._paths = {
            sheet.get("name"): targets[link].removeprefix("/")
            for sheet in book.iterfind(".//{*}sheet")
            for attribute, link in sheet.items()
            if attribute.endswith("}id")
        }
        # A program that cannot calculate writes 0 for each result, and asks for this instead.
        asks = (one.get("fullCalcOnLoad") for one in book.iterfind("{*}calcPr"))
        self._placeholders = ("", "0") if {"1", "true"}.intersection(asks) else ("",)

    def sheet(self, name: str) -> bytes:
        return self._parts.read(self._paths[name])

    def uncalculated(self, xml: bytes) -> Iterator[str]:
        if not re.search(rb"[<:]f[ >/]", xml):  # most sheets have no formula, and parsing is slow
            return
        for _, row in ElementTree.iterparse(io.BytesIO(xml)):
            if row.tag.endswith("}row"):
                for cell in row.iterfind("{*}c[{*}f]"):
                    result = cell.findtext("{*}v", "")
                    if result in self._placeholders and cell.get("t") != "str":
                        yield cell.attrib["r"]
                row.clear()


def _area(xml: bytes) -> int:
    """The reader makes room for the whole rectangle, even around one stray cell."""
    from xlsxwriter.utility import xl_cell_to_rowcol

    columns = {b"A", *re.findall(rb' r="([A-Z]{1,3})', xml)}
    width = max(xl_cell_to_rowcol(f"{column.decode()}1")[1] for column in columns) + 1
    return width * max(map(int, re.findall(rb'<(?:\w+:)?row r="([0-9]{1,9})', xml)), default=0)


def _rows(sheet: Any, uncalculated: Iterable[str]) -> list[list[Any]]:
    """With the content of merged cells in each of them, as the user sees it."""
    from python_calamine import CellError
    from xlsxwriter.utility import xl_cell_to_rowcol, xl_rowcol_to_cell

    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    errors = [
        (number, column)
        for number, row in enumerate(rows)
        if CellError in map(type, row)
        for column, cell in enumerate(row)
        if isinstance(cell, CellError)
    ]
    for number, column in (*errors, *map(xl_cell_to_rowcol, uncalculated)):
        rows += ([] for _ in range(number + 1 - len(rows)))
        rows[number] += [""] * (column + 1 - len(rows[number]))
        rows[number][column] = Unusable(xl_rowcol_to_cell(number, column))
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top : bottom + 1]:
            for column in range(left, min(right + 1, len(row))):
                row[column] = rows[top][left]
    return rows
