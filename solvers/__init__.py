"""What is optimal: matrix game solvers, planners, and exact measures of policies."""

from solvers.errors import SolverError
from solvers.evaluation import (
    BestResponse,
    Evaluation,
    best_response,
    evaluate,
    exploitability,
    nash_conv,
)
from solvers.planning import Solution, solve
from solvers.stage.matrix_games import MinimaxSolution, NashSolution, minimax, nash

__all__ = [
    "BestResponse",
    "Evaluation",
    "MinimaxSolution",
    "NashSolution",
    "Solution",
    "SolverError",
    "best_response",
    "evaluate",
    "exploitability",
    "minimax",
    "nash",
    "nash_conv",
    "solve",
]
