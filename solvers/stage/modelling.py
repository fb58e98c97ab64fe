"""What the stage solvers that model their problem in pulp have in common."""

import math
from collections.abc import Iterable
from contextlib import ExitStack
from copy import copy
from typing import TYPE_CHECKING, Literal

import numpy as np

from games.compilation.interrupts import deferred_interrupt
from games.precision import NOISE, TOLERANCE
from games.storage.flat import Floats
from solvers.deadline import Deadline
from solvers.errors import LimitError, SolverError
from solvers.stage.kernels.certificate import normalise

if TYPE_CHECKING:
    import pulp
    from highspy import cb

type Solver = pulp.LpSolver
type Variable = pulp.LpVariable
type Expression = pulp.LpAffineExpression
type _Options = dict[str, float | str]

_TIGHT: _Options = {
    "gapRel": 0,
    "gapAbs": 0,
    "primal_feasibility_tolerance": TOLERANCE / 10,
    "dual_feasibility_tolerance": TOLERANCE / 10,
    "mip_feasibility_tolerance": TOLERANCE,
    "small_matrix_value": NOISE,
}
# Near ties can leave HiGHS undecided. Whichever settings decide, the caller checks the answer.
_ATTEMPTS: list[_Options] = [
    _TIGHT,
    _TIGHT | {"small_matrix_value": TOLERANCE / 10, "presolve": "off"},
    _TIGHT | {"solver": "ipm"},
]


class Program:
    """A maximisation, for the user's pulp solver or else for HiGHS at its tightest tolerances."""

    def __init__(self, solver: Solver | None, deadline: Deadline | None = None) -> None:
        import pulp

        self._pulp, self._problem = pulp, pulp.LpProblem("stage", pulp.LpMaximize)
        self._count, self._solver, self._deadline = 0, solver, deadline or Deadline()

    def variable(
        self,
        low: float | None = None,
        high: float | None = None,
        kind: Literal["Continuous", "Integer"] = "Continuous",
    ) -> Variable:
        self._count += 1
        return self._problem.add_variable(f"x{self._count}", low, high, kind)

    def distribution(self, size: int) -> list[Variable]:
        variables = [self.variable(0, 1) for _ in range(size)]
        self.require(self._pulp.lpSum(variables) == 1)
        return variables

    def dot(self, weights: Floats, variables: Iterable[Variable]) -> Expression:
        terms = zip(weights.ravel().tolist(), variables)
        return self._pulp.lpSum(weight * variable for weight, variable in terms if weight)

    def require(self, *constraints: Expression) -> None:
        for constraint in constraints:
            self._problem.addConstraint(constraint)

    def maximise(self, objective: Expression | Variable) -> bool:
        """Return whether the program is feasible."""
        self._problem.setObjective(self._pulp.lpSum([objective]))
        statuses = self._pulp.LpSolveStatus
        for options in [{}] if self._solver else _ATTEMPTS:
            self._deadline.require_time()
            with ExitStack() as stack:
                solver = copy(self._solver) or _highs(
                    options, stack.enter_context(deferred_interrupt())
                )
                if self._deadline.left < (solver.timeLimit or math.inf):
                    solver.timeLimit = max(self._deadline.left, 0)
                status = self._problem.solve(solver).status
            if status in (statuses.Optimal, statuses.Infeasible):
                return status == statuses.Optimal
            if status == statuses.TimeLimit:
                self._deadline.require_time()
                raise LimitError(f"{type(solver).__name__} reached its time limit")
        raise SolverError(f"{type(solver).__name__} stopped with pulp's status {status.name}")


def _highs(options: _Options, pressed: list[bool]) -> Solver:
    """HiGHS stops at Ctrl-C only if it is told to, when it calls back."""
    import pulp
    from highspy import cb

    Kind = cb.HighsCallbackType

    def stop_if_pressed(
        kind: int, message: str, progress: object, answer: cb.HighsCallbackInput, _: None
    ) -> None:
        answer.user_interrupt = bool(pressed)

    kinds = [Kind.kCallbackSimplexInterrupt, Kind.kCallbackIpmInterrupt, Kind.kCallbackMipInterrupt]
    return pulp.HiGHS(
        msg=False, callbackTuple=(stop_if_pressed, None), callbacksToActivate=kinds, **options
    )


def probabilities(variables: Iterable[Variable]) -> Floats:
    weights = np.array([variable.value() or 0.0 for variable in variables], dtype=float)
    if not weights.max() > TOLERANCE:
        raise SolverError("the solver's answer is not a probability distribution")
    normalise(weights)
    return weights
