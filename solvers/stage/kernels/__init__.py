"""The compiled solvers of one matrix game. Learners' stage rules use just the names listed here."""

from solvers.stage.kernels.certificate import extremes, normalise
from solvers.stage.kernels.incentives import dot
from solvers.stage.kernels.lemke_howson import ANY_LABEL, solve_nash, transpose
from solvers.stage.kernels.mediator import (
    CorrelatedWorkspace,
    correlated_workspace,
    solve_correlated,
)
from solvers.stage.kernels.objectives import OBJECTIVES, objective_number
from solvers.stage.kernels.pivoting import Workspace, new_workspace
from solvers.stage.kernels.preference import solve_preferred_nash
from solvers.stage.kernels.pure import largest, share_among_best
from solvers.stage.kernels.simplex import solve_minimax
from solvers.stage.kernels.support import SUPPORT_SIZE, remember_support, solve_on_support

__all__ = [
    "ANY_LABEL",
    "OBJECTIVES",
    "SUPPORT_SIZE",
    "CorrelatedWorkspace",
    "Workspace",
    "correlated_workspace",
    "dot",
    "extremes",
    "largest",
    "new_workspace",
    "normalise",
    "objective_number",
    "remember_support",
    "share_among_best",
    "solve_correlated",
    "solve_minimax",
    "solve_nash",
    "solve_on_support",
    "solve_preferred_nash",
    "transpose",
]
