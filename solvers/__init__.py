"""What is optimal: matrix game solvers, planners, and exact measures of policies."""

from solvers.errors import LimitError, SolverError, UnboundedError
from solvers.measures.evaluation import Evaluation, evaluate
from solvers.measures.regret import exploitability, nash_conv
from solvers.measures.response import BestResponse, best_response
from solvers.measures.security import Security, security
from solvers.planners.fictitious_play import (
    FictitiousPlay,
    IdenticalInterestGame,
    sampled_fictitious_play,
    states_as_players,
)
from solvers.solution import Solution
from solvers.solving import solve
from solvers.stage.correlated import CorrelatedSolution, correlated
from solvers.stage.enumeration import all_nash
from solvers.stage.matrix_games import MinimaxSolution, NashSolution, minimax, nash
from solvers.stage.selection import best_nash, stackelberg

__all__ = [
    "BestResponse",
    "CorrelatedSolution",
    "Evaluation",
    "FictitiousPlay",
    "IdenticalInterestGame",
    "LimitError",
    "MinimaxSolution",
    "NashSolution",
    "Security",
    "Solution",
    "SolverError",
    "UnboundedError",
    "all_nash",
    "best_nash",
    "best_response",
    "correlated",
    "evaluate",
    "exploitability",
    "minimax",
    "nash",
    "nash_conv",
    "sampled_fictitious_play",
    "security",
    "solve",
    "stackelberg",
    "states_as_players",
]
