"""Seeded random games, for tests and benchmarks of a method."""

import math
from collections.abc import Sequence

import numpy as np

from games.model.game import Game
from games.storage import validation
from games.storage.flat import Integers, Outcomes, full_layout
from games.storage.space import Space


def random_game(
    states: int = 10,
    actions: Sequence[int] = (3, 3),
    *,
    successors: int = 3,
    zero_sum: bool = False,
    discount: float = 0.9,
    seed: int = 0,
) -> Game:
    """A game with `actions[player]` actions in each state, and rewards uniform from -1 to 1.

    Each joint action leads to `successors` different states (all, if there are fewer), with
    probabilities uniform on the simplex. Play starts anywhere. One seed gives one game.

    >>> random_game(50, [4], seed=1)
    Game('random_game', players=1, states=50, actions=(4,), discount=0.9)
    """
    n_states = validation.whole_number("states", states, least=1)
    if np.ndim(actions) != 1 or not len(actions):
        raise ValueError(f"actions must hold a count for each player, not {actions!r}")
    n_actions = [validation.whole_number("each of actions", n, least=1) for n in actions]
    if zero_sum and len(n_actions) != 2:
        raise ValueError(f"zero_sum needs two players, but actions has {len(n_actions)}")
    width = min(validation.whole_number("successors", successors, least=1), n_states)
    n_rows = n_states * math.prod(n_actions)
    validation.catalog_size("this random game", n_rows * width)

    rng = np.random.default_rng(validation.whole_number("seed", seed))
    rewards = rng.uniform(-1, 1, (n_rows, len(n_actions)))
    if zero_sum:
        rewards[:, 1] = -rewards[:, 0]
    outcomes = Outcomes(
        start=np.arange(n_rows + 1) * width,
        probability=rng.dirichlet(np.ones(width), n_rows).ravel(),
        next_state=_distinct_draws(rng, n_states, n_rows, width).ravel(),
        rewards=np.repeat(rewards, width, axis=0),
    )
    space = Space(range(n_states), tuple(map(range, n_actions)), full_layout(n_states, n_actions))
    return Game(space, outcomes, np.full(n_states, 1 / n_states), discount, "random_game")


def _distinct_draws(rng: np.random.Generator, n_states: int, n_rows: int, width: int) -> Integers:
    """Rows of different states, without ever shuffling all states for each row."""
    # Spreading sorted draws apart makes them distinct; turning each row treats all states alike.
    draws = np.sort(rng.integers(n_states - width + 1, size=(n_rows, width)), axis=1)
    return (draws + np.arange(width) + rng.integers(n_states, size=(n_rows, 1))) % n_states
