"""Stationary equilibria of games that are neither MDPs nor zero-sum."""

from solvers.planners.general_sum.search import METHODS, solve_general_sum

__all__ = ["METHODS", "solve_general_sum"]
