"""What `solve` returns, and its table."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

from games.formats.files import PathLike
from games.formats.tables.sheets import write_sheet
from games.formats.tables.writer import policy_columns
from games.model.display import SHOWN_STATES, Frame, html_table
from games.model.game import Game
from games.model.policy import Policy, describe_choice
from games.storage.flat import Floats


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """A policy for each player, with its values and its certificate."""

    game: Game
    values: Floats
    """`[player, state]`"""
    start_values: Floats
    """`[player]`, averaged over `game.initial`."""
    policies: tuple[Policy, ...]
    gap: float
    """A bound on what a player gains by deviating in any state, and on the error of unique values."""
    method: str
    iterations: int
    steps: tuple[Solution, ...] = ()
    """With a horizon, the solution at each step. The other fields are those of the first."""

    def to_frame(self) -> Frame:
        """A DataFrame with a row for each player, state and action that is played, at each step."""
        import pandas as pd

        return pd.DataFrame(self._columns())

    def save(self, path: PathLike) -> None:
        """Write that table to a CSV, TSV or XLSX file."""
        write_sheet(path, self._columns())

    def text_rows(self, states: Iterable[int]) -> list[list[str]]:
        """A heading, and each player's value and policy in the states with these numbers."""
        game, several = self.game, self.game.n_players > 1
        rows = [["state", *["player"] * several, "value", "policy"]]
        for state, (seat, policy) in itertools.product(states, enumerate(self.policies)):
            names = "" if seat else str(game.states[state]), *[str(game.players[seat])] * several
            choice = describe_choice(policy[game.states[state]])
            rows.append([*names, f"{self.values[seat, state]:z.7g}", choice])
        return rows

    def _repr_html_(self) -> str:
        rows = self.text_rows(self.game.starts_first(SHOWN_STATES))
        return html_table(repr(self), *rows, n_states=self.game.n_states)

    def _columns(self) -> dict[str, list[object]]:
        headings = ["player", "state", "value", "action", "probability"]
        headings = ["step", *headings] if self.steps else headings
        columns: dict[str, list[object]] = {heading: [] for heading in headings}
        for step, solution in enumerate(self.steps or [self]):
            for name, policy, values in zip(self.game.players, solution.policies, solution.values):
                states = policy.space.choices(policy.player)[0][policy.probabilities > 0]
                known = {"step": [step] * len(states), "player": [name] * len(states)}
                own = {**policy_columns(policy), **known, "value": values[states].tolist()}
                for heading, column in columns.items():
                    column += own[heading]
        return columns

    def __repr__(self) -> str:
        return (
            f"Solution(start_values={self.start_values}, gap={self.gap:.1e}, "
            f"states={self.values.shape[1]}, method={self.method!r}, iterations={self.iterations})"
        )
