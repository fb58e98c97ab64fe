"""The package's own files: a zip of NumPy arrays with a JSON manifest, and nothing that can run."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from games.formats.files import PathLike, replacing, require_size

FORMAT, VERSION = "markov-games", 2
EXTENSION = ".npz"
MAX_BYTES = 2_000_000_000
_MANIFEST = "manifest.json"


def write_archive(
    path: PathLike, kind: str, facts: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    if Path(path).suffix.lower() != EXTENSION:
        raise ValueError(f"the name of an archive ends in {EXTENSION}, unlike {path}")
    manifest = json.dumps({"format": FORMAT, "version": VERSION, "kind": kind, **facts})
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as parts,
    ):
        parts.writestr(_MANIFEST, manifest)
        for name, array in arrays.items():
            with parts.open(f"{name}.npy", "w", force_zip64=True) as part:
                np.lib.format.write_array(
                    part, np.ascontiguousarray(array), (1, 0), allow_pickle=False
                )


class Archive:
    def __init__(self, parts: zipfile.ZipFile) -> None:
        self._parts = parts
        self.facts = json.loads(parts.read(_MANIFEST)) if _MANIFEST in parts.namelist() else {}
        if self.facts.get("format") != FORMAT:
            raise ValueError(f"it is no {FORMAT} archive")
        if self.facts["version"] not in range(1, VERSION + 1):
            raise ValueError(
                f"it has format version {self.facts['version']!r}, and this {FORMAT} reads up to "
                f"{VERSION}; a newer {FORMAT} wrote it, so upgrade"
            )

    def array(self, name: str, dtype: Any, shape: tuple[int, ...]) -> np.ndarray:
        """The stored array, which must be just what is expected."""
        stored = io.BytesIO(self._parts.read(f"{name}.npy"))
        np.lib.format.read_magic(stored)
        found_shape, _, found_dtype = np.lib.format.read_array_header_1_0(stored)
        if found_shape != shape or found_dtype.newbyteorder("=") != dtype:
            raise Corrupt(
                f"{name} is {found_dtype}{list(found_shape)}, not {np.dtype(dtype)}{list(shape)}"
            )
        return (
            np.frombuffer(stored.getbuffer(), found_dtype, math.prod(shape), stored.tell())
            .astype(dtype)
            .reshape(shape)
        )


class Corrupt(Exception):
    """The parts of an archive do not fit together."""


@contextmanager
def read_archive(path: PathLike, max_bytes: int) -> Iterator[Archive]:
    with Path(path).open("rb") as file:
        if not zipfile.is_zipfile(file):
            file.seek(0)
            raise ValueError(
                "it is truncated"
                if file.read(2) in (b"PK", b"P", b"")
                else f"it is no {FORMAT} archive"
            )
        try:
            with zipfile.ZipFile(file) as parts:
                require_size(sum(part.file_size for part in parts.infolist()), max_bytes)
                yield Archive(parts)
        except _SIGNS_OF_DAMAGE as error:
            raise ValueError(f"it is corrupt ({error})") from None


_SIGNS_OF_DAMAGE = (
    *(
        Corrupt,
        zipfile.BadZipFile,
        zlib.error,
        json.JSONDecodeError,
        UnicodeError,
        EOFError,
        OSError,
    ),
    *(LookupError, TypeError, AttributeError, OverflowError, RuntimeError),
)


def require(holds: Any, fault: str) -> None:
    if not np.all(holds):
        raise Corrupt(fault)


def opener_of(kind: str) -> str:
    opener = {"match": "marl.load", "learner": "marl.Learner(...).restore"}.get(kind, "games.load")
    return f"{opener} opens it"
