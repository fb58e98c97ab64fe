"""Ready-made games, by the names under which `games` offers them."""

from collections.abc import Callable

from games.catalog import matrix
from games.catalog.random import random_game
from games.catalog.soccer import soccer
from games.game import Game

_BUILDERS: list[Callable[..., Game]] = [
    soccer,
    matrix.matching_pennies,
    matrix.rock_paper_scissors,
    matrix.prisoners_dilemma,
    matrix.stag_hunt,
    matrix.chicken,
    matrix.battle_of_the_sexes,
    random_game,
]
CATALOG = {builder.__name__: builder for builder in _BUILDERS}
