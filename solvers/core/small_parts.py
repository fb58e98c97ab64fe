"""Compiled sweeps that solve a small component, and then bound its error.

The bound rests on one check: with the errors added to the values, no reply to the strategies found
earns as much as they say, and with the errors taken off, none concedes as little. It holds strictly,
so play cannot go round for ever at no cost. A state's moves to itself are summed in closed form, and
a row that only stays and pays nothing is worth 0.
"""

from typing import NamedTuple

import numpy as np

from games.compilation import block, compiled, inlined, kernel
from games.precision import NOISE, ROUNDING, TINY
from games.storage.flat import Floats, Integers, read_only
from solvers.bellman.graph import Components
from solvers.bellman.rows import Model
from solvers.core.following import NO_ROW, Follower
from solvers.stage.kernels.pivoting import Workspace
from solvers.stage.kernels.simplex import solve_minimax

# What is known of each row of the state at hand, over the outcomes that leave that state.
_PAID, _LEAVING, _ROUNDING, _DOUBT, _STAGE = range(5)

_VALUE, _ERROR = range(2)

_FEWEST_SWEEPS = 64
_LOOSENESS = 0.003  # the share of a full sweep's change to which its rows are followed
_FOLLOWING_COST = 0.2  # of one such sweep, in full ones
_LEAST_PART = 1000  # states; a copy takes along the next components, to be worth its overhead


@compiled
class Effort(NamedTuple):
    residual: float  # that may be left
    spare_work: float  # what a part's own solver costs beyond 40 sweeps, in sweeps of one state
    least_part: int

    def sweeps(self, size: int) -> int:
        """How many to try on a component with this many states."""
        sweeps = 40 + int(self.spare_work / max(size, self.least_part))
        return sweeps if size == 1 or sweeps >= _FEWEST_SWEEPS else 0


def effort_for(model: Model, residual: float, has_matrices: bool) -> Effort:
    outcomes = 1e6 if model.leak == 0 else 3e5 if has_matrices else 5e5
    per_state = model.outcome_start[-1] / model.n_states
    return Effort(residual, outcomes / per_state, min(model.n_states, _LEAST_PART))


@compiled
class Progress(NamedTuple):
    model: Model
    choice_start: Integers  # [side, state + 1]
    known: Floats  # [state + 1]: a value and its error, after the zeros of the episode's end
    strategies: Floats
    rows: Floats  # [_PAID and so on, row of the state at hand]

    def shape(self, state: int) -> tuple[int, int]:
        starts, last = self.choice_start, len(self.choice_start) - 1
        height = starts[0, state + 1] - starts[0, state]
        return height, starts[last, state + 1] - starts[last, state] if last else 1

    def weigh(self, state: int, with_doubts: bool) -> None:
        model, first = self.model, self.model.row_start[state]
        for row in range(first, model.row_start[state + 1]):
            future = leaving = size = error = 0.0
            for outcome in range(model.outcome_start[row], model.outcome_start[row + 1]):
                target = model.next_state[outcome]
                chance = model.probability[outcome] if target != state else 0.0
                earned = chance * self.known[target + 1, _VALUE]
                future, leaving, size = future + earned, leaving + chance, size + abs(earned)
                error += chance * self.known[target + 1, _ERROR] if with_doubts else 0.0
            size, place = abs(model.reward[row]) + model.discount * size, row - first
            self.rows[_PAID, place] = model.reward[row] + model.discount * future
            self.rows[_LEAVING, place] = model.leak + model.discount * leaving
            self.rows[_ROUNDING, place] = model.rounding(row) * (size + error)
            if with_doubts:
                self.rows[_DOUBT, place] = model.doubt[row] + model.discount * error

    def reply(self, place: int) -> tuple[float, float, float]:
        """What one row is worth if it is played until play moves on, its rounding, and its doubt."""
        return _until_leaving(
            self.rows[_PAID, place],
            self.rows[_LEAVING, place],
            self.rows[_ROUNDING, place],
            self.rows[_DOUBT, place],
        )

    def mixed_reply(self, first: int, stride: int, chances: Floats) -> tuple[float, float, float]:
        paid = leaving = rounding = doubt = 0.0
        for action in range(len(chances)):
            chance, place = chances[action], first + action * stride
            paid += chance * self.rows[_PAID, place]
            leaving += chance * self.rows[_LEAVING, place]
            rounding += chance * self.rows[_ROUNDING, place]
            doubt += chance * self.rows[_DOUBT, place]
        return _until_leaving(paid, leaving, rounding, doubt)

    def choose(self, state: int) -> tuple[float, float]:
        """Where one side alone has a choice. Return the value, and its rounding."""
        height, width = self.shape(state)
        sign, best, most = 1.0 if width == 1 else -1.0, 0, -np.inf
        for place in range(height * width):
            value = sign * self.reply(place)[0]
            best += (place - best) & -int(np.int64(value > most))
            most = max(most, value)
        chooser = self.choice_start[0 if width == 1 else 1, state]
        for place in range(height * width):
            self.strategies[chooser + place] = place == best
        return self.reply(best)[:2]

    def tell(self, follower: Follower, place: int, state: int, column: int) -> None:
        """Which row is played in the state at hand, if only one side chooses."""
        (height, width), row = self.shape(state), 0
        if min(height, width) > 1:
            follower.note(place, state, column, NO_ROW, 0.0)
            return
        chooser = self.choice_start[0 if width == 1 else 1, state]
        for other in range(height * width):
            row += other * int(self.strategies[chooser + other])
        first = self.model.row_start[state]
        follower.note(place, state, column, first + row, self.rows[_LEAVING, row])

    def least_error(self, state: int) -> tuple[float, float, float]:
        """The least that passes the check, and how much of it is regret and how much rounding."""
        (height, width), value = self.shape(state), self.known[state + 1, _VALUE]
        found = 0.0, 0.0, 0.0
        if height == 1 or width == 1:
            sign = 1.0 if width == 1 else -1.0
            chooser = self.choice_start[0 if width == 1 else 1, state]
            for place in range(height * width):
                worth, rounding, doubt = self.reply(place)
                gain = (
                    abs(worth - value)
                    if self.strategies[chooser + place]
                    else sign * (worth - value)
                )
                found = _larger(found, gain, rounding, doubt)
            return found
        x = block(self.strategies, self.choice_start[0, state], (height,))
        y = block(self.strategies, self.choice_start[1, state], (width,))
        for row in range(height):
            worth, rounding, doubt = self.mixed_reply(row * width, 1, y)
            found = _larger(found, worth - value, rounding, doubt)
        for column in range(width):
            worth, rounding, doubt = self.mixed_reply(column, width, x)
            found = _larger(found, value - worth, rounding, doubt)
        return found


def new_progress(model: Model, choice_start: Integers, values: Floats) -> Progress:
    known, widest = np.zeros((model.n_states + 1, 2)), np.diff(model.row_start).max()
    known[1:, _VALUE] = values
    strategies = np.ones(choice_start[-1, -1])
    return Progress(model, read_only(choice_start), known, strategies, np.zeros((5, widest)))


@inlined
def _until_leaving(
    paid: float, leaving: float, rounding: float, doubt: float
) -> tuple[float, float, float]:
    if leaving > 0:
        return paid / leaving, rounding / leaving, doubt / leaving
    return 0.0 if abs(paid) <= rounding else paid * np.inf, 0.0, 0.0


@inlined
def _larger(
    found: tuple[float, float, float], gain: float, rounding: float, doubt: float
) -> tuple[float, float, float]:
    error = gain + 2 * rounding + doubt + TINY
    return (error, gain, rounding) if error > found[0] else found


@kernel
def settle(
    progress: Progress,
    follower: Follower,
    workspace: Workspace | None,
    components: Components,
    first: int,
    last: int,
    effort: Effort,
) -> int:
    """Go through these components, and return the number of the first that resists, or `last`."""
    for number in range(first, last):
        size = components.start[number + 1] - components.start[number]
        states = block(components.order, components.start[number], (size,))
        if size == 1 and min(progress.shape(states[0])) == 1:
            is_settled = _settle_alone(progress, states[0])
        else:
            sweeps = effort.sweeps(size)
            is_settled = _settle_values(
                progress, follower, workspace, states, sweeps, effort.residual
            ) and _settle_errors(progress, follower, states, sweeps, effort.residual)
        if not is_settled:
            return number
    return last


@inlined
def _settle_alone(progress: Progress, state: int) -> bool:
    progress.weigh(state, True)
    progress.known[state + 1, _VALUE] = value = progress.choose(state)[0]
    progress.known[state + 1, _ERROR] = error = progress.least_error(state)[0]
    return np.isfinite(value + error)


@inlined
def _settle_values(
    progress: Progress,
    follower: Follower,
    workspace: Workspace | None,
    states: Integers,
    sweeps: int,
    residual: float,
) -> bool:
    """Give up as soon as the changes shrink too slowly to vanish in this many sweeps."""
    bar, shrinking = 0.0, ROUNDING ** (1 / sweeps)
    for sweep in range(sweeps):
        largest = 0.0
        for place, state in enumerate(states):
            progress.weigh(state, False)
            if workspace is None or min(progress.shape(state)) == 1:
                value, rounding = progress.choose(state)
            else:
                value, rounding = _solve_matrix(progress, workspace, state)
            if not np.isfinite(value):
                return False
            change = abs(value - progress.known[state + 1, _VALUE])
            largest = max(largest, change if change > max(residual, rounding) else 0.0)
            progress.known[state + 1, _VALUE] = value
            progress.tell(follower, place, state, _VALUE)
        if largest == 0:
            return True
        bar = max(bar, 4 * largest) if sweep < 3 else bar
        if largest > bar:
            return False
        followed = follower.follow(states, _VALUE, _LOOSENESS * largest)
        bar *= shrinking ** (1 + _FOLLOWING_COST * followed)
    return False


@inlined
def _solve_matrix(progress: Progress, workspace: Workspace, state: int) -> tuple[float, float]:
    (height, width), rows, rounding = progress.shape(state), progress.rows, 0.0
    for place in range(height * width):
        staying = (1 - rows[_LEAVING, place]) * progress.known[state + 1, _VALUE]
        rows[_STAGE, place] = rows[_PAID, place] + staying
    x = block(progress.strategies, progress.choice_start[0, state], (height,))
    y = block(progress.strategies, progress.choice_start[1, state], (width,))
    value, _ = solve_minimax(block(rows[_STAGE], 0, (height, width)), workspace, x, y)
    for place in range(height * width):
        rounding += x[place // width] * y[place % width] * rows[_ROUNDING, place]
    return value, rounding + ROUNDING * (abs(value) + workspace.unit)


@inlined
def _settle_errors(
    progress: Progress, follower: Follower, states: Integers, sweeps: int, residual: float
) -> bool:
    """Raise each error a little further than the check demands, until none has to be raised."""
    for sweep in range(sweeps):
        is_raised, spares = False, 0.0
        for place, state in enumerate(states):
            progress.weigh(state, True)
            error, regret, rounding = progress.least_error(state)
            if not error < np.inf or regret > 4 * residual + NOISE / ROUNDING * rounding + TINY:
                return False
            if error > progress.known[state + 1, _ERROR]:
                spare = (max(regret, 0.0) + 2 * rounding + TINY) * (len(states) > 1)
                progress.known[state + 1, _ERROR], is_raised = error + spare, True
                spares += spare
            if sweep == 0:
                progress.tell(follower, place, state, _ERROR)
        if not is_raised or len(states) == 1:
            return True
        if sweep == 0:
            follower.follow(states, _ERROR, 0.1 * spares / len(states))
    return False
