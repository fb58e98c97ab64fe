"""An experiment's folder, and the tables written to it."""

import errno
import json
import shutil
import tempfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from games.formats.files import replacing
from games.formats.tables.sheets import write_sheet

SETTINGS = "settings.json"
_OURS = (".csv", ".png", ".html", ".sqlite")


def claim_folder(folder: Path, settings: Mapping[str, Any], n_bytes: int = 0) -> None:
    """Record whose results these are, before the work starts. Other results are never replaced."""
    text = (
        json.dumps(
            {**settings, "version": settings.get("version", version("markov-games"))}, indent=2
        )
        + "\n"
    )
    record = folder / SETTINGS
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(
            error.errno, f"results cannot be written here ({error.strerror})", str(folder)
        ) from None
    if record.exists():
        theirs, ours = read_settings(folder), json.loads(text)
        # The order of entrants matters too.
        if differing := [
            name
            for name in ours | theirs
            if json.dumps(ours.get(name)) != json.dumps(theirs.get(name))
        ]:
            raise ValueError(
                f"{folder} holds results of other settings: see {', '.join(differing)} in "
                f"{SETTINGS}; choose another folder"
            )
    elif found := [path.name for path in folder.iterdir() if path.suffix in _OURS]:
        raise ValueError(f"{folder} already holds {min(found)}; choose another folder")
    free, used = (
        shutil.disk_usage(folder).free,
        sum(path.stat().st_size for path in folder.glob("*.*")),
    )
    if free + used < n_bytes:
        raise OSError(
            errno.ENOSPC,
            f"the results need about {n_bytes / 1e6:,.1f} MB, and {free / 1e6:,.1f} MB are free",
            str(folder),
        )
    if not record.exists():
        with replacing(record) as draft:
            draft.write_bytes(text.encode())


def read_settings(folder: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / SETTINGS).read_bytes()))
    except (ValueError, TypeError) as error:
        raise ValueError(
            f"{folder / SETTINGS} holds no settings of an experiment ({error})"
        ) from None


def write_csv(frame: Any, path: Path) -> Path:
    write_sheet(
        path,
        {
            name: (None if cell != cell else cell for cell in column)
            for name, column in frame.items()
        },
    )
    return path
