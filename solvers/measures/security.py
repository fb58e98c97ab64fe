"""What a player of a general-sum game can secure, if the other cares only for holding it down."""

from dataclasses import dataclass

import numpy as np

from games.model.game import Game, require_game
from games.model.policy import Policy, policies_of
from games.storage import validation
from games.storage.flat import Floats
from solvers.bellman.rows import joint_model
from solvers.budget import Budget
from solvers.criteria import criterion_of
from solvers.planners.stationary import solve_stationary


@dataclass(frozen=True, eq=False, repr=False)
class Security:
    """What `security` returns."""

    policy: Policy
    values: Floats
    """`[state]`"""
    start_value: float
    tables: tuple[Floats, ...]
    """For each state, `[own action, other's action]` over the legal ones: what minimax-Q learns."""
    gap: float

    def __repr__(self) -> str:
        return f"Security(player={self.policy.player}, start_value={self.start_value:.8g})"


def security(game: Game, player: int, *, tolerance: float | None = None) -> Security:
    """Solve the zero-sum game of `player`'s own rewards, in any game of two players.

    >>> import games
    >>> security(games.stag_hunt(), 0).policy[0]
    {'hare': 1.0}
    """
    require_game(game)
    if game.n_players != 2:
        raise ValueError(f"security needs a game of two players, not {game!r}")
    player = validation.player_number(player, 2)
    model, criterion = joint_model(game, player), criterion_of(game.discount)
    plan = solve_stationary(
        game, model.negated() if player else model, criterion, Budget(tolerance)
    )
    values = 0 - plan.values if player else plan.values
    entries = model.backups(values)
    by_state = zip(np.split(entries, model.row_start[1:-1]), np.diff(game.space.choice_start(0)))
    tables = tuple(table.reshape(n_rows, -1).swapaxes(0, player) for table, n_rows in by_state)
    policy = policies_of(game.space, plan.strategies)[player]
    return Security(policy, values, float(values @ game.initial), tables, plan.gap)
