"""The tableau that both the simplex method and Lemke-Howson pivot on.

It describes the polytope {z >= 0 : (1 + payoffs) z <= 1} for payoffs scaled to [0, 1], or else a
cone, {z >= 0 : payoffs z <= 0}, that its last row cuts off at 1. Slack columns are left out, which
halves the work. The same source runs compiled on floats and interpreted on decimals or fractions.
"""

import math
from collections.abc import Iterator
from decimal import Context, Decimal, getcontext
from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled, inlined, kernel, lanes
from games.compilation.interrupts import heed_interrupts
from games.compilation.lanes import WIDTH
from games.precision import NOISE
from games.storage.flat import Floats, Integers

NONE = -1
_WIDTH_BITS = WIDTH.bit_length() - 1

# The kinds of tableau: for Lemke-Howson, for minimax, and for correlated equilibria.
POLYTOPE, PROGRAM, CONE = range(3)

# Unrelated amounts by which to move the right-hand sides, so that no two ratios tie and no path
# cycles. This does the job of the lexicographic rule, with one extra column.
_NUDGES = np.random.default_rng(0).integers(2**20, 2**21, size=4096)


class Arithmetic(NamedTuple):
    """The thresholds that one attempt works with. Decimals or fractions may stand for floats."""

    nudge: float  # the unit of _NUDGES
    noise: float  # what is smaller than this counts as zero
    unsafe_pivot: float  # what is larger than this cancels too many digits
    variant: int  # selects the nudges, so that attempts take different paths


@inlined
def float_arithmetic(attempt: int) -> Arithmetic:
    return Arithmetic(2.0**-58 * (1 << attempt % 6), NOISE / 10, 1e3 / (1 + attempt) ** 2, attempt)


@inlined
def _strip_and_lane(column: int) -> tuple[int, int]:
    """`divmod(column, WIDTH)`, in two instructions."""
    return column >> _WIDTH_BITS, column & (WIDTH - 1)


@inlined
def _aligned(numbers: Floats, start: int) -> int:
    """The first place from `start` on at which lanes lie within one cache line."""
    place_in_memory = int(np.int64(numbers.ctypes.data)) // 8 + start  # a float takes 8 bytes
    return start + _strip_and_lane(-place_in_memory)[1]


@compiled
class Tableau(NamedTuple):
    """Variables are numbered with the columns of the payoffs first, then the slacks of its rows.

    It has a row for each basic variable and one for the objective, and after the columns of the
    nonbasic variables two right-hand sides: the nudged one and the true one. The columns lie in
    strips of `WIDTH`, so that a pivot runs through memory once, and through each strip in lanes. Searches
    avoid branches, since a processor cannot predict where they will succeed.
    """

    payoffs: Floats
    cells: Floats  # [strip, row, lane]
    slopes: Floats  # [column]: the square of how steeply the objective rises along its edge
    rates: Floats  # [row], scratch for the column of a pivot
    basic: Integers
    nonbasic: Integers
    marks: Integers  # [variable], scratch
    kind: int

    def at(self, row: int, column: int) -> float:
        strip, lane = _strip_and_lane(column)
        return self.cells[strip, row, lane]

    def load(self, arithmetic: Arithmetic) -> None:
        """Start at the origin, with the objective of maximising the sum of z."""
        cells, (rows, columns) = self.cells, self.payoffs.shape
        one = arithmetic.nudge / arithmetic.nudge
        lift = 0 * one if self.kind == CONE else one
        for strip in range(len(cells)):
            first, place, length = strip * WIDTH, strip * (rows + 1) * WIDTH, lanes.all_of(2 * one)
            nudged, true = lanes.one_at(columns - first), lanes.one_at(columns + 1 - first)
            for row in range(rows):
                side = one if row == rows - 1 else lift
                amount = int(_NUDGES[(row + 61 * arithmetic.variant) % len(_NUDGES)])
                start = row * columns + first
                entries = lanes.read_some(self.payoffs, start, columns - first, -lift) + lift
                lanes.write(
                    cells,
                    place + row * WIDTH,
                    entries + true * side + nudged * (side + arithmetic.nudge * amount),
                )
                length = length + entries * entries
            costs = lanes.first_ones(columns - first)
            lanes.write(cells, place + rows * WIDTH, costs * -one)
            lanes.write(self.slopes, first, costs / length)
        for row in range(rows):
            self.basic[row] = columns + row
        for column in range(columns):
            self.nonbasic[column] = column

    def enter(self, column: int, arithmetic: Arithmetic) -> int:
        """Walk the edge along which the variable of `column` grows; return the one that leaves."""
        row = self.leaving_row(column, arithmetic)
        if row == NONE:
            return NONE
        leaving, unsafe = self.basic[row], self.at(row, column) > arithmetic.unsafe_pivot
        self.pivot(row, column)
        if unsafe:  # reaching the same vertex afresh sheds the error gathered so far
            for variable in self.basic:
                self.marks[variable] = True
            for variable in self.nonbasic:
                self.marks[variable] = False
            reach_marked_basis(self, arithmetic)
        return leaving

    def column_of(self, variable: int) -> int:
        """It is 0 if rounding has broken the path, and the check of its end will say so."""
        found = 0
        for column in range(len(self.nonbasic)):
            found = column if self.nonbasic[column] == variable else found
        return found

    def steepest_column(self, arithmetic: Arithmetic) -> int:
        """The one whose edge gains the most for its length (Goldfarb and Reid 1977), or NONE."""
        slopes, best = lanes.read(self.slopes, 0), len(self.slopes)
        for first in range(WIDTH, len(self.slopes), WIDTH):
            slopes = lanes.larger(slopes, lanes.read(self.slopes, first))
        steepest = lanes.greatest(slopes)
        for first in range(0, len(self.slopes), WIDTH):
            lane = lanes.place_of(lanes.read(self.slopes, first), steepest)
            best = min(best, first + lane if lane < WIDTH else best)
        gains = best < len(self.nonbasic) and self.at(len(self.basic), best) < -arithmetic.noise
        return best if gains else NONE

    def leaving_row(self, column: int, arithmetic: Arithmetic) -> int:
        """The row whose variable reaches zero first as that of `column` grows, or NONE."""
        nudged, least_room = len(self.nonbasic), arithmetic.nudge * arithmetic.nudge
        leaving, fastest = NONE, 0 * least_room
        for row in range(len(self.basic)):
            rate = self.at(row, column)
            speed = (rate > arithmetic.noise) * rate / max(self.at(row, nudged), least_room)
            leaving += (row - leaving) * (speed > fastest)
            fastest = max(fastest, speed)
        return leaving

    def pivot(self, row: int, column: int) -> None:
        """Exchange the basic variable of `row` for the nonbasic one of `column`."""
        cells, rates, has_objective = self.cells, self.rates, self.kind != POLYTOPE
        height = len(self.basic) + has_objective
        for other in range(height):
            rates[other] = self.at(other, column)
        scale = 1 / rates[row]
        for strip in range(len(cells)):
            place = strip * cells.shape[1] * WIDTH
            # With this 1, the same subtraction also turns the pivot's column into that of the leaver.
            unit = lanes.one_at(column - strip * WIDTH)
            leading = (lanes.read(cells, place + row * WIDTH) + unit) * scale
            entries = leading - unit
            length = entries * entries + lanes.first_ones(WIDTH)
            for other in range(height):
                entries = lanes.read(cells, place + other * WIDTH) - leading * rates[other]
                lanes.write(cells, place + other * WIDTH, entries)
                if has_objective:
                    length = length + entries * entries
            lanes.write(cells, place + row * WIDTH, leading - unit)
            if has_objective:
                gains = lanes.smaller(entries, lanes.first_ones(0))
                lanes.write(self.slopes, strip * WIDTH, gains * gains / length)
        self.basic[row], self.nonbasic[column] = self.nonbasic[column], self.basic[row]

    def read_point(self, nudged: bool, point: Floats) -> None:
        """Write the present vertex to `point`, for the nudged right-hand side or the true one."""
        columns = len(self.nonbasic)
        for column in range(columns):
            point[column] = 0
        for row in range(len(self.basic)):  # a slack adds 0 to the last entry
            level = self.at(row, columns if nudged else columns + 1) * (self.basic[row] < columns)
            point[min(self.basic[row], columns - 1)] += level

    def read_prices(self, prices: Floats) -> None:
        """Write the dual solution, one price for each row of the payoffs, to `prices`."""
        rows, columns = len(self.basic), len(self.nonbasic)
        for row in range(rows):
            self.rates[row + 1] = 0
        for column in range(columns):
            self.rates[max(self.nonbasic[column] - columns + 1, 0)] = self.at(rows, column)
        for row in range(rows):
            prices[row] = self.rates[row + 1]


@kernel
def reach_marked_basis(tableau: Tableau, arithmetic: Arithmetic) -> None:
    """From the origin, make the marked variables basic, by the largest pivots."""
    wanted = tableau.marks
    tableau.load(arithmetic)
    for pivots in range(len(wanted)):
        heed_interrupts(pivots * tableau.payoffs.size, tableau.payoffs.size)
        largest, best_row, best_column = 0.0, NONE, NONE
        for row in range(len(tableau.basic)):
            if not wanted[tableau.basic[row]]:
                for column in range(len(tableau.nonbasic)):
                    size = abs(tableau.at(row, column)) * wanted[tableau.nonbasic[column]]
                    if size > largest:
                        largest, best_row, best_column = size, row, column
        if best_row == NONE:
            return
        tableau.pivot(best_row, best_column)


@compiled
class Workspace(NamedTuple):
    """Memory for two tableaux and a spare matrix, so that a solve allocates nothing."""

    numbers: Floats
    variables: Integers
    spare: Floats
    unit: float  # the least that payoffs in play count as, which a game's rewards may set

    def tableau(self, which: int, rows: int, columns: int, kind: int) -> Tableau:
        variables, numbers = which * 2 * (rows + columns), which * (len(self.numbers) // 2)
        n_strips, _ = _strip_and_lane(columns + 1 + WIDTH)
        cells = _aligned(self.numbers, numbers + rows * columns)
        slopes = cells + n_strips * (rows + 1) * WIDTH
        return Tableau(
            block(self.numbers, numbers, (rows, columns)),
            block(self.numbers, cells, (n_strips, rows + 1, WIDTH)),
            block(self.numbers, slopes, (n_strips * WIDTH,)),
            block(self.numbers, slopes + n_strips * WIDTH, (rows + 1,)),
            block(self.variables, variables, (rows,)),
            block(self.variables, variables + rows, (columns,)),
            block(self.variables, variables + rows + columns, (rows + columns,)),
            kind,
        )


def new_workspace(
    rows: int | Integers, columns: int | Integers, dtype: type = float, unit: float = 0.0
) -> Workspace:
    """A workspace for games of this size, or of any of these sizes if they are arrays."""
    cells, variables = (rows + WIDTH + 2) * (columns + WIDTH + 2), rows + columns
    if isinstance(cells, np.ndarray):
        cells, variables = int(cells.max()), int(np.asarray(variables).max())
    return Workspace(
        np.empty(4 * cells, dtype), np.empty(4 * variables, np.int64), np.empty(cells, dtype), unit
    )


def precise_pivot_limit(tableau: Tableau) -> int:
    """Plenty for a small game, and a minute or so for a large one."""
    return max(20_000_000 // tableau.payoffs.size // (1 + getcontext().prec // 200), 1)


def precise_arithmetics(payoffs: Floats) -> Iterator[tuple[Context, Arithmetic]]:
    """For decimals with ever more digits, from as many as it takes to tell these payoffs apart."""
    sizes = np.log10(np.abs(payoffs[payoffs != 0]))
    for attempt in range(3):
        digits = (40 + int(np.ptp(sizes) if len(sizes) else 0)) * 3**attempt
        nudge, noise = Decimal(f"1e-{digits}"), Decimal(f"1e-{2 * digits}")
        yield Context(prec=4 * digits), Arithmetic._make([nudge, noise, math.inf, attempt])


def precise_tableau(payoffs: Floats, kind: int) -> Tableau:
    """A tableau of decimals. Unless it is a cone's, the payoffs are scaled from 0 to 1."""
    entries, (rows, columns) = np.vectorize(Decimal, [object])(payoffs), payoffs.shape
    if kind != CONE:
        entries = (entries - entries.min()) / (entries.max() - entries.min() or 1)
    tableau = new_workspace(rows, columns, object).tableau(0, rows, columns, kind)
    tableau.payoffs[:] = entries
    return tableau


def as_strategy(weights: np.ndarray) -> Floats:
    """Decimal weights as probabilities. What rounds to no float at all is 0."""
    kept = np.maximum(weights, 0)
    return (kept / (kept.sum() or 1)).astype(float)
