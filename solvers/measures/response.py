"""The best that one player can do against the policies of the others."""

from dataclasses import dataclass, replace

from games.model.game import Game, require_game
from games.model.policy import Policy
from games.storage import validation
from games.storage.flat import Floats
from solvers.criteria import Criterion, CriterionName, Horizon, TerminalValues, chosen_criterion
from solvers.measures.schedules import Play, strategies_by_step
from solvers.values import best_replies


@dataclass(frozen=True, eq=False, repr=False)
class BestResponse:
    """What `best_response` returns."""

    policy: Policy
    values: Floats
    """`[state]`, for the player who responds."""
    start_value: float
    steps: tuple[BestResponse, ...] = ()
    """With a horizon, the response at each step. The other fields are those of the first."""

    def __repr__(self) -> str:
        return f"BestResponse(player={self.policy.player}, start_value={self.start_value:.8g})"


def best_response(
    game: Game,
    policies: Play,
    player: int,
    *,
    criterion: CriterionName = None,
    horizon: int | None = None,
    terminal_values: TerminalValues = None,
) -> BestResponse:
    """The best that `player` can do in every state while the others follow `policies`.

    `policies` has an entry for each player, of which `player`'s own is ignored. With one opponent,
    that opponent's `Policy` or array alone will do. The options are those of `evaluate`.
    """
    goal = chosen_criterion(require_game(game), criterion, horizon, terminal_values)
    return response(game, goal, policies, validation.player_number(player, game.n_players))


def response(game: Game, criterion: Criterion, policies: Play, player: int) -> BestResponse:
    strategies = strategies_by_step(game, criterion, policies, player)
    steps = tuple(
        BestResponse(
            Policy(game.space, player, plan.strategies),
            plan.values,
            float(plan.values @ game.initial),
        )
        for plan in best_replies(game, criterion, strategies, player)
    )
    return replace(steps[0], steps=steps if isinstance(criterion, Horizon) else ())
