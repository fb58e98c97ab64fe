"""Reading a file of bounded size, and writing one so that it is either whole or as it was."""

import os
import platform
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

type PathLike = str | os.PathLike[str]

_DRAFTS = f".markov-games-{zlib.crc32(platform.node().encode()):08x}-"


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Yields a path to write to, which takes the place of `path` if all goes well."""
    target = Path(path).resolve()
    draft = target.with_name(f"{_DRAFTS}{os.getpid()}-{uuid.uuid4().hex}.part")
    try:
        _remove_abandoned_drafts(target.parent)
        draft.touch()
        if target.is_file():
            draft.chmod(target.stat().st_mode)
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None
    finally:
        draft.unlink(missing_ok=True)


def _remove_abandoned_drafts(folder: Path) -> None:
    """Those that a killed process on this machine has left behind."""
    import psutil

    for draft in folder.glob(f"{_DRAFTS}*.part"):
        with suppress(OSError, ValueError):
            if not psutil.pid_exists(int(draft.name.removeprefix(_DRAFTS).partition("-")[0])):
                draft.unlink()


def read_text(path: Path, encoding: str, max_bytes: int) -> str:
    require_size(path.stat().st_size, max_bytes)
    try:
        return path.read_bytes().decode(encoding)
    except (UnicodeError, LookupError) as error:
        raise ValueError(
            f"it cannot be read as text ({error}); save it as UTF-8, or give its encoding"
        ) from None


def require_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ValueError(
            f"it holds {size:,} bytes, above max_bytes={max_bytes:,}; raise that to load it"
        )


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Put the name of what is being read before the message of a `ValueError`."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{source}: {error}") from None
