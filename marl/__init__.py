"""How to learn a game: agents, the loop that trains them, and experiments that compare them."""

from marl.agent import Agent, Algorithm, Seat, Step, seats
from marl.algorithms import (
    minimax_q,
    minimax_sarsa,
    nash_q,
    nash_sarsa,
    q_learning,
    sarsa,
    temporal_difference,
)
from marl.experiments.pictures import plot_grid, plot_pitch
from marl.experiments.results import Results
from marl.experiments.tournament import tournament
from marl.learners.fixed import fixed, random_play, scripted
from marl.learners.sfpl import sfpl
from marl.match import Match, train
from marl.rules import Stage, StageRule
from marl.schedules import Schedule, exponential_decay, linear_decay, visit_decay
from solvers.compilation import compiled

__all__ = [
    "Agent",
    "Algorithm",
    "Match",
    "Results",
    "Schedule",
    "Seat",
    "Stage",
    "StageRule",
    "Step",
    "compiled",
    "exponential_decay",
    "fixed",
    "linear_decay",
    "minimax_q",
    "minimax_sarsa",
    "nash_q",
    "nash_sarsa",
    "plot_grid",
    "plot_pitch",
    "q_learning",
    "random_play",
    "sarsa",
    "scripted",
    "seats",
    "sfpl",
    "temporal_difference",
    "tournament",
    "train",
    "visit_decay",
]
