"""Zero-sum games, with any discount or none, and on average."""

from solvers.planners.zero_sum.duel import Duel
from solvers.planners.zero_sum.newton import METHODS
from solvers.planners.zero_sum.search import solve_zero_sum

__all__ = ["METHODS", "Duel", "solve_zero_sum"]
