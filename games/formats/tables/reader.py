"""A game from a table with a row for each state and joint action."""

import itertools
import math
import re
from collections.abc import Sequence

import numpy as np

from games.formats.tables import next_states
from games.formats.tables.columns import DISCOUNT_ROW, Columns
from games.formats.tables.next_states import folded
from games.formats.tables.numbers import NumberReader
from games.formats.tables.row_errors import RowErrors
from games.formats.tables.sheets import Sheet
from games.model.game import Game
from games.storage.flat import Floats, Integers, Outcomes, offsets, ragged_layout
from games.storage.space import Space

SUMMARY = re.compile(r"(grand |sub-?)?(totals?|sum|average|mean):?", re.IGNORECASE)


def read_table(
    sheet: Sheet, name: str, discount: float | None, decimal: str | None, rest_ends: bool
) -> Game:
    columns = Columns(sheet)
    discount_rows = _take_discount_rows(sheet, columns)
    cells, faults = sheet.columns, sheet.faults
    if not faults.row_numbers:
        raise ValueError("it has no rows below its header")
    states, state_of = _numbered(cells[columns.state])
    for row in np.flatnonzero(state_of == states.get("", -1)):
        faults.add(row, "its state is empty")
    space, joint_of = _space(sheet, columns, states, state_of)
    entries = next_states.listed(sheet, columns, states)

    numeric = [cells[n] for n in columns.rewards + columns.initial]
    numeric += [entries.texts, *discount_rows.values()]
    reader = NumberReader(numeric, sheet.usual_decimal, decimal)

    def numbers(texts: Sequence[str], rows: Sequence[int], heading: str) -> Floats:
        return reader.column(texts, lambda n, fault: faults.add(rows[n], f"{heading}: {fault}"))

    probability = numbers(entries.texts, entries.rows, "probability")
    rewards = [numbers(cells[n], range(len(state_of)), sheet.header[n]) for n in columns.rewards]
    starts = {row: cell for n in columns.initial for row, cell in enumerate(cells[n]) if cell}
    chances = numbers(list(starts.values()), list(starts), "initial")
    initial = _initial(len(states), list(starts), state_of, chances, faults)
    if discount is None:
        discount = _discount(discount_rows, reader, faults)
    chance_of = {state: initial[state] for state in state_of[list(starts)].tolist()}
    reached = _reached(states, set(entries.targets), chance_of)
    _find_false_states(sheet, columns, states, state_of, reached)
    rows, targets, probability = next_states.completed(entries, probability, faults, rest_ends)
    assert space  # or else the missing rows have been reported

    order = np.argsort(joint_of[rows], kind="stable")
    start, paid = offsets(np.bincount(joint_of[rows])), np.transpose(rewards)[rows[order]]
    outcomes = Outcomes(start, probability[order], targets[order], paid)
    return Game(space, outcomes, initial, discount, name, players=tuple(columns.players))


def _take_discount_rows(sheet: Sheet, columns: Columns) -> dict[int, list[str]]:
    """Remove them from the sheet, and return their texts by row number."""
    cells, numbers = sheet.columns, list(sheet.faults.row_numbers)
    rows = [row for row, state in enumerate(cells[columns.state]) if state.lower() == DISCOUNT_ROW]
    if len(rows) > 1:  # those with actions belong to a state of that name
        rows = [row for row in rows if not any(cells[n][row] for n in columns.actions)]
    found = {}
    for row in reversed(rows):
        taken = [column.pop(row) for column in cells]
        found[numbers.pop(row)] = [taken[n] for n in columns.rewards if taken[n]]
    sheet.faults.row_numbers = numbers
    return found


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


def _reached(states: dict[str, int], targets: set[int], chance_of: dict[int, float]) -> set[int]:
    """An initial chance vouches for a state, unless it is a 0 that its near-namesake lacks."""
    lacking = {folded(one) for one, n in states.items() if n in targets and n not in chance_of}
    doubtful = {n for one, n in states.items() if chance_of.get(n) == 0 and folded(one) in lacking}
    return targets | (chance_of.keys() - doubtful)


def _find_false_states(
    sheet: Sheet, columns: Columns, states: dict[str, int], state_of: Integers, reached: set[int]
) -> None:
    """A state that nothing leads to may be a misspelling of another, or a row of totals."""
    unreached = {state: n for state, n in states.items() if state and n not in reached}
    if not unreached:
        return
    spellings = {folded(state): state for state, n in states.items() if n in reached}
    acts = np.any([list(map(bool, sheet.columns[n])) for n in columns.actions], axis=0)
    is_idle = (np.bincount(state_of, acts) == 0) & acts.any()
    _, first_rows = np.unique(state_of, return_index=True)
    for state, number in unreached.items():
        if other := spellings.get(folded(state)):
            fault = f"nothing leads to state {state!r}; spell it {other!r}"
        elif is_idle[number] or SUMMARY.fullmatch(state):
            fault = f"{state!r} looks like a summary, and nothing leads to it; remove the row"
        else:
            continue
        sheet.faults.add(first_rows[number], f"{fault}, or give it an initial probability")


def _space(
    sheet: Sheet, columns: Columns, states: dict[str, int], state_of: Integers
) -> tuple[Space | None, Integers]:
    """The space, unless rows are missing, and each row's number among the joint actions."""
    faults = sheet.faults
    labels, sizes, legal, positions = [], [], [], []
    for column in columns.actions:
        actions, action_of = _numbered(sheet.columns[column])
        choices, choice_of = np.unique(state_of * len(actions) + action_of, return_inverse=True)
        sizes.append(np.bincount(choices // len(actions)))
        labels.append(sheet.labels(column, actions))
        legal.append(choices % len(actions))
        positions.append(choice_of - offsets(sizes[-1])[state_of])
        for row in np.flatnonzero((action_of == actions.get("", -1)) & (sizes[-1][state_of] > 1)):
            faults.add(row, f"{sheet.header[column]} is empty, unlike in other rows of its state")

    order = np.lexsort((*positions[::-1], state_of))
    joint_of = np.argsort(order)
    repeats = ~np.diff([state_of[order], *(one[order] for one in positions)]).any(axis=0)
    for earlier, row in zip(order[:-1][repeats], order[1:][repeats]):
        number = faults.row_numbers[earlier]
        faults.add(row, f"it is a duplicate of row {number}: the same state and actions")

    starts = offsets(np.bincount(state_of))
    n_different = np.bincount(state_of[order][np.append(True, ~repeats)])
    incomplete = np.flatnonzero(n_different < np.prod(sizes, axis=0, dtype=float))
    for state in incomplete:
        rows = order[starts[state] : starts[state + 1]]
        played = [tuple(sheet.columns[n][row] for n in columns.actions) for row in rows]
        faults.add(rows.min(), _missing(sheet.columns[columns.state][rows[0]], played))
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


def _numbered(texts: Sequence[str]) -> tuple[dict[str, int], Integers]:
    numbers = dict(zip(dict.fromkeys(texts), itertools.count()))
    return numbers, np.fromiter(map(numbers.__getitem__, texts), np.int64)
