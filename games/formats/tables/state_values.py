"""The players' values of some states, from a table such as a solution's."""

from typing import Unpack

import numpy as np

from games.formats.files import PathLike, naming
from games.formats.tables.numbers import NumberReader
from games.formats.tables.sheets import Reading, read_sheet
from games.formats.tables.writer import label_texts
from games.model.game import Game
from games.storage.flat import Floats


def read_values(
    path: PathLike, game: Game, decimal: str | None = None, **reading: Unpack[Reading]
) -> Floats:
    """`[player, state]`, from the columns `state`, `value` and, with several players, `player`.

    A state that is not listed is worth 0.
    """
    with naming(path):
        sheet = read_sheet(path, **reading)
        header, faults = [name.lower() for name in sheet.header], sheet.faults
        needed = ["state", "value", "player"][: 2 + (game.n_players > 1)]
        if any(header.count(name) != 1 for name in needed):
            raise ValueError(f"it needs one column each of {needed}, but it has {sheet.header}")
        sheet.require_usable([header.index(name) for name in needed])
        states, texts, *players = (sheet.columns[header.index(name)] for name in needed)
        numbers = NumberReader([texts], sheet.usual_decimal, decimal).column(texts, faults.add)
        state_of, seat_of = (
            {text: number for number, text in enumerate(label_texts(*labels))}
            for labels in (("states", game.states), ("players", game.players))
        )
        values, row_of = np.full((game.n_players, game.n_states), np.nan), dict[int, int]()
        for row, (state, number) in enumerate(zip(states, numbers)):
            seat = seat_of.get(players[0][row]) if players else 0
            if state not in state_of:
                faults.add(row, f"the game has no state {state!r}")
            elif seat is None:
                faults.add(row, f"the player must be one of {list(seat_of)}")
            elif abs(values[seat, state_of[state]] - number) > 0:
                faults.add(row, f"an earlier row gives state {state!r} another value")
            else:
                values[seat, state_of[state]], row_of[state_of[state]] = number, row
        faults.raise_any()
        for place, row in row_of.items():
            if np.isnan(values[:, place]).any():
                faults.add(row, f"state {states[row]!r} needs a row for each player")
        faults.raise_any()
    return np.nan_to_num(values)
