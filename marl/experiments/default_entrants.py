"""Who enters a tournament when nobody is named."""

from games.model.game import Game
from marl import algorithms
from marl.learners.fixed import random_play
from marl.learners.optimistic import optimistic_vi
from marl.learners.recipes import Algorithm
from marl.learners.sfpl import sfpl


def default_entrants(game: Game) -> dict[str, Algorithm]:
    """The learners that suit this kind of game, and random play as a baseline."""
    entrants = {"Q": algorithms.q_learning(), "SARSA": algorithms.sarsa()}
    if game.n_players == 1:
        entrants["Q(λ)"] = algorithms.q_learning(trace_decay=0.7)
        entrants["SFPL"] = sfpl()
    else:
        entrants["minimax-Q"] = algorithms.minimax_q()
        entrants["minimax-SARSA"] = algorithms.minimax_sarsa()
    if game.is_zero_sum:
        entrants["minimax-Q(λ)"] = algorithms.minimax_q(trace_decay=0.7)
    elif game.n_players == 2:
        entrants["Nash-Q"] = algorithms.nash_q()
        entrants["Nash-SARSA"] = algorithms.nash_sarsa()
    if game.n_players == 1 or game.is_zero_sum:
        entrants["optimistic VI"] = optimistic_vi()
    return entrants | {"random": random_play()}
