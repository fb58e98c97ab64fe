"""Where a table's rows lead: its `to_state` column, or its `phi_` columns."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from games.formats.tables.columns import Columns
from games.formats.tables.row_errors import RowErrors
from games.formats.tables.sheets import Sheet
from games.precision import NOISE, SUM_TOLERANCE
from games.storage.flat import END, Floats, Integers

END_LABEL = "(end)"

# A comma within a probability is a decimal one, unless a next label starts there.
_PROBABILITY = re.compile(
    r":\s*([^\s:,;{}]+(?:,[0-9]+(?:[eE][-+]?[0-9]+)?)?(?:\s*/\s*[0-9]+|\s*%)?)\s*(?:[,;]|$)"
)


class Entries(NamedTuple):
    """One for each next state that a row lists."""

    rows: list[int]
    targets: list[int]
    texts: list[str]  # of the probabilities


def listed(sheet: Sheet, columns: Columns, states: Mapping[str, int]) -> Entries:
    if columns.phi:
        return _from_phi({label: sheet.columns[n] for label, n in columns.phi.items()}, states)
    cells, *others = sheet.columns[columns.to_state[0] :]
    for row, cell in enumerate(others[0] if others else ()):
        if cell.rpartition(":")[0].strip() in states and _PROBABILITY.search(cell.rstrip("}")):
            fault = "its to_state runs on into the next column; put a cell with commas in quotes"
            sheet.faults.add(row, fault)
    return _from_to_state(cells, states, sheet.faults)


def _from_to_state(cells: Sequence[str], states: Mapping[str, int], faults: RowErrors) -> Entries:
    known = {"": END, END_LABEL: END, "{}": END, **states}
    rows: list[int] = []
    parts: list[str] = []  # labels and their probabilities, in turn
    for row, cell in enumerate(cells):
        *found, rest = [cell] if cell in known else _PROBABILITY.split(_without_braces(cell))
        if found and rest.strip():
            faults.add(row, f"to_state must be a state or 'state: probability, ...', not {cell!r}")
        found = found or [rest, "1"]
        parts += found
        rows += [row] * (len(found) // 2)

    def target(row: int, text: str) -> int:
        label = _unquoted(text)
        if label not in known:  # pandas writes 2 as 2.0 in a column with gaps
            label = re.sub(r"^(-?[0-9]+)\.0$", r"\1", label)
        if label not in known:
            faults.add(row, f"to_state names the unknown state {text!r}, which has no rows")
        return known.get(label, END)

    labels = zip(rows, map(str.strip, parts[::2]))
    targets = [known[label] if label in known else target(row, label) for row, label in labels]
    return Entries(rows, targets, parts[1::2])


def _from_phi(columns: Mapping[str, Sequence[str]], states: Mapping[str, int]) -> Entries:
    known, entries = {END_LABEL: END, **states}, Entries([], [], [])
    targets = [known[label if label in known else _spelt_alike(label, known)] for label in columns]
    for row, cells in enumerate(zip(*columns.values())):
        given = [(target, cell) for target, cell in zip(targets, cells) if cell and cell != "0"]
        for target, text in given or [(END, "0" if any(cells) else "1")]:
            entries.rows.append(row)
            entries.targets.append(target)
            entries.texts.append(text)
    return entries


def _spelt_alike(label: str, states: Iterable[str]) -> str:
    match [state for state in states if folded(state) == folded(label)]:
        case [state]:
            return state
    raise ValueError(f"the column phi_{label} names the unknown state {label!r}, which has no rows")


def completed(
    entries: Entries, probability: Floats, faults: RowErrors, rest_ends: bool
) -> tuple[Integers, Integers, Floats]:
    """The rows, next states and probabilities, which sum to 1 in each row."""
    rows, targets = np.array(entries.rows), np.array(entries.targets)
    n_rows = len(faults.row_numbers)
    order, faulty = np.lexsort((targets, rows)), faults.rows()
    twice = order[1:][(np.diff(rows[order]) == 0) & (np.diff(targets[order]) == 0)]
    for row in set(rows[twice].tolist()) - faulty:
        faults.add(row, "it lists one next state twice")
    for place in np.flatnonzero(probability < 0):
        faults.add(rows[place], f"{entries.texts[place]} is not a probability")

    totals, rest = np.bincount(rows, probability, n_rows), np.zeros(n_rows)
    by_row, starts = probability[order], rows[order].searchsorted(np.arange(n_rows + 1))
    for row in set(np.flatnonzero(np.abs(totals - 1) > SUM_TOLERANCE).tolist()) - faulty:
        own = by_row[starts[row] : starts[row + 1]]
        if rest_ends and totals[row] < 1:
            rest[row] = 0 if is_rounding(own) and not np.ptp(own) else 1 - totals[row]
        elif not is_rounding(own):
            fault = f"its probabilities sum to {totals[row]:.6g}"
            if totals[row] < 1:
                fault += (
                    f"; if the rest is a chance that the game ends, list it as '{END_LABEL}: "
                    f"{1 - totals[row]:.6g}', or ask for rest_ends"
                )
            faults.add(row, fault)
    faults.raise_any()
    ending = np.flatnonzero(rest)
    rows, targets = np.append(rows, ending), np.append(targets, [END] * len(ending)).astype(int)
    probability = np.append(probability, rest[ending]) / (totals + rest)[rows]
    return rows[probability > 0], targets[probability > 0], probability[probability > 0]


def is_rounding(probabilities: Floats) -> bool:
    """Whether these could sum to 1 but for rounding: to three decimals or more, or two if all equal."""
    typed = [p for p in probabilities.tolist() if p]
    decimals = next((d for d in range(2, 7) if all(abs(round(p, d) - p) < NOISE for p in typed)), 7)
    slack = min(len(typed) * 0.5 * 10.0**-decimals, 0.021 if len(set(typed)) == 1 else 0.005)
    return abs(sum(typed) - 1) < max(slack - NOISE, SUM_TOLERANCE)


def folded(label: str) -> str:
    """Equal for labels that differ only in case, a closing full stop, or how a letter is encoded."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def quoted(label: str) -> str:
    """A label as it is written in a list of probabilities."""
    if ":" in label or label.startswith(("'", '"')):
        return json.dumps(label, ensure_ascii=False).replace(":", r"\u003a")
    return label


def _unquoted(label: str) -> str:
    if label.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(label))
    return label[1:-1] if len(label) > 2 and label[0] == label[-1] == "'" else label


def _without_braces(cell: str) -> str:
    return cell[1:-1] if cell[0] == "{" and cell[-1] == "}" else cell
