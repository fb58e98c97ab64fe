"""An experiment's folder, and the tables written to it."""

import errno
import json
import shutil
import tempfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, cast

from games.formats.files import replacing
from games.formats.tables.sheets import write_sheet
from games.model.display import Frame

if TYPE_CHECKING:
    from marl.experiments.design import Settings

SETTINGS = "settings.json"
_OURS = (".csv", ".png", ".html", ".sqlite")


def claim_folder(folder: Path, settings: Mapping[str, object], n_bytes: int = 0) -> None:
    """Record whose results these are, before the work starts. Other results are never replaced."""
    settings = {**settings, "version": settings.get("version", version("markov-games"))}
    _require_writable(folder)
    record = folder / SETTINGS
    if record.exists():
        _require_same(folder, settings, read_settings(folder))
    elif found := [path.name for path in folder.iterdir() if path.suffix in _OURS]:
        raise ValueError(f"{folder} already holds {min(found)}; choose another folder")
    _require_space(folder, n_bytes)
    if not record.exists():
        with replacing(record) as draft:
            draft.write_bytes(f"{json.dumps(settings, indent=2)}\n".encode())


def read_settings(folder: Path) -> Settings:
    record = folder / SETTINGS
    try:
        return cast("Settings", dict(json.loads(record.read_bytes())))
    except (ValueError, TypeError) as error:
        raise ValueError(f"{record} holds no settings of an experiment ({error})") from None


def write_csv(frame: Frame, path: Path) -> Path:
    write_sheet(path, {name: map(_blank_if_nan, frame[name]) for name in frame.columns})
    return path


def _blank_if_nan(cell: object) -> object:
    return None if cell != cell else cell


def _require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        message = f"results cannot be written here ({error.strerror})"
        raise OSError(error.errno, message, str(folder)) from None


def _require_same(folder: Path, ours: Mapping[str, object], theirs: Mapping[str, object]) -> None:
    """They are compared as text, since the order of entrants matters too."""
    names = {**ours, **theirs}
    differing = [one for one in names if json.dumps(ours.get(one)) != json.dumps(theirs.get(one))]
    if differing:
        raise ValueError(
            f"{folder} holds results of other settings: see {', '.join(differing)} in "
            f"{SETTINGS}; choose another folder"
        )


def _require_space(folder: Path, n_bytes: int) -> None:
    free = shutil.disk_usage(folder).free
    if free + sum(path.stat().st_size for path in folder.glob("*.*")) < n_bytes:
        sizes = f"{n_bytes / 1e6:,.1f} MB, and {free / 1e6:,.1f} MB are free"
        raise OSError(errno.ENOSPC, f"the results need about {sizes}", str(folder))
