"""Rows in and out of CSV and TSV files."""

import csv
import importlib.util
import io
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType

SEPARATORS = ",;\t|"

# A spreadsheet program would run such a text, unless an apostrophe goes before it.
_FORMULA = re.compile(r"(?!-[0-9]+\.?[0-9]*$)'*[=+\-@\t\r]")


def read_rows(text: str, separator: str) -> Iterator[list[str]]:
    lines = io.StringIO(text, newline="")
    return _own_csv().reader(lines, delimiter=separator, skipinitialspace=True)


def write_rows(path: Path, rows: Iterable[Iterable[object]], separator: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(map(_escaped, row) for row in rows)


def unescaped(text: str) -> str:
    text = text.strip()
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def _escaped(cell: object) -> object:
    return "'" + cell if isinstance(cell, str) and _FORMULA.match(cell) else cell


@cache
def _own_csv() -> ModuleType:
    """A long `to_state` exceeds the limit on a cell. Each instance of the module has its own limit,
    so lifting it in ours leaves the rest of the process alone."""
    spec = importlib.util.find_spec("_csv")
    assert spec
    assert spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(2**31 - 1)
    return module
