"""Games from Gymnasium's toy-text models, and environments from games."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from games.adapters import spaces
from games.adapters.environments import name_of
from games.adapters.extras import imported
from games.model.game import Game, require_game
from games.model.policy import PolicyLike
from games.storage import validation
from games.storage.flat import END, Outcomes, full_layout, offsets
from games.storage.space import Space

if TYPE_CHECKING:
    import gymnasium
    import pettingzoo

type Env = gymnasium.Env
type ParallelEnv = pettingzoo.ParallelEnv


def from_gymnasium(env: Env, *, discount: float) -> Game:
    """The MDP of an environment that lists its transitions in `P`, as FrozenLake and Taxi do.

    States and actions keep their numbers. A time limit is no part of the model.
    """
    gymnasium, core = imported("gymnasium", "gymnasium"), getattr(env, "unwrapped", env)
    name = name_of(env)
    learn = "learn it with marl.train(games.live(env, discount=...), ...)"
    if not hasattr(core, "P"):
        raise ValueError(f"{name} has no table P of its transitions; {learn}")
    if getattr(core, "fickle_passenger", False):
        raise ValueError(f"with a fickle passenger, the table P of {name} is incomplete; {learn}")
    layer = env
    while isinstance(layer, gymnasium.Wrapper):
        if not type(layer).__module__.endswith(("wrappers.common", "wrappers.rendering")):
            raise ValueError(
                f"the table P of {name} ignores its wrapper {type(layer).__name__}; "
                f"pass env.unwrapped, or {learn}"
            )
        layer = layer.env

    if not all(map(spaces.is_discrete, (core.observation_space, core.action_space))):
        raise ValueError(f"the table P of {name} needs Discrete states and actions; {learn}")
    states, actions = spaces.listed(core.observation_space), spaces.listed(core.action_space)
    rows = [core.P[state][action] for state in states for action in actions]
    probability, next_state, reward, done = np.array([one for row in rows for one in row], float).T
    following = np.where(done, END, next_state - states[0])
    if not np.all(done.astype(bool) | ((following >= 0) & (following < len(states)))):
        raise ValueError(
            f"the table P of {name} leads to a state outside {states[0]} to {states[-1]}"
        )
    sizes = list(map(len, rows))
    outcomes = Outcomes(offsets(sizes), probability.copy(), following, reward[:, None])
    space = Space(states, (actions,), full_layout(len(states), [len(actions)]))
    starts = getattr(core, "initial_state_distrib", getattr(core, "isd", None))
    if starts is None:
        raise ValueError(
            f"{name} has no initial_state_distrib to say where it starts; set that on env.unwrapped"
        )
    return Game(space, outcomes, validation.initial(space, starts), discount, name)


def to_gymnasium(
    game: Game,
    *,
    player: int = 0,
    opponents: PolicyLike | Sequence[PolicyLike | None] | None = None,
    episode_length: int | None = None,
) -> Env:
    """A `gymnasium.Env` for one seat. The others follow `opponents`, or else play uniformly.

    Observations and actions are indices into `game.states` and `game.actions[player]`.
    """
    require_game(game)
    player = validation.player_number(player, game.n_players)
    uniform = list(map(game.policy, range(game.n_players)))
    policies = game.profile(uniform if opponents is None else opponents, player)
    module = imported("games.adapters.gymnasium_env", "gymnasium")
    return module.GameEnv(game, player, policies, episode_length)


def to_pettingzoo(game: Game, *, episode_length: int | None = None) -> ParallelEnv:
    """A `pettingzoo.ParallelEnv` with an agent for each player, numbered as in `to_gymnasium`."""
    require_game(game)
    module = imported("games.adapters.pettingzoo_env", "pettingzoo")
    return module.ParallelGameEnv(game, episode_length)
