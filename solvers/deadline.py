"""A solver's time limit, which compiling does not use up."""

import math

from games.compilation import working_seconds
from games.storage import validation
from solvers.errors import LimitError


class Deadline:
    def __init__(self, time_limit: float | None = None) -> None:
        self._seconds = (
            math.inf if time_limit is None else validation.positive("time_limit", time_limit)
        )
        self._started = working_seconds()

    @property
    def elapsed(self) -> float:
        return working_seconds() - self._started

    @property
    def left(self) -> float:
        return self._seconds - self.elapsed

    def require_time(self) -> None:
        if self.left <= 0:
            raise LimitError(self.reason)

    @property
    def reason(self) -> str:
        return f"time_limit={self._seconds:g} seconds was reached"
