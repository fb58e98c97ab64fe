"""Recorded steps, from a table or from tuples."""

import itertools
import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Unpack

from games.formats.files import naming
from games.formats.tables.numbers import NumberReader
from games.formats.tables.row_errors import RowErrors
from games.formats.tables.sheets import Reading, Sheet, TableSource, is_frame, read_sheet, text_of
from marl.agent import Step
from marl.online.translation import Translation

type Log = TableSource | Iterable[Sequence[object] | dict[str, object]]

_REQUIRED, _OPTIONAL = ("state", "action", "reward", "next_state"), ("disturbance", "truncated")
_TRUTHS = {"": False, "0": False, "false": False, "no": False, "1": True, "true": True, "yes": True}
_UNLABELLED_DISTURBANCES = range(2**12)


def logged_steps(
    log: Log, numbers: Translation, decimal: str | None, **reading: Unpack[Reading]
) -> list[Step]:
    with naming(log if isinstance(log, str | os.PathLike) else "the log"):
        if isinstance(log, str | os.PathLike) or is_frame(log):
            return _from_sheet(read_sheet(log, **reading), numbers, decimal)
        records = list(log)
        faults = RowErrors(range(len(records)))
        return _each_row(lambda row: _from_record(records[row], numbers.step), faults)


def _each_row(step_in: Callable[[int], Step], faults: RowErrors) -> list[Step]:
    """The steps of all rows, or else an error that names all the faulty ones."""
    steps, faulty = [], faults.rows()
    for row in range(len(faults.row_numbers)):
        try:
            if row not in faulty:
                steps.append(step_in(row))
        except (ValueError, TypeError) as error:
            faults.add(row, str(error))
    faults.raise_any()
    return steps


def _from_record(record: Sequence[object] | dict[str, object], step: Callable[..., Step]) -> Step:
    if isinstance(record, dict):
        if record.keys() - _OPTIONAL == set(_REQUIRED):
            return step(**record)
    elif len(record) == len(_REQUIRED):
        return step(*record)
    raise ValueError(
        f"a step is a tuple {_REQUIRED}, or a dict of those that may also have {_OPTIONAL}"
    )


def _from_sheet(sheet: Sheet, numbers: Translation, decimal: str | None) -> list[Step]:
    outline, space, columns = numbers.outline, numbers.space, _Columns(sheet)
    states = _labels(columns.required("state"), space.states)
    played = map(_labels, columns.by_player("action", "a_", outline.players), space.actions)
    actions = next(played) if space.n_players == 1 else list(zip(*played))
    paid = columns.by_player("reward", "u_", outline.players)
    reader = NumberReader(paid, sheet.usual_decimal, decimal)
    rewards = list(zip(*(reader.column(own, sheet.faults.add).tolist() for own in paid)))
    next_states = _labels_or_none(columns.required("next_state", "to_state"), space.states)
    listed = set(itertools.chain(*outline.disturbances)) or _UNLABELLED_DISTURBANCES
    disturbances = _labels_or_none(columns.optional("disturbance"), listed)
    terminated, truncated = columns.flags("terminated", "terminal"), columns.flags("truncated")
    done = columns.flags("done", "dones", "is_done")
    sheet.require_usable(columns.in_use)

    def step_in(row: int) -> Step:
        # By custom, `done` stands for either way of stopping.
        has_ended = terminated[row] or (done[row] and not truncated[row])
        return numbers.step(
            states[row],
            actions[row],
            rewards[row],
            None if has_ended else next_states[row],
            disturbance=disturbances[row],
            truncated=truncated[row],
        )

    return _each_row(step_in, sheet.faults)


class _Columns:
    """A log's columns, each by the first of its names that the header has."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._places = {name.lower(): place for place, name in enumerate(sheet.header)}
        self.in_use: set[int] = set()

    def optional(self, *names: str) -> list[str]:
        for name in map(str.lower, names):
            if name in self._places:
                self.in_use.add(self._places[name])
                return self._sheet.columns[self._places[name]]
        return [""] * len(self._sheet.faults.row_numbers)

    def required(self, *names: str) -> list[str]:
        if self._places.keys().isdisjoint(map(str.lower, names)):
            raise ValueError(
                f"it needs a column {' or '.join(names)}, but has {self._sheet.header}"
            )
        return self.optional(*names)

    def by_player(self, alone: str, prefix: str, players: Sequence[Hashable]) -> list[list[str]]:
        if len(players) == 1:
            return [self.required(alone, f"{prefix}{players[0]}")]
        return [self.required(f"{prefix}{player}") for player in players]

    def flags(self, *names: str) -> list[bool]:
        texts = self.optional(*names)
        for row, text in enumerate(texts):
            if text.lower() not in _TRUTHS:
                self._sheet.faults.add(row, f"{names[0]} must be true or false, not {text!r}")
        return [_TRUTHS.get(text.lower(), False) for text in texts]


def _labels(texts: list[str], labels: Iterable[Hashable]) -> list[Hashable]:
    """An unknown text stays as it is, for `Translation` to name in its error."""
    known = {text_of(label): label for label in labels}
    # pandas writes 2 as 2.0 in a column with gaps.
    return [known[one] if one in known else known.get(one.removesuffix(".0"), one) for one in texts]


def _labels_or_none(texts: list[str], labels: Iterable[Hashable]) -> list[Hashable]:
    return [label if text else None for text, label in zip(texts, _labels(texts, labels))]
