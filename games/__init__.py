"""What is played: the game model, policies, and a catalog of games."""

from games.adapters.conversions import from_gymnasium, to_gymnasium, to_pettingzoo
from games.adapters.live import live
from games.catalog.couch import couch
from games.catalog.dynamic_location import dynamic_location
from games.catalog.grid_game import grid_game
from games.catalog.inventory import inventory
from games.catalog.lost_sales import lost_sales
from games.catalog.matrix import (
    battle_of_the_sexes,
    chicken,
    matching_pennies,
    matrix_game,
    prisoners_dilemma,
    rock_paper_scissors,
    stag_hunt,
)
from games.catalog.patrol import patrol
from games.catalog.pricing import pricing_duopoly
from games.catalog.queue import queue
from games.catalog.random import random_game
from games.catalog.repeated import repeated_game
from games.catalog.soccer import soccer
from games.catalog.windy_gridworld import windy_gridworld
from games.formats.loading import load, save, to_frame
from games.model.game import Dynamics, Game, mdp
from games.model.joint_policy import JointPolicy
from games.model.outline import Outline
from games.model.policy import Policy
from games.play.structure import (
    Coverage,
    coverage,
    reachable_states,
    recurrent_classes,
    transition_graph,
)

__all__ = [
    "Coverage",
    "Dynamics",
    "Game",
    "JointPolicy",
    "Outline",
    "Policy",
    "battle_of_the_sexes",
    "chicken",
    "couch",
    "coverage",
    "dynamic_location",
    "from_gymnasium",
    "grid_game",
    "inventory",
    "live",
    "load",
    "lost_sales",
    "matching_pennies",
    "matrix_game",
    "mdp",
    "patrol",
    "pricing_duopoly",
    "prisoners_dilemma",
    "queue",
    "random_game",
    "reachable_states",
    "recurrent_classes",
    "repeated_game",
    "rock_paper_scissors",
    "save",
    "soccer",
    "stag_hunt",
    "to_frame",
    "to_gymnasium",
    "to_pettingzoo",
    "transition_graph",
    "windy_gridworld",
]
