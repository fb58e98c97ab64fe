"""The package's own files: a zip of NumPy arrays with a JSON manifest, and nothing that can run."""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import DTypeLike

from games.formats.files import PathLike, replacing, require_size

FORMAT, VERSION = "markov-games", 2
EXTENSION = ".npz"
MAX_BYTES = 2_000_000_000
_MANIFEST = "manifest.json"
_OPENERS = {"match": "marl.load", "learner": "marl.Learner(...).restore"}


def write_archive(
    path: PathLike, kind: str, facts: Mapping[str, object], arrays: Mapping[str, np.ndarray]
) -> None:
    if Path(path).suffix.lower() != EXTENSION:
        raise ValueError(f"the name of an archive ends in {EXTENSION}, unlike {path}")
    manifest = json.dumps({"format": FORMAT, "version": VERSION, "kind": kind, **facts})
    # The files of `np.savez_compressed` are hardly smaller, and take twice as long.
    with (
        replacing(path) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as parts,
    ):
        parts.writestr(_MANIFEST, manifest)
        for name, array in arrays.items():
            with parts.open(f"{name}.npy", "w", force_zip64=True) as part:
                np.save(part, array, allow_pickle=False)


class Archive:
    """An open archive. Whoever reads a fact or an array says what it has to be."""

    def __init__(self, file: BinaryIO, max_bytes: int) -> None:
        with _unpacking():
            self._parts = np.load(file, allow_pickle=False)
        require_size(sum(part.file_size for part in self._parts.zip.infolist()), max_bytes)
        with _unpacking():
            facts = _MANIFEST in self._parts and json.loads(self._parts.zip.read(_MANIFEST))
        if not isinstance(facts, dict) or facts.get("format") != FORMAT:
            raise ValueError(f"it is no {FORMAT} archive")
        self.facts: Mapping[str, object] = facts
        self.version = self.fact("version", int)
        if not 1 <= self.version <= VERSION:
            raise ValueError(
                f"it has format version {self.version}, and this {FORMAT} reads up to "
                f"{VERSION}; a newer {FORMAT} wrote it, so upgrade"
            )
        self.kind = self.fact("kind", str)

    def fact[T](self, name: str, kind: type[T]) -> T:
        if name not in self.facts or not isinstance(found := self.facts[name], kind):
            raise corrupt(f"its manifest has no sound {name!r}")
        return found

    def array(self, name: str, dtype: DTypeLike, shape: tuple[int, ...]) -> np.ndarray:
        """NumPy makes room for whatever a header claims, so that is checked first."""
        with _unpacking(), self._parts.zip.open(f"{name}.npy") as part:
            np.lib.format.read_magic(part)
            found_shape, _, found_dtype = np.lib.format.read_array_header_1_0(part)
            n_bytes = self._parts.zip.getinfo(part.name).file_size - part.tell()
        require(
            found_shape == shape and found_dtype.newbyteorder("=") == dtype,
            f"{name} is {found_dtype}{list(found_shape)}, not {np.dtype(dtype)}{list(shape)}",
        )
        require(n_bytes == math.prod(shape) * found_dtype.itemsize, f"{name} has the wrong size")
        with _unpacking():
            return np.asarray(self._parts[name], dtype, order="C")


@contextmanager
def read_archive(path: PathLike, max_bytes: int, *kinds: str) -> Iterator[Archive]:
    """Open an archive, which has to be of one of these kinds."""
    with Path(path).open("rb") as file:
        if not b"PK".startswith(file.read(2)):
            raise ValueError(f"it is no {FORMAT} archive")
        if not zipfile.is_zipfile(file):
            raise ValueError("it is truncated")
        file.seek(0)
        archive = Archive(file, max_bytes)
        if archive.kind not in kinds:
            opener = _OPENERS.get(archive.kind, "games.load")
            raise ValueError(
                f"it holds a {archive.kind}, not a {' or a '.join(kinds)}; {opener} opens it"
            )
        yield archive


def corrupt(fault: object) -> ValueError:
    return ValueError(f"it is corrupt ({fault})")


def require(holds: int | np.bool | np.ndarray, fault: str) -> None:
    if not np.all(holds):
        raise corrupt(fault)


@contextmanager
def _unpacking() -> Iterator[None]:
    """Only for calls to zipfile, json and NumPy, which answer damage with all kinds of error."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise corrupt(error) from None
