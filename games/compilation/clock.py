"""A clock that stands still while numba compiles, so that a time limit is spent on the job."""

import time

from numba.core import event


class _Stopwatch(event.Listener):
    def __init__(self) -> None:
        self.seconds, self._depth, self._started = 0.0, 0, 0.0

    def on_start(self, _: event.Event) -> None:
        if not self._depth:
            self._started = time.perf_counter()
        self._depth += 1

    def on_end(self, _: event.Event) -> None:
        self._depth -= 1
        if not self._depth:
            self.seconds += time.perf_counter() - self._started


_compiling = _Stopwatch()
event.register("numba:compiler_lock", _compiling)  # which is held to load from the cache as well


def working_seconds() -> float:
    """Like `time.perf_counter`, less all the time that was spent on compiling."""
    return time.perf_counter() - _compiling.seconds
