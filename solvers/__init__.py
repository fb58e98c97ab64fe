"""What is optimal: matrix game solvers, planners, and exact measures of policies."""

from solvers.errors import LimitError, SolverError, UnboundedError
from solvers.evaluation import (
    BestResponse,
    Evaluation,
    best_response,
    evaluate,
    exploitability,
    nash_conv,
)
from solvers.fictitious_play import (
    FictitiousPlay,
    IdenticalInterestGame,
    sampled_fictitious_play,
    states_as_players,
)
from solvers.planning import Solution, solve
from solvers.security import Security, security
from solvers.stage.matrix_games import MinimaxSolution, NashSolution, minimax, nash

__all__ = [
    "BestResponse",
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
    "best_response",
    "evaluate",
    "exploitability",
    "minimax",
    "nash",
    "nash_conv",
    "sampled_fictitious_play",
    "security",
    "solve",
    "states_as_players",
]
