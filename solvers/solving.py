"""`solve`: picks the planner that suits the game, and labels its answer."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from games.formats.files import PathLike
from games.formats.tables.sheets import write_sheet
from games.formats.tables.writer import policy_columns
from games.model.display import SHOWN_STATES, html_table
from games.model.game import Game, require_game
from games.model.policy import Policy, describe_choice, policies_of
from games.storage import validation
from games.storage.flat import Floats
from solvers.bellman.rows import joint_model
from solvers.criteria import constant_sum
from solvers.errors import LimitError
from solvers.planners import general_sum, mdp, zero_sum
from solvers.planners import horizon as finite
from solvers.planners.budget import MAX_ITERATIONS, Budget, Plan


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

    def to_frame(self) -> Any:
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
            rows.append(
                [
                    *names,
                    f"{self.values[seat, state]:z.7g}",
                    describe_choice(policy[game.states[state]]),
                ]
            )
        return rows

    def _repr_html_(self) -> str:
        rows = self.text_rows(self.game.starts_first(SHOWN_STATES))
        return html_table(repr(self), *rows, n_states=self.game.n_states)

    def _columns(self) -> dict[str, list[Any]]:
        if self.steps:
            parts = [step._columns() for step in self.steps]
            numbers = [number for number, part in enumerate(parts) for _ in part["state"]]
            return {"step": numbers} | {
                name: [cell for part in parts for cell in part[name]] for name in parts[0]
            }
        columns: dict[str, list[Any]] = {
            name: [] for name in ("player", "state", "value", "action", "probability")
        }
        for name, policy, values in zip(self.game.players, self.policies, self.values):
            states = policy.space.choices(policy.player)[0][policy.probabilities > 0]
            own = policy_columns(policy) | {
                "player": [name] * len(states),
                "value": values[states].tolist(),
            }
            for heading, column in columns.items():
                column += own[heading]
        return columns

    def __repr__(self) -> str:
        return (
            f"Solution(start_values={self.start_values}, gap={self.gap:.1e}, "
            f"states={self.values.shape[1]}, method={self.method!r}, iterations={self.iterations})"
        )


def solve(
    game: Game,
    *,
    method: str | None = None,
    tolerance: float | None = None,
    horizon: int | None = None,
    max_iterations: int | None = None,
    time_limit: float | None = None,
    progress: bool = True,
) -> Solution:
    """Optimal policies of an MDP or a zero-sum game, or a stationary equilibrium of any other.

    `tolerance` bounds the gap, in units of reward. By default the answer is about as exact as
    rounding allows. With a `horizon`, play stops after that many steps. At `max_iterations`, or after
    `time_limit` seconds, this raises a `LimitError` whose `best` is the best solution so far.

    >>> import games
    >>> game = games.soccer()
    >>> print(solve(game).values[0, game.index(((1, 3), (2, 1), 0))].round(6))
    0.218484
    """
    require_game(game)
    if horizon is not None:
        horizon = validation.whole_number("horizon", horizon, least=1)
    totals = constant_sum(game) if horizon is None else None
    method = _chosen_method(game, method, horizon, totals is not None)
    if max_iterations is None:
        max_iterations = horizon or MAX_ITERATIONS

    def labelled(plan: Plan) -> Solution:
        values = np.atleast_2d(plan.values)
        if totals is not None and len(values) == 1:
            values = np.array([plan.values, totals - plan.values])
        policies = policies_of(game.space, plan.strategies)
        return Solution(
            game, values, values @ game.initial, policies, plan.gap, method, run.iterations + 1
        )

    with Budget(tolerance, max_iterations, time_limit, progress) as run:
        try:
            if horizon is not None:
                steps = tuple(map(labelled, finite.solve_backward(game, horizon, run)))[::-1]
                return replace(steps[0], steps=steps)
            if method in mdp.METHODS:
                return labelled(mdp.solve_mdp(joint_model(game, 0), game.states, run, method))
            if method in zero_sum.METHODS:
                return labelled(zero_sum.solve_zero_sum(game, 0, run, method))
            return labelled(general_sum.solve_general_sum(game, run, method))
        except LimitError as error:
            error.best = run.best and replace(labelled(run.best), iterations=run.iterations)
            raise


def _chosen_method(
    game: Game, method: str | None, horizon: int | None, is_constant_sum: bool
) -> str:
    suitable: tuple[str, ...] = general_sum.METHODS
    if horizon is not None:
        suitable = finite.METHODS
    elif game.n_players == 1:
        suitable = mdp.METHODS
    elif is_constant_sum:
        suitable = zero_sum.METHODS + general_sum.METHODS
    if method is not None and method not in suitable:
        raise ValueError(f"for this game, method must be one of {suitable}, not {method!r}")
    return method or suitable[0]
