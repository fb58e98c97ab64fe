"""The best that one player can do against the policies of the others."""

from dataclasses import dataclass

from games.model.game import Game, require_game
from games.model.policy import Policy, Profile, strategies_of
from games.storage import validation
from games.storage.flat import Floats
from solvers.bellman.rows import fold
from solvers.planners.mdp import solve_mdp


@dataclass(frozen=True, eq=False, repr=False)
class BestResponse:
    """What `best_response` returns."""

    policy: Policy
    values: Floats
    """`[state]`, for the player who responds."""
    start_value: float

    def __repr__(self) -> str:
        return f"BestResponse(player={self.policy.player}, start_value={self.start_value:.8g})"


def best_response(game: Game, policies: Profile, player: int) -> BestResponse:
    """The best that `player` can do in every state while the others follow `policies`.

    `policies` has an entry for each player, of which `player`'s own is ignored. With one opponent,
    that opponent's `Policy` or array alone will do.
    """
    require_game(game)
    player = validation.player_number(player, game.n_players)
    (model,) = fold(game, strategies_of(game.profile(policies, player)), player, [player])
    plan = solve_mdp(model, game.states)
    policy = Policy(game.space, player, plan.strategies)
    return BestResponse(policy, plan.values, float(plan.values @ game.initial))
