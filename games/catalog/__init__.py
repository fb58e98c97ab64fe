"""Ready-made games, by the names under which `games` offers them."""

from collections.abc import Callable

from games.catalog import matrix
from games.catalog.couch import couch
from games.catalog.dynamic_location import dynamic_location
from games.catalog.grid_game import grid_game
from games.catalog.inventory import inventory
from games.catalog.lost_sales import lost_sales
from games.catalog.patrol import patrol
from games.catalog.pricing import pricing_duopoly
from games.catalog.queue import queue
from games.catalog.random import random_game
from games.catalog.repeated import repeated_game
from games.catalog.soccer import soccer
from games.catalog.windy_gridworld import windy_gridworld
from games.model.game import Game

_BUILDERS: list[Callable[..., Game]] = [
    soccer,
    patrol,
    couch,
    grid_game,
    pricing_duopoly,
    repeated_game,
    inventory,
    lost_sales,
    queue,
    dynamic_location,
    windy_gridworld,
    matrix.matching_pennies,
    matrix.rock_paper_scissors,
    matrix.prisoners_dilemma,
    matrix.stag_hunt,
    matrix.chicken,
    matrix.battle_of_the_sexes,
    random_game,
]
CATALOG = {builder.__name__: builder for builder in _BUILDERS}
