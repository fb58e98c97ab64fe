"""The finished runs of an experiment, in an SQLite file that stays whole whenever the process ends."""

import errno
import json
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from games.storage.flat import Floats
from marl.experiments.design import Run
from marl.experiments.runs import COLUMNS

FILE_NAME, VERSION = "runs.sqlite", 1
_COPYING_TRIES = 20


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def __contains__(self, run: Run) -> bool:
        return bool(self._sql.execute("SELECT 1 FROM rows WHERE run = ?", [_key(run)]).fetchone())

    def add(self, run: Run, rows: Floats, frozen: Floats) -> None:
        with self._sql:
            self._sql.execute("INSERT INTO rows VALUES (?, ?)", [_key(run), _bytes(rows)])
            if frozen.size:
                self._sql.execute(
                    "INSERT INTO frozen VALUES (?, ?, ?)", [_key(run), len(frozen), _bytes(frozen)]
                )

    def frozen(self, run: Run) -> Floats | None:
        found = self._sql.execute(
            "SELECT checkpoints, numbers FROM frozen WHERE run = ?", [_key(run)]
        ).fetchone()
        return found and np.frombuffer(found[1], "<f8").reshape(found[0], -1)

    def forget_frozen(self, runs: list[Run]) -> None:
        with self._sql:
            self._sql.executemany("DELETE FROM frozen WHERE run = ?", [[_key(run)] for run in runs])

    def rows(self) -> Floats:
        numbers = bytearray()
        for (blob,) in self._sql.execute("SELECT numbers FROM rows"):
            numbers += blob
        return np.frombuffer(numbers, "<f8").reshape(-1, len(COLUMNS))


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
                raise ValueError(
                    f"{path} has format version {found}; a newer markov-games wrote it, so upgrade"
                )
            sql.executescript(f"""
                PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;
                PRAGMA secure_delete = OFF; PRAGMA user_version = {VERSION};
                CREATE TABLE IF NOT EXISTS rows (run TEXT PRIMARY KEY, numbers BLOB);
                CREATE TABLE IF NOT EXISTS frozen (run TEXT PRIMARY KEY, checkpoints INT, numbers BLOB);
            """)
            yield Store(sql)
    except sqlite3.DatabaseError as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            raise OSError(
                errno.EBUSY,
                f"another experiment is running in this folder, or a viewer has {FILE_NAME} open",
                str(folder),
            ) from None
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise ValueError(
                f"{path} is damaged ({error}); delete it to run everything again"
            ) from None
        code = errno.ENOSPC if name == "SQLITE_FULL" else errno.EIO
        raise OSError(
            code, f"runs cannot be stored ({error}); those stored so far are whole", str(path)
        ) from None


def _key(run: Run) -> str:
    return json.dumps(run)


def _bytes(numbers: Floats) -> bytes:
    return np.asarray(numbers, "<f8").tobytes()
