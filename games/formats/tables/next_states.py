"""Where a table's rows lead: its `to_state` column, or its `phi_` columns."""

import json
import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from games.formats.tables.row_errors import RowErrors
from games.precision import SUM_TOLERANCE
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


def from_to_state(cells: Sequence[str], states: Mapping[str, int], faults: RowErrors) -> Entries:
    known = {"": END, END_LABEL: END, "{}": END, **states}
    rows: list[int] = []
    parts: list[str] = []
    for row, cell in enumerate(cells):
        found = [cell, "1", ""] if cell in known else _PROBABILITY.split(_without_braces(cell))
        if len(found) == 1:
            found += ["1", ""]
        if found.pop().strip():
            faults.add(row, f"to_state must be a state or 'state: probability, ...', not {cell!r}")
        parts += found
        rows += [row] * (len(found) // 2)
    labels = list(map(str.strip, parts[::2]))
    targets = list(map(known.get, labels))
    for place in (place for place, target in enumerate(targets) if target is None):
        label = _unquoted(labels[place])
        if label not in known:  # pandas writes 2 as 2.0 in a column with gaps
            label = re.sub(r"^(-?[0-9]+)\.0$", r"\1", label)
        targets[place] = known.get(label, END)
        if label not in known:
            faults.add(
                rows[place],
                f"to_state names the unknown state {labels[place]!r}, which has no rows",
            )
    return Entries(rows, targets, parts[1::2])  # type: ignore[arg-type]


def find_spilt(beside: Sequence[str], states: Mapping[str, int], faults: RowErrors) -> None:
    """A list that lacks its quotes runs on into the next column."""
    for row, cell in enumerate(beside):
        if (
            ":" in cell
            and cell.rpartition(":")[0].strip() in states
            and _PROBABILITY.search(cell.rstrip("}"))
        ):
            faults.add(
                row, "its to_state runs on into the next column; put a cell with commas in quotes"
            )


def from_phi(columns: Mapping[str, Sequence[str]], states: Mapping[str, int]) -> Entries:
    known, entries = {END_LABEL: END, **states}, Entries([], [], [])
    for label, cells in columns.items():
        alike = (
            [label] if label in known else [one for one in known if folded(one) == folded(label)]
        )
        if len(alike) != 1:
            raise ValueError(
                f"the column phi_{label} names the unknown state {label!r}, which has no rows"
            )
        rows = [row for row, cell in enumerate(cells) if cell and cell != "0"]
        entries.rows.extend(rows)
        entries.targets.extend([known[alike[0]]] * len(rows))
        entries.texts.extend(cells[row] for row in rows)
    for row, cells in enumerate(zip(*columns.values())):
        if set(cells) <= {"", "0"}:
            entries.rows.append(row)
            entries.targets.append(END)
            entries.texts.append("0" if any(cells) else "1")
    return entries


def completed(
    entries: Entries, probability: Floats, faults: RowErrors, rest_ends: bool
) -> tuple[Integers, Integers, Floats]:
    """The rows, next states and probabilities, in the order of the rows, and summing to 1 in each."""
    rows, targets, n_rows = (
        np.array(entries.rows),
        np.array(entries.targets),
        len(faults.row_numbers),
    )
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
            hint = (
                f"; if the rest is a chance that the game ends, list it as '{END_LABEL}: "
                f"{1 - totals[row]:.6g}', or ask for rest_ends"
            )
            faults.add(
                row, f"its probabilities sum to {totals[row]:.6g}" + hint * bool(totals[row] < 1)
            )
    faults.raise_any()
    ending = np.flatnonzero(rest)
    rows, targets = np.append(rows, ending), np.append(targets, [END] * len(ending)).astype(int)
    probability = np.append(probability, rest[ending]) / (totals + rest)[rows]
    return rows[probability > 0], targets[probability > 0], probability[probability > 0]


def is_rounding(probabilities: Floats) -> bool:
    """Whether these could sum to 1 but for rounding: to three decimals or more, or two if all equal."""
    typed = [p for p in probabilities.tolist() if p]
    decimals = next((d for d in range(2, 7) if all(abs(round(p, d) - p) < 1e-12 for p in typed)), 7)
    slack = min(len(typed) * 0.5 * 10.0**-decimals, 0.021 if len(set(typed)) == 1 else 0.005)
    return abs(sum(typed) - 1) < max(slack - 1e-12, SUM_TOLERANCE)


def folded(label: str) -> str:
    """Equal for labels that differ only in case, a closing full stop, or how a letter is encoded."""
    return unicodedata.normalize("NFKC", label).casefold().removesuffix(".")


def quoted(label: str) -> str:
    """A label as it is written in a list of probabilities."""
    return (
        json.dumps(label, ensure_ascii=False).replace(":", r"\u003a")
        if re.search("^['\"]|:", label)
        else label
    )


def _unquoted(label: str) -> str:
    if label.startswith('"'):
        with suppress(ValueError):
            return str(json.loads(label))
    return label[1:-1] if len(label) > 2 and label[0] == label[-1] == "'" else label


def _without_braces(cell: str) -> str:
    return cell[1:-1] if cell[0] == "{" and cell[-1] == "}" else cell
