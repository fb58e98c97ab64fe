"""All extreme equilibria of a small bimatrix game, from the vertices of its polytopes, in fractions.

A check can show that each equilibrium listed is one, but not that none is missing. In floating point,
ties decide that, so this is exact throughout.
"""

import math
from fractions import Fraction

import numpy as np
from numpy.typing import ArrayLike

from games.precision import OUTLIER
from games.storage.flat import Floats
from solvers.deadline import Deadline
from solvers.errors import SolverError
from solvers.stage.kernels.pivoting import POLYTOPE, Arithmetic, new_workspace
from solvers.stage.matrix_games import NashSolution, checked_equilibrium
from solvers.stage.payoffs import Payoffs, bimatrix


def can_list(rows: int, columns: int) -> bool:
    return math.comb(rows + columns, rows) <= math.comb(24, 12)


def all_nash(A: Payoffs, B: ArrayLike | None = None) -> list[NashSolution]:
    """Every extreme Nash equilibrium, from the highest sum of payoffs down. Up to about 12 by 12.

    All other equilibria are mixtures of these. Payoffs count as the decimals that they print as.

    >>> [solution.values for solution in all_nash([[4, 0], [3, 3]], [[4, 3], [0, 3]])]
    [(4.0, 4.0), (3.0, 3.0), (3.0, 3.0)]
    """
    payoffs = bimatrix(A, B)
    _, rows, columns = payoffs.shape
    if not can_list(rows, columns):
        raise ValueError(
            f"a {rows} by {columns} game has too many supports to list; the limit is that of "
            "12 by 12. solvers.best_nash handles larger games"
        )
    return extreme_equilibria(payoffs[0], payoffs[1], Deadline())


def extreme_equilibria(A: Floats, B: Floats, deadline: Deadline) -> list[NashSolution]:
    column_vertices, solutions = vertices_of(A, deadline), []
    for x, (played_rows, worse_columns) in vertices_of(B.T, deadline).items():
        deadline.require_time()
        for y, (played_columns, worse_rows) in column_vertices.items():
            if not (played_rows & worse_rows or played_columns & worse_columns):
                solution = checked_equilibrium(A, B, np.array(x, float), np.array(y, float))
                if solution is None:
                    raise SolverError("an exact equilibrium failed its check once it was rounded")
                solutions.append(solution)
    return sorted(solutions, key=lambda solution: -sum(solution.values))


def vertices_of(payoffs: Floats, deadline: Deadline) -> dict[tuple[Fraction, ...], tuple[int, int]]:
    """Each vertex as the column player's strategy, with bit sets of its support and the worse rows."""
    rows, columns = payoffs.shape
    # Decimals keep the ties that a user typed, unless a large offset makes their rounding matter.
    as_typed = np.abs(payoffs).max() / OUTLIER <= payoffs.max() / 2 - payoffs.min() / 2
    entries = [Fraction(repr(entry) if as_typed else entry) for entry in payoffs.ravel().tolist()]
    exact = np.array(entries).reshape(rows, columns)
    tableau = new_workspace(rows, columns, object).tableau(0, rows, columns, POLYTOPE)
    tableau.payoffs[:] = exact = (exact - exact.min()) / (exact.max() - exact.min() or 1)
    # By Hadamard's bound, a nudge this small breaks ties and reorders nothing else.
    unit = math.lcm(*(entry.denominator for entry in exact.flat))
    size = min(rows, columns) + 1
    nudge = Fraction(1, 2**32 * (2 * size * unit) ** (2 * size))
    arithmetic = Arithmetic._make([nudge, 0, math.inf, 0])
    tableau.load(arithmetic)

    vertices, seen = {}, {frozenset(tableau.basic.tolist())}
    waiting = [(tableau.cells, tableau.basic, tableau.nonbasic)]
    while waiting:
        deadline.require_time()
        cells, basic, nonbasic = waiting.pop()
        here = tableau._replace(cells=cells, basic=basic, nonbasic=nonbasic)
        point = np.empty(columns, object)
        here.read_point(False, point)
        if total := point.sum():
            positive = sum(
                1 << one for row, one in enumerate(basic.tolist()) if here.at(row, columns + 1)
            )
            vertices[tuple(point / total)] = positive % (1 << columns), positive >> columns
        for column in range(columns):
            row = here.leaving_row(column, arithmetic)
            basis = frozenset(basic.tolist()) ^ {int(basic[row]), int(nonbasic[column])}
            if basis not in seen:
                seen.add(basis)
                there = here._replace(
                    cells=cells.copy(), basic=basic.copy(), nonbasic=nonbasic.copy()
                )
                there.pivot(row, column)
                waiting.append((there.cells, there.basic, there.nonbasic))
    return vertices
