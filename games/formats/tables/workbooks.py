"""Rows in and out of XLSX workbooks. Rows and columns count from 0."""

import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

from games.formats.files import require_size

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_XML_PER_BYTE = 5  # a cell takes up about this much more room in a workbook than in a CSV file
_BYTES_PER_CELL = 4
_DAMAGE = zipfile.BadZipFile, zlib.error, ElementTree.ParseError, EOFError, KeyError, RuntimeError


class Worksheet(NamedTuple):
    rows: list[list[object]]
    unusable: dict[tuple[int, int], str]
    """By row and column, the address of each error or uncalculated formula. They count as empty."""


def read_sheets(path: Path, only: str | None, max_bytes: int) -> Iterator[tuple[str, Worksheet]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with zipfile.ZipFile(path) as parts, CalamineWorkbook.from_path(path) as book:
            require_size(sum(one.file_size for one in parts.infolist()) // _XML_PER_BYTE, max_bytes)
            if only is not None and only not in book.sheet_names:
                raise ValueError(f"it has no sheet {only!r}, only {book.sheet_names}")
            package = _Package(parts)
            for name in [only] if only else book.sheet_names:
                area, uncalculated = package.survey(name)
                # calamine makes room for the whole rectangle, even around one stray cell.
                require_size(_BYTES_PER_CELL * area, max_bytes)
                sheet = book.get_sheet_by_name(name, load_merged_cells=True)
                yield name, _as_shown(sheet, uncalculated)
    except (CalamineError, *_DAMAGE) as error:
        raise ValueError(f"it is no XLSX workbook, or a damaged one ({error})") from None


def write_rows(path: Path, rows: Iterable[Iterable[object]]) -> None:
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
    """What calamine does not tell: a sheet's size before it is read, and which cells hold formulas."""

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

    def survey(self, name: str) -> tuple[int, list[tuple[int, int]]]:
        """The area that a sheet's filled cells span, and where its uncalculated formulas are."""
        from xlsxwriter.utility import xl_cell_to_rowcol

        height, width, uncalculated = 0, 0, []
        with self._parts.open(self._paths[name]) as xml:
            rows = (one for _, one in ElementTree.iterparse(xml) if one.tag.endswith("}row"))
            for count, row in enumerate(rows, start=1):
                if filled := list(filter(len, row)):
                    _, last = xl_cell_to_rowcol(filled[-1].get("r", "A1"))
                    height = max(height, int(row.get("r", count)))
                    width = max(width, last + 1, len(filled))
                formula = row.tag.removesuffix("row") + "f"
                for cell in filled:
                    if cell.find(formula) is not None and self._lacks_result(cell):
                        uncalculated.append(xl_cell_to_rowcol(cell.attrib["r"]))
                row.clear()
        return height * width, uncalculated

    def _lacks_result(self, cell: ElementTree.Element) -> bool:
        return cell.findtext("{*}v", "") in self._placeholders and cell.get("t") != "str"


def _as_shown(sheet: CalamineSheet, uncalculated: list[tuple[int, int]]) -> Worksheet:
    """With the content of merged cells in each of them, as the user sees it."""
    from python_calamine import CellError
    from xlsxwriter.utility import xl_rowcol_to_cell

    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    rows: list[list[object]] = [list(row) for row in cells]
    unusable = uncalculated + [
        (number, column)
        for number, row in enumerate(rows)
        if CellError in map(type, row)
        for column, cell in enumerate(row)
        if type(cell) is CellError
    ]
    for number, column in unusable:
        if number < len(rows) and column < len(rows[number]):
            rows[number][column] = ""
    for (top, left), (bottom, right) in sheet.merged_cell_ranges:
        for row in rows[top : bottom + 1]:
            for column in range(left, min(right + 1, len(row))):
                row[column] = rows[top][left]
    return Worksheet(rows, {place: xl_rowcol_to_cell(*place) for place in sorted(unusable)})
