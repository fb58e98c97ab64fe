"""A game from a table with a row for each state and joint action."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from games.formats.tables import next_states
from games.formats.tables.numbers import NumberReader
from games.formats.tables.row_errors import RowErrors
from games.formats.tables.sheets import Sheet
from games.model.game import Game
from games.storage.flat import END, Floats, Integers, Outcomes, offsets, ragged_layout
from games.storage.space import Space

DISCOUNT_ROW = "delta"

SUMMARY = re.compile(r"(grand |sub-?)?(totals?|sum|average|mean):?", re.IGNORECASE)
_NUMBER_OR_TRUTH = re.compile(r"[-+0-9.,/%eE ]*[0-9]%?|true|yes", re.IGNORECASE)
# The names of columns that must not be ignored, their cells that change nothing, and the advice.
_MEANINGFUL = [
    (r"^(ini?t|inti)", set(), "the chances of starting go under 'initial'"),
    (
        r"prob(?!lem)|chance|likelihood|^(p|pr|weight)$|^pr?[_ (]",
        {"1", "1.0", "100%"},
        "probabilities go under to_state, as 'state: probability, ...'",
    ),
    (r"^(discount( factor)?|gamma|delta)$", set(), f"the discount goes in a row {DISCOUNT_ROW!r}"),
    (r"^(done|terminal|terminated)$", {"0"}, "an empty to_state ends the game"),
]


class Columns:
    """Which of a sheet's columns hold what. Those with other names are left alone."""

    def __init__(self, header: Sequence[str]) -> None:
        self._header, names = header, [name.lower() for name in header]
        self.actions, self.rewards, self.phi = map(self._with_prefix, ("a_", "u_", "phi_"))
        single = {
            name: [n for n, one in enumerate(names) if one == name]
            for name in ("state", "to_state", "initial", "start")
        }
        single["initial"] += single.pop("start")
        if twice := [name for name, found in single.items() if len(found) > 1]:
            raise ValueError(f"it has two columns {twice[0]}")
        self.state, self.to_state, self.initial = (
            single["state"][0],
            single["to_state"],
            single["initial"],
        )
        rewards = {player.lower(): column for player, column in self.rewards.items()}
        if not self.actions or sorted(rewards) != sorted(map(str.lower, self.actions)):
            raise ValueError(
                f"each player needs one column a_<player> and one u_<player>, but it has {list(header)}"
            )
        if all(player.isdecimal() for player in self.actions):
            self.actions = {
                player: self.actions[player] for player in sorted(self.actions, key=int)
            }
        self.rewards = {player: rewards[player.lower()] for player in self.actions}
        if bool(self.to_state) == bool(self.phi):
            raise ValueError(
                "it needs either a column to_state, or a column phi_<state> for each state"
            )

    def in_use(self) -> set[int]:
        named = (*self.actions.values(), *self.rewards.values(), *self.phi.values())
        return {self.state, *self.to_state, *self.initial, *named}

    def _with_prefix(self, prefix: str) -> dict[str, int]:
        found: dict[str, int] = {}
        for column, name in enumerate(self._header):
            if (
                name.lower().startswith(prefix)
                and found.setdefault(name[len(prefix) :].strip(), column) != column
            ):
                raise ValueError(f"it has two columns {name}")
        return found


def read_table(
    sheet: Sheet, name: str, discount: float | None, decimal: str | None, rest_ends: bool
) -> Game:
    columns = Columns(sheet.header)
    sheet.require_usable(columns.in_use())
    _refuse_ignoring(sheet, columns)
    sheet, discount_rows = _without_discount_rows(sheet, columns)
    cells, faults = sheet.columns, sheet.faults
    if not faults.row_numbers:
        raise ValueError("it has no rows below its header")
    states, state_of = _numbered(cells[columns.state])
    for row in np.flatnonzero(state_of == states.get("", -1)):
        faults.add(row, "its state is empty")
    space, joint_of = _space(sheet, columns, states, state_of)

    if columns.phi:
        entries = next_states.from_phi(
            {label: cells[n] for label, n in columns.phi.items()}, states
        )
    else:
        entries = next_states.from_to_state(cells[columns.to_state[0]], states, faults)
        for beside in cells[columns.to_state[0] + 1 :][:1]:
            next_states.find_spilt(beside, states, faults)
    texts = [
        entries.texts,
        *discount_rows.values(),
        *(cells[n] for n in (*columns.rewards.values(), *columns.initial)),
    ]
    reader = NumberReader(texts, sheet.usual_decimal, decimal)

    def numbers(texts: Sequence[str], rows: Sequence[int], heading: str) -> Floats:
        return reader.column(
            texts, lambda place, fault: faults.add(rows[place], f"{heading}: {fault}")
        )

    probability = numbers(entries.texts, entries.rows, "probability")
    every_row = range(len(state_of))
    rewards = [numbers(cells[n], every_row, sheet.header[n]) for n in columns.rewards.values()]
    given = [row for n in columns.initial for row, cell in enumerate(cells[n]) if cell]
    chances = numbers([cells[columns.initial[0]][row] for row in given], given, "initial")
    initial = _initial(len(states), given, state_of, chances, faults)
    if discount is None:
        discount = _discount(discount_rows, reader, faults)
    reached = {*entries.targets, *state_of[given].tolist()}
    _find_misspelt(states, state_of, reached, faults)
    _find_summaries(sheet, columns, states, state_of, reached)
    rows, targets, probability = next_states.completed(entries, probability, faults, rest_ends)

    order = np.argsort(joint_of[rows], kind="stable")
    start, paid = offsets(np.bincount(joint_of[rows])), np.transpose(rewards)[rows[order]]
    outcomes = Outcomes(start, probability[order], targets[order], paid)
    return Game(space, outcomes, initial, discount, name, players=tuple(columns.actions))


def _refuse_ignoring(sheet: Sheet, columns: Columns) -> None:
    """Other columns hold notes, unless their name says that they would change the game."""
    for column in sorted(set(range(len(sheet.header))) - columns.in_use()):
        name, cells = sheet.header[column], set(sheet.columns[column]) - {""}
        for pattern, harmless, place in _MEANINGFUL:
            is_data = any(_NUMBER_OR_TRUTH.fullmatch(cell) for cell in cells - harmless)
            if is_data and re.search(pattern, name, re.IGNORECASE) and "note" not in name.lower():
                raise ValueError(
                    f"the column {name!r} would be ignored, since {place}; move its numbers "
                    f"there, or call it 'note {name}'"
                )


def _find_summaries(
    sheet: Sheet, columns: Columns, states: dict[str, int], state_of: Integers, reached: set[int]
) -> None:
    """A row of totals looks like a state that nothing leads to, in which nobody acts."""
    unreached = {
        state: number for state, number in states.items() if state and number not in reached
    }
    if not unreached:
        return
    acts = np.any([list(map(bool, sheet.columns[n])) for n in columns.actions.values()], axis=0)
    has_action, first_rows = np.bincount(state_of, acts) > 0, np.unique(state_of, True)[1]
    for state, number in unreached.items():
        if (acts.any() and not has_action[number]) or SUMMARY.fullmatch(state):
            sheet.faults.add(
                first_rows[number],
                f"{state!r} looks like a summary, and nothing leads to it; remove the row, "
                "or give it an initial probability if it is a state",
            )


def _without_discount_rows(sheet: Sheet, columns: Columns) -> tuple[Sheet, dict[int, list[str]]]:
    """The other rows, and by row number the texts of the discount."""
    cells, numbers = sheet.columns, sheet.faults.row_numbers
    named = [row for row, state in enumerate(cells[columns.state]) if state.lower() == DISCOUNT_ROW]
    # If there are several, those with actions belong to a state of that name.
    idle = [row for row in named if not any(cells[n][row] for n in columns.actions.values())]
    found = named if len(named) == 1 else idle
    discounts = {
        numbers[row]: [cells[n][row] for n in columns.rewards.values() if cells[n][row]]
        for row in found
    }
    kept = np.isin(np.arange(len(numbers)), found, invert=True).tolist()
    sheet.faults.row_numbers = list(itertools.compress(numbers, kept))
    return replace(sheet, columns=[list(itertools.compress(one, kept)) for one in cells]), discounts


def _discount(rows: dict[int, list[str]], reader: NumberReader, faults: RowErrors) -> float:
    if not rows:
        raise ValueError(
            f"it has no row whose state is {DISCOUNT_ROW!r}, with the discount under the "
            "u_ columns; add one, or give a discount"
        )
    texts = [text for row in rows.values() for text in row]
    found = set(reader.column(texts, lambda *_: None).tolist())
    if len(found) != 1 or not 0 <= min(found) <= 1:
        fault = "the discount must be one number from 0 to 1, the same for all players"
        faults.add_numbered(max(rows), f"{fault}, not {texts}")
    return min(found, default=0)


def _initial(
    n_states: int, rows: list[int], state_of: Integers, chances: Floats, faults: RowErrors
) -> Floats:
    """A state's chance may stand in one of its rows, or in all."""
    if not rows:
        return np.full(n_states, 1 / n_states)
    initial = np.zeros(n_states)
    np.fmax.at(initial, state_of[rows], chances)
    for place in np.flatnonzero((chances < initial[state_of[rows]]) & (chances != 0)):
        faults.add(rows[place], "initial is negative, or not what another row of this state says")
    if np.isfinite(chances).all() and not next_states.is_rounding(initial):
        faults.add(rows[0], f"the states' initial probabilities sum to {initial.sum():.6g}")
    return initial / (initial.sum() or 1)


def _find_misspelt(
    states: dict[str, int], state_of: Integers, reached: set[int], faults: RowErrors
) -> None:
    """A state that nothing leads to, and that is spelt nearly like another, is no state of its own."""
    if len(reached - {END}) < len(states):
        spellings = {
            next_states.folded(state): state
            for state, number in states.items()
            if number in reached
        }
        for state, number in states.items():
            if number not in reached and (other := spellings.get(next_states.folded(state))):
                fault = (
                    f"nothing leads to state {state!r}; spell it {other!r}, "
                    "or give it an initial probability"
                )
                faults.add(np.argmax(state_of == number), fault)


def _space(
    sheet: Sheet, columns: Columns, states: dict[str, int], state_of: Integers
) -> tuple[Any, Integers]:
    """The space, unless rows are missing or doubled, and each row's number among the joint actions."""
    labels, sizes, legal, positions = [], [], [], []
    for column in columns.actions.values():
        actions, action_of = _numbered(sheet.columns[column])
        choices, choice_of = np.unique(state_of * len(actions) + action_of, return_inverse=True)
        sizes.append(np.bincount(choices // len(actions)))
        labels.append(sheet.labels(column, actions))
        legal.append(choices % len(actions))
        positions.append(choice_of - offsets(sizes[-1])[state_of])
        for row in np.flatnonzero((action_of == actions.get("", -1)) & (sizes[-1][state_of] > 1)):
            sheet.faults.add(
                row, f"{sheet.header[column]} is empty, unlike in other rows of its state"
            )

    order = np.lexsort((*positions[::-1], state_of))
    joint_of = np.argsort(order)
    repeats = ~np.diff([state_of[order], *(one[order] for one in positions)]).any(axis=0)
    for earlier, row in zip(order[:-1][repeats], order[1:][repeats]):
        sheet.faults.add(
            row,
            f"it is a duplicate of row {sheet.faults.row_numbers[earlier]}: the same state and actions",
        )
    starts = offsets(np.bincount(state_of))
    n_different = np.bincount(state_of[order][np.append(True, ~repeats)])
    incomplete = np.flatnonzero(n_different < np.prod(sizes, axis=0, dtype=float))
    for state in incomplete:
        rows = order[starts[state] : starts[state + 1]]
        played = [tuple(sheet.columns[n][row] for n in columns.actions.values()) for row in rows]
        sheet.faults.add(rows.min(), _missing(sheet.columns[columns.state][rows[0]], played))
    if len(incomplete):
        return None, joint_of
    layout = ragged_layout(np.array(sizes), np.concatenate(legal))
    return Space(sheet.labels(columns.state, states), tuple(labels), layout), joint_of


def _missing(state: str, played: list[tuple[str, ...]]) -> str:
    own, present = [dict.fromkeys(actions) for actions in zip(*played)], set(played)
    absent = itertools.filterfalse(present.__contains__, itertools.product(*own))
    shown, count = list(itertools.islice(absent, 3)), math.prod(map(len, own)) - len(present)
    more = f" and {count - len(shown):,} more" * (count > len(shown))
    return f"state {state!r} is missing a row for {', '.join(map(str, shown))}{more}"


def _numbered(texts: Iterable[str]) -> tuple[dict[str, int], Integers]:
    numbers = dict(zip(dict.fromkeys(texts), itertools.count()))
    return numbers, np.fromiter(map(numbers.__getitem__, texts), np.int64)
