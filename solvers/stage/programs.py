"""What the stage solvers that model their problem in pulp have in common."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from games.storage import Floats
from solvers.errors import SolverError
from solvers.stage.certificate import normalise

_OPTIMAL, _INFEASIBLE = 1, -1
_TIGHT = {
    "gapRel": 0,
    "gapAbs": 0,
    "primal_feasibility_tolerance": 1e-10,
    "dual_feasibility_tolerance": 1e-10,
    "mip_feasibility_tolerance": 1e-9,
    "small_matrix_value": 1e-12,
}
# Near ties can leave HiGHS undecided. Whichever settings decide, the caller checks the answer.
_ATTEMPTS: list[dict[str, Any]] = [
    _TIGHT,
    _TIGHT | {"small_matrix_value": 1e-10, "presolve": "off"},
    _TIGHT | {"solver": "ipm"},
]


class Program:
    """A maximisation, for the user's pulp solver or else for HiGHS at its tightest tolerances."""

    def __init__(self, solver: Any) -> None:
        import pulp

        self._pulp, self._problem = pulp, pulp.LpProblem("stage", pulp.LpMaximize)
        self._count = 0
        self._solvers = [solver] if solver else [pulp.HiGHS(msg=False, **one) for one in _ATTEMPTS]

    def variable(
        self, low: float | None = None, high: float | None = None, kind: str = "Continuous"
    ) -> Any:
        self._count += 1
        return self._problem.add_variable(f"x{self._count}", low, high, kind)

    def distribution(self, size: int) -> list[Any]:
        variables = [self.variable(0, 1) for _ in range(size)]
        self.require(self._pulp.lpSum(variables) == 1)
        return variables

    def dot(self, weights: Floats, variables: Iterable[Any]) -> Any:
        terms = zip(weights.ravel().tolist(), variables)
        return self._pulp.lpSum(weight * variable for weight, variable in terms if weight)

    def require(self, *constraints: Any) -> None:
        for constraint in constraints:
            self._problem.addConstraint(constraint)

    def maximise(self, objective: Any) -> bool:
        """Return whether the program is feasible."""
        self._problem.setObjective(self._pulp.lpSum([objective]))
        for solver in self._solvers:
            result = self._problem.solve(solver)
            status = int(getattr(result, "status", result))  # pulp 4 wraps it
            if status in (_OPTIMAL, _INFEASIBLE):
                return status == _OPTIMAL
        raise SolverError(f"{type(solver).__name__} stopped with pulp's status {status}")


def probabilities(variables: Iterable[Any]) -> Floats:
    weights = np.array([variable.value() or 0.0 for variable in variables], dtype=float)
    if not weights.max() > 1e-9:
        raise SolverError("the solver's answer is not a probability distribution")
    normalise(weights)
    return weights
