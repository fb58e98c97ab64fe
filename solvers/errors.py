"""What a solver raises instead of an answer that it cannot certify."""

import math
from collections.abc import Hashable

from solvers.solution import Solution


class SolverError(RuntimeError):
    """No answer passed its check within the solver's limits."""


class LimitError(SolverError):
    """A solver stopped at a limit, short of a certified answer."""

    best: Solution | None = None
    """From `solve`: its best `Solution` so far, if it has one."""


class UnboundedError(SolverError):
    """Without a discount, the total reward is infinite or undefined."""


def unbounded(state: Hashable, fate: str) -> UnboundedError:
    return UnboundedError(
        f"from state {state!r} play {fate}, so its total reward is unbounded; ask for the long-run "
        "reward per step with criterion='average', or use a discount below 1"
    )


def require_finite(size: float) -> None:
    if not math.isfinite(size):
        raise SolverError("the values overflow; scale the rewards down")
