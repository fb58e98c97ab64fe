"""What `solve` returns, and its table."""

import itertools
import math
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
    gaps: Floats
    """`[state]`: a bound on what a player gains by deviating there, and on the error of unique values."""
    method: str
    iterations: int
    bias: Floats | None = None
    """`[player, state]`, for long-run averages: what the policies earn in all beyond those."""
    steps: tuple[Solution, ...] = ()
    """With a horizon, the solution at each step. The other fields are those of the first."""

    @property
    def gap(self) -> float:
        """The largest of the `gaps`."""
        return float(self.gaps.max())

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
        rows = [
            ["state", *["player"] * several, "value", *["bias"] * (self.bias is not None), "policy"]
        ]
        for state, (seat, policy) in itertools.product(states, enumerate(self.policies)):
            names = "" if seat else str(game.states[state]), *[str(game.players[seat])] * several
            choice = describe_choice(policy[game.states[state]])
            shown = [self.values] if self.bias is None else [self.values, self.bias]
            numbers = (sure_digits(own[seat, state], self.gaps[state]) for own in shown)
            rows.append([*names, *numbers, choice])
        return rows

    def _repr_html_(self) -> str:
        rows = self.text_rows(self.game.starts_first(SHOWN_STATES))
        return html_table(repr(self), *rows, n_states=self.game.n_states)

    def _columns(self) -> dict[str, list[object]]:
        headings = [
            "player",
            "state",
            "value",
            *["bias"] * (self.bias is not None),
            "action",
            "probability",
        ]
        headings = ["step", *headings] if self.steps else headings
        columns: dict[str, list[object]] = {heading: [] for heading in headings}
        for step, solution in enumerate(self.steps or [self]):
            for seat, (name, policy) in enumerate(zip(self.game.players, solution.policies)):
                states = policy.space.choices(policy.player)[0][policy.probabilities > 0]
                own = policy_columns(policy)
                own["step"], own["player"] = [step] * len(states), [name] * len(states)
                own["value"] = solution.values[seat, states].tolist()
                own["bias"] = [] if self.bias is None else self.bias[seat, states].tolist()
                for heading, column in columns.items():
                    column += own[heading]
        return columns

    def __repr__(self) -> str:
        return (
            f"Solution(start_values={self.start_values}, gap={self.gap:.1e}, "
            f"states={self.values.shape[1]}, method={self.method!r}, iterations={self.iterations})"
        )


def sure_digits(value: float, gap: float) -> str:
    """At most seven, and none in a place that is smaller than the gap."""
    if 0 < gap < math.inf:
        value = round(float(value), -math.ceil(math.log10(gap)))
    return f"{value:z.7g}"
