"""`load` and `save`, which pick the format by the file's extension."""

import os
from dataclasses import replace
from pathlib import Path

from games.formats import nfg
from games.formats.archive import container, contents
from games.formats.files import PathLike, naming, read_text, replacing
from games.formats.tables import sheets
from games.formats.tables.reader import read_table
from games.formats.tables.writer import game_columns, policy_columns
from games.model.display import Frame
from games.model.game import Game, require_game
from games.model.policy import Policy
from games.storage import validation

EXTENSIONS = (*sheets.EXTENSIONS, ".nfg", container.EXTENSION)


def load(
    source: PathLike | Frame,
    *,
    discount: float | None = None,
    rest_ends: bool = False,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    sheet: str | None = None,
    max_bytes: int | None = None,
) -> Game | Policy:
    """The game in a table (a CSV, TSV or XLSX file, or a DataFrame) or an .nfg file, or the game or
    policy in an .npz archive.

    `discount` replaces the file's. With `rest_ends`, what a row's probabilities lack of 1 is the chance
    that the game ends. `decimal` is "." or ",", where a table leaves that in doubt. `max_bytes` is
    200 MB, or 2 GB for an archive. A `ValueError` names all the faulty rows of a table.
    """
    if discount is not None:
        validation.fraction("discount", discount)
    validation.one_of("decimal", decimal, (None, ".", ","))
    if max_bytes is not None:
        max_bytes = validation.whole_number("max_bytes", max_bytes)
    if sheets.is_frame(source):
        with naming("the DataFrame"):
            return read_table(sheets.read_sheet(source), "table", discount, decimal, rest_ends)

    suffix, path = _suffix(source), Path(source)
    if max_bytes is None:
        max_bytes = container.MAX_BYTES if suffix == container.EXTENSION else sheets.MAX_BYTES
    with naming(source):
        if suffix == container.EXTENSION:
            return _from_archive(path, discount, max_bytes)
        if suffix == ".nfg":
            text = read_text(path, encoding, max_bytes)
            return nfg.read_nfg(text, path.stem, discount, max_bytes)
        cells = sheets.read_sheet(path, encoding=encoding, sheet=sheet, max_bytes=max_bytes)
        return read_table(cells, path.stem, discount, decimal, rest_ends)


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


def to_frame(item: Game | Policy) -> Frame:
    """The table that `save` would write, as a DataFrame with the labels as they are."""
    import pandas as pd

    if isinstance(item, Policy):
        columns, lists = policy_columns(item), {"action": item.space.actions[item.player]}
    else:
        columns = game_columns(item)
        lists = dict(zip((f"a_{sheets.text_of(one)}" for one in item.players), item.actions))
    labelled = {}
    for heading, labels in (lists | {"state": item.space.states}).items():
        by_text: dict[object, object] = {sheets.text_of(label): label for label in labels}
        cells = [by_text.get(text, text) for text in columns[heading]]
        labelled[heading] = pd.Series(cells, dtype=object)
    return pd.DataFrame(columns | labelled)


def _from_archive(path: Path, discount: float | None, max_bytes: int) -> Game | Policy:
    with container.read_archive(path, max_bytes, "game", "policy") as archive:
        if archive.kind == "policy":
            return contents.read_policy(archive)
        game = contents.read_game(archive)
    return game if discount is None else replace(game, discount=discount)


def _suffix(path: object) -> str:
    suffix = Path(path).suffix.lower() if isinstance(path, str | os.PathLike) else ""
    if suffix not in EXTENSIONS:
        raise ValueError(
            f"the file's name must end in one of {', '.join(EXTENSIONS)}, unlike {path!r}"
        )
    return suffix
