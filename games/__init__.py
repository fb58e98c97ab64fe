"""What is played: the game model, policies, and a catalog of games."""

from games.catalog.matrix import (
    battle_of_the_sexes,
    chicken,
    matching_pennies,
    matrix_game,
    prisoners_dilemma,
    rock_paper_scissors,
    stag_hunt,
)
from games.catalog.random import random_game
from games.catalog.soccer import soccer
from games.game import Game, mdp
from games.policy import Policy

__all__ = [
    "Game",
    "Policy",
    "battle_of_the_sexes",
    "chicken",
    "matching_pennies",
    "matrix_game",
    "mdp",
    "prisoners_dilemma",
    "random_game",
    "rock_paper_scissors",
    "soccer",
    "stag_hunt",
]
