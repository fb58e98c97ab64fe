"""`load` and `save`, which pick the format by the file's extension."""

from dataclasses import replace
from os import PathLike as AnyPath
from pathlib import Path
from typing import Any

from games.formats import nfg
from games.formats.archive import container, contents
from games.formats.files import PathLike, naming, read_text, replacing
from games.formats.tables import sheets
from games.formats.tables.reader import read_table
from games.formats.tables.writer import game_columns, policy_columns
from games.model.game import Game, require_game
from games.model.policy import Policy
from games.storage import validation

EXTENSIONS = (*sheets.EXTENSIONS, ".nfg", container.EXTENSION)


def load(
    source: Any,
    *,
    discount: float | None = None,
    rest_ends: bool = False,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    max_bytes: int | None = None,
) -> Any:
    """The game in a table (a CSV, TSV or XLSX file, or a DataFrame) or an .nfg file, or the game or
    policy in an .npz archive.

    `discount` replaces the file's. With `rest_ends`, what a row's probabilities lack of 1 is the chance
    that the game ends. `decimal` is "." or ",", where a table leaves that in doubt. `max_bytes` is
    200 MB, or 2 GB for an archive. A `ValueError` names all the faulty rows of a table.
    """
    if discount is not None:
        validation.fraction("discount", discount)
    validation.one_of("decimal", decimal, (None, ".", ","))
    is_frame = hasattr(source, "columns")
    suffix, name = ("", "table") if is_frame else (_suffix(source), Path(source).stem)
    if max_bytes is None:
        max_bytes = container.MAX_BYTES if suffix == container.EXTENSION else sheets.MAX_BYTES
    max_bytes = validation.whole_number("max_bytes", max_bytes)
    with naming("the DataFrame" if is_frame else source):
        if suffix == ".nfg":
            return nfg.read_nfg(
                read_text(Path(source), encoding, max_bytes), name, discount, max_bytes
            )
        if suffix == container.EXTENSION:
            found = _from_archive(source, max_bytes)
            return (
                found
                if discount is None or isinstance(found, Policy)
                else replace(found, discount=discount)
            )
        cells = sheets.read_sheet(source, encoding=encoding, sheet=sheet, max_bytes=max_bytes)
        return read_table(cells, name, discount, decimal, bool(rest_ends))


def save(item: Game | Policy, path: PathLike, *, form: str = "payoff") -> None:
    """Write a game or a policy. Only an .npz archive keeps all of it, with labels that are not text.

    `form` is "payoff" or "outcome", for an .nfg file. If writing fails, an earlier file stays as it was.
    """
    suffix = _suffix(path)
    if not isinstance(item, Policy):
        require_game(item)
    if suffix == container.EXTENSION and isinstance(item, Policy):
        container.write_archive(path, "policy", *contents.policy_contents(item))
    elif isinstance(item, Policy):
        sheets.write_sheet(path, policy_columns(item))
    elif suffix == container.EXTENSION:
        container.write_archive(path, "game", *contents.game_contents(item))
    elif suffix == ".nfg":
        with replacing(path) as draft:
            draft.write_bytes(nfg.nfg_text(item, form).encode())
    else:
        sheets.write_sheet(path, game_columns(item))


def to_frame(item: Game | Policy) -> Any:
    """The table that `save` would write, as a DataFrame with the labels as they are."""
    import pandas as pd

    if isinstance(item, Policy):
        columns, lists = policy_columns(item), {"action": item.space.actions[item.player]}
    else:
        columns = game_columns(item)
        lists = {
            f"a_{sheets.text_of(player)}": own for player, own in zip(item.players, item.actions)
        }
    for heading, labels in (lists | {"state": item.space.states}).items():
        by_text = {sheets.text_of(label): label for label in labels}
        columns[heading] = pd.Series(
            [by_text.get(text, text) for text in columns[heading]], dtype=object
        )
    return pd.DataFrame(columns)


def _from_archive(path: PathLike, max_bytes: int) -> Game | Policy:
    with container.read_archive(path, max_bytes) as opened:
        kind = opened.facts["kind"]
        if kind not in ("game", "policy"):
            raise ValueError(
                f"it holds a {kind}, not a game or a policy; {container.opener_of(kind)}"
            )
        return contents.read_game(opened) if kind == "game" else contents.read_policy(opened)


def _suffix(path: Any) -> str:
    suffix = Path(path).suffix.lower() if isinstance(path, str | AnyPath) else None
    if suffix not in EXTENSIONS:
        raise ValueError(
            f"the file's name must end in one of {', '.join(EXTENSIONS)}, unlike {path!r}"
        )
    return suffix
