"""The finished runs of an experiment, in an SQLite file that stays whole whenever the process ends."""

import errno
import json
import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from games.storage.flat import Floats
from marl.experiments.design import Run
from marl.experiments.rows import Rows
from marl.experiments.runs import Frozen

FILE_NAME, VERSION = "runs.sqlite", 2
_COPYING_TRIES = 20

_SCHEMA = f"""
    PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
    PRAGMA secure_delete = OFF; PRAGMA user_version = {VERSION};
    CREATE TABLE IF NOT EXISTS rows (run TEXT PRIMARY KEY, columns TEXT, numbers BLOB);
    CREATE TABLE IF NOT EXISTS frozen (
        run TEXT, name TEXT, checkpoints INT, numbers BLOB, PRIMARY KEY (run, name)
    );
"""
# All its rows had these columns. Its frozen policies served only for resuming.
_FROM_FORMAT_1 = """
    ALTER TABLE rows ADD columns TEXT DEFAULT '["game", "seed", "steps", "entrant", "opponent",
        "player", "payoff", "exploitability", "welfare", "regret"]';
    DROP TABLE frozen;
"""


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def __contains__(self, run: Run) -> bool:
        return bool(self._sql.execute("SELECT 1 FROM rows WHERE run = ?", [_key(run)]).fetchone())

    def add(self, run: Run, rows: Rows, frozen: Frozen) -> None:
        with self._sql:
            entry = _key(run), json.dumps(rows.columns), _bytes(rows.numbers)
            self._sql.execute("INSERT INTO rows VALUES (?, ?, ?)", entry)
            entries = [(_key(run), name, len(one), _bytes(one)) for name, one in frozen.items()]
            self._sql.executemany("INSERT INTO frozen VALUES (?, ?, ?, ?)", entries)

    def frozen(self, run: Run) -> Frozen:
        """Empty if none is stored."""
        query = "SELECT name, checkpoints, numbers FROM frozen WHERE run = ?"
        found = self._sql.execute(query, [_key(run)])
        return {name: _numbers(blob).reshape(checkpoints, -1) for name, checkpoints, blob in found}

    def forget_frozen(self, runs: list[Run]) -> None:
        with self._sql:
            self._sql.executemany("DELETE FROM frozen WHERE run = ?", [[_key(run)] for run in runs])

    def rows(self) -> list[Rows]:
        """Those of all runs, joined where they have the same columns."""
        joined: dict[str, bytearray] = defaultdict(bytearray)
        for heading, blob in self._sql.execute("SELECT columns, numbers FROM rows"):
            joined[heading] += blob
        parts = zip(map(json.loads, joined), map(_numbers, joined.values()))
        return [Rows(columns, numbers.reshape(-1, len(columns))) for columns, numbers in parts]


@contextmanager
def read_store(folder: Path) -> Iterator[Store]:
    """A copy. SQLite writes beside even a file that it only reads, and needs the others' consent."""
    files = [folder / FILE_NAME, folder / f"{FILE_NAME}-wal"]
    files[0].stat()
    for _ in range(_COPYING_TRIES):
        with tempfile.TemporaryDirectory() as scratch:
            before = _marks(files)
            with suppress(FileNotFoundError):
                for file in files:
                    shutil.copyfile(file, Path(scratch, file.name))
            if _marks(files) == before:  # no run was stored meanwhile
                with open_store(folder, Path(scratch, FILE_NAME)) as store:
                    yield store
                return
    raise OSError(errno.EBUSY, "runs are being stored too fast to read them", str(folder))


def _marks(files: list[Path]) -> list[tuple[int, int]]:
    return [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.exists()]


@contextmanager
def open_store(folder: Path | None, copy: Path | None = None) -> Iterator[Store]:
    """Without a folder, it is a temporary file. Only one process at a time can have it open."""
    path = folder / FILE_NAME if folder else ""
    try:
        with closing(sqlite3.connect(copy or path, timeout=1)) as sql:
            sql.execute("PRAGMA locking_mode = EXCLUSIVE")
            (found,) = sql.execute("PRAGMA user_version").fetchone()
            if found > VERSION:
                reason = "a newer markov-games wrote it, so upgrade"
                raise ValueError(f"{path} has format version {found}; {reason}")
            if found == 1 and not copy:
                raise ValueError(f"{path} has format version 1: it can be loaded, but not resumed")
            sql.executescript(_FROM_FORMAT_1 + _SCHEMA if found == 1 else _SCHEMA)
            yield Store(sql)
    except sqlite3.DatabaseError as error:
        raise _explained(error, folder, path) from None


def _explained(error: sqlite3.DatabaseError, folder: Path | None, path: Path | str) -> Exception:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return ValueError(f"{path} is damaged ({error}); delete it to run everything again")
    if name.startswith("SQLITE_BUSY"):
        message = f"another experiment is running in this folder, or a viewer has {FILE_NAME} open"
        return OSError(errno.EBUSY, message, str(folder))
    message = f"runs cannot be stored ({error}); those stored so far are whole"
    return OSError(errno.ENOSPC if name == "SQLITE_FULL" else errno.EIO, message, str(path))


def _key(run: Run) -> str:
    return json.dumps(run)


def _bytes(numbers: Floats) -> bytes:
    return np.asarray(numbers, "<f8").tobytes()


def _numbers(blob: bytes | bytearray) -> Floats:
    return np.frombuffer(blob, "<f8")
