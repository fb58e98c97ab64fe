"""Recorded steps, from a table or from tuples."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from os import PathLike
from typing import Any

from games.formats.files import naming
from games.formats.tables.numbers import NumberReader
from games.formats.tables.row_errors import RowErrors
from games.formats.tables.sheets import Sheet, read_sheet, text_of
from marl.agent import Step
from marl.online.translation import Translation

_FIELDS = ("state", "action", "reward", "next_state", "disturbance", "truncated")
_TRUTHS = {"": False, "0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}


def logged_steps(
    log: Any, numbers: Translation, *, decimal: str | None = None, **reading: Any
) -> list[Step]:
    is_file, steps = isinstance(log, str | PathLike), []
    with naming(log if is_file else "the log"):
        if is_file or hasattr(log, "columns"):
            sheet = read_sheet(log, **reading)
            records, faults = (
                [dict(zip(_FIELDS, one)) for one in _records(sheet, numbers, decimal)],
                sheet.faults,
            )
        else:
            records = list(log)
            faults = RowErrors(range(len(records)))
        faulty = faults.rows()
        for row, record in enumerate(records):
            try:
                steps += [] if row in faulty else [_step(record, numbers)]
            except (ValueError, TypeError) as error:
                faults.add(row, str(error))
        faults.raise_any()
    return steps


def _step(record: Any, numbers: Translation) -> Step:
    named = (
        record
        if isinstance(record, dict)
        else dict(zip(_FIELDS, record))
        if len(record) == 4
        else {}
    )
    if not set(_FIELDS[:4]) <= named.keys() <= set(_FIELDS):
        raise ValueError(
            f"a step is a tuple {_FIELDS[:4]}, or a dict of those that may also have {_FIELDS[4:]}"
        )
    return numbers.step(**named)


def _records(sheet: Sheet, numbers: Translation, decimal: str | None) -> Iterator[tuple[Any, ...]]:
    columns, space = dict(zip(map(str.lower, sheet.header), sheet.columns)), numbers.space
    players = numbers.outline.players

    names = {*_FIELDS, "to_state", "terminated", "terminal", "done", "dones", "is_done"}
    sheet.require_usable(
        place
        for place, name in enumerate(map(str.lower, sheet.header))
        if name in names or name.startswith(("a_", "u_"))
    )

    def column(*names: str) -> list[str]:
        if found := [columns[name.lower()] for name in names if name.lower() in columns]:
            return found[0]
        raise ValueError(f"it needs a column {' or '.join(names)}, but has {sheet.header}")

    def each_player(alone: str, prefix: str) -> list[list[str]]:
        return [column(*[alone][: len(players) == 1], f"{prefix}{player}") for player in players]

    def flags(*names: str) -> list[bool]:
        texts = next(
            (columns[name] for name in names if name in columns), [""] * len(columns["state"])
        )
        for row in (row for row, text in enumerate(texts) if text.lower() not in _TRUTHS):
            sheet.faults.add(row, f"{names[0]} must be true or false, not {texts[row]!r}")
        return [_TRUTHS.get(text.lower(), False) for text in texts]

    truncated, done = flags("truncated"), flags("done", "dones", "is_done")
    # By custom, `done` stands for either way of stopping.
    ended = [
        end or (over and not cut)
        for end, over, cut in zip(flags("terminated", "terminal"), done, truncated)
    ]
    state_of, paid = _by_text(space.states), each_player("reward", "u_")
    reader = NumberReader(paid, sheet.usual_decimal, decimal)
    rewards = zip(*(reader.column(own, sheet.faults.add).tolist() for own in paid))
    actions = [
        map(_by_text(labels), own)
        for labels, own in zip(space.actions, each_player("action", "a_"))
    ]
    following = zip(column("next_state", "to_state"), ended)
    disturbance_of = _by_text(set(itertools.chain(*numbers.outline.disturbances)) or range(2**12))
    return zip(
        map(state_of, columns["state"]),
        actions[0] if len(actions) == 1 else zip(*actions),
        rewards,
        (state_of(text) if text and not end else None for text, end in following),
        (
            disturbance_of(text) if text else None
            for text in columns.get("disturbance", itertools.repeat(""))
        ),
        truncated,
    )


def _by_text(labels: Iterable[Hashable] | Sequence[Hashable]) -> Callable[[str], Hashable]:
    known = {text_of(label): label for label in labels}
    return lambda text: known[text] if text in known else known.get(text.removesuffix(".0"), text)
