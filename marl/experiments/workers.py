"""Running tasks through joblib, in such a way that one which fails costs no others."""

import hashlib
import pickle
import traceback
from collections.abc import Callable, Hashable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from functools import cache
from typing import Any, NamedTuple

import numpy as np

type Task = tuple[Any, ...]  # a function and its arguments

_unpacked: dict[str, Any] = {}
_MOST_UNPACKED = 64


class Failure(NamedTuple):
    message: str
    traceback: str


class Parcel:
    """A value for many tasks. A worker unpacks it once, and so keeps what it has solved and compiled."""

    def __init__(self, value: Any, digest: str = "", content: Any = None) -> None:
        self._value, self._digest, self._content = value, digest, content

    def __reduce__(self) -> tuple[Any, ...]:
        return Parcel, (None, self._digest, self._content)

    def open(self) -> Any:
        if self._value is not None:
            return self._value
        if (found := _unpacked.get(self._digest)) is None:
            if len(_unpacked) >= _MOST_UNPACKED:
                _unpacked.clear()
            found = _unpacked[self._digest] = pickle.loads(self._content.tobytes())
        return found


class Workers:
    def __init__(self, count: int | None) -> None:
        import joblib

        self._joblib, self._n_jobs = joblib, count or -1
        self.count = joblib.effective_n_jobs(self._n_jobs)

    def parcel(self, name: str, value: Any) -> Parcel:
        import cloudpickle

        backend, _ = self._joblib.parallel.get_active_backend()
        if self.count == 1 and not type(backend).__name__.startswith("Dask"):
            return Parcel(value)
        try:
            content = cloudpickle.dumps(value)
        except (TypeError, pickle.PicklingError) as error:
            raise ValueError(
                f"{name} cannot be sent to other processes ({error}); use workers=1"
            ) from None
        # As an array, joblib shares it between tasks instead of sending it with each.
        return Parcel(value, hashlib.sha256(content).hexdigest(), np.frombuffer(content, np.uint8))

    def run(self, tasks: Mapping[Any, Task]) -> Iterator[tuple[Any, Any]]:
        """Yields each task's key as soon as it ends, with its result or a `Failure`."""
        left, suspects = dict(tasks), 0
        while left:
            # A process that dies takes down all that were running, so those then go one at a time.
            keys = [next(iter(left))] if suspects else list(left)
            parallel = self._joblib.Parallel(
                self._n_jobs, return_as="generator_unordered", batch_size=1, max_nbytes="50K"
            )
            try:
                for key, result in parallel(
                    self._joblib.delayed(_guarded)(key, *left[key]) for key in keys
                ):
                    del left[key]
                    yield key, result
                suspects = max(suspects - 1, 0)
            except Exception as error:
                if not (
                    isinstance(error, BrokenExecutor) or type(error).__name__ == "KilledWorker"
                ):
                    raise
                if suspects:
                    del left[keys[0]]
                    yield (
                        keys[0],
                        Failure("its process died; it crashed or ran out of memory", str(error)),
                    )
                suspects = 0 if suspects else 3 * self.count


def _guarded(key: Hashable, function: Callable[..., Any], *arguments: Any) -> tuple[Hashable, Any]:
    try:
        # A sum's rounding depends on the number of threads, which differs between processes.
        with _thread_pools().limit(limits=1):
            return key, function(
                *(one.open() if isinstance(one, Parcel) else one for one in arguments)
            )
    except (Exception, SystemExit) as error:
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        return key, Failure(f"{kind}{error}", traceback.format_exc())


@cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401 (it brings a pool of its own)
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
