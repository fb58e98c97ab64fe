from .agent import Agent, Seat, Step, compiled, seats
from .algorithms import (
    correlated_q,
    expected_sarsa,
    foe_q,
    friend_q,
    joint_action_learner,
    minimax_q,
    minimax_sarsa,
    nash_q,
    nash_sarsa,
    q_learning,
    sarsa,
    temporal_difference,
    watkins_q,
    wolf_phc,
)
from .experiments.results import Results
from .experiments.sweeps import sweep
from .experiments.tournament import tournament
from .learners.exploration import boltzmann
from .learners.fixed import fixed, random_play, scripted, tit_for_tat
from .learners.optimistic import optimistic_vi
from .learners.recipes import Algorithm
from .learners.rules.stage import Stage, StageRule
from .learners.schedules import Schedule, exponential_decay, linear_decay, visit_decay
from .learners.sfpl import sfpl
from .online.by_hand import Learner
from .reporting.boards import plot_grid, plot_pitch
from .saving import load, save
from .training.match import Match, train

__all__ = [
    "Agent",
    "Algorithm",
    "Learner",
    "Match",
    "Results",
    "Schedule",
    "Seat",
    "Stage",
    "StageRule",
    "Step",
    "boltzmann",
    "compiled",
    "correlated_q",
    "expected_sarsa",
    "exponential_decay",
    "fixed",
    "foe_q",
    "friend_q",
    "joint_action_learner",
    "linear_decay",
    "load",
    "minimax_q",
    "minimax_sarsa",
    "nash_q",
    "nash_sarsa",
    "optimistic_vi",
    "plot_grid",
    "plot_pitch",
    "q_learning",
    "random_play",
    "sarsa",
    "save",
    "scripted",
    "seats",
    "sfpl",
    "sweep",
    "temporal_difference",
    "tit_for_tat",
    "tournament",
    "train",
    "visit_decay",
    "watkins_q",
    "wolf_phc",
]
