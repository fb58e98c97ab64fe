"""What a picture of a grid game needs to know. Cells are (row, column) from the top left."""

from dataclasses import dataclass

type Cell = tuple[int, int]

COMPASS: dict[str, Cell] = {
    "N": (-1, 0),
    "S": (1, 0),
    "E": (0, 1),
    "W": (0, -1),
    "NE": (-1, 1),
    "SE": (1, 1),
    "SW": (1, -1),
    "NW": (-1, -1),
    "stand": (0, 0),
}


@dataclass(frozen=True)
class Board:
    rows: int
    columns: int
    goals: tuple[Cell, ...] = ()
    wind: tuple[int, ...] = ()
    """By column, if there is any."""

    def clip(self, row: int, column: int) -> Cell:
        """The nearest cell on the board."""
        return min(max(row, 0), self.rows - 1), min(max(column, 0), self.columns - 1)
