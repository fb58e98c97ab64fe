"""Ctrl-C: letting it through compiled code, and holding it back until stopping loses nothing."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from games.compilation import check_signals, inlined

_WORK_BETWEEN_LOOKS = 1 << 27  # cells of a tableau, which take about a tenth of a second


@contextmanager
def deferred_interrupt() -> Iterator[list[bool]]:
    """Ctrl-C adds to the list, and is raised on leaving. A second one is raised at once."""
    pressed: list[bool] = []
    in_main_thread = threading.current_thread() is threading.main_thread()
    if not in_main_thread or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield pressed
        return

    def remember(*_: object) -> None:
        if pressed:
            raise KeyboardInterrupt
        pressed.append(True)

    signal.signal(signal.SIGINT, remember)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed:
        raise KeyboardInterrupt


@inlined
def heed_interrupts(done: int, more: int) -> None:
    """Let Ctrl-C through now and then, as the work goes from `done` cells to `more` beyond."""
    if (done + more) // _WORK_BETWEEN_LOOKS != done // _WORK_BETWEEN_LOOKS:
        check_signals()
