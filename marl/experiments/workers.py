"""Running tasks through joblib, in such a way that one which fails costs no others."""

import hashlib
import pickle
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import BrokenExecutor
from copy import copy
from functools import cache
from typing import NamedTuple, cast

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import ThreadpoolController

from games.storage import validation

type Task[T] = tuple[Callable[..., T], tuple[object, ...]]  # it gets any parcels opened
type Ended[Key, T] = tuple[Key, T | Failure]

_unpacked: dict[str, object] = {}
_MOST_UNPACKED = 64
_SECONDS_WITHOUT_WORKERS = 600  # for which a cluster may wait for new ones
_DIED = "its process died; it crashed or ran out of memory"


class Failure(NamedTuple):
    message: str
    traceback: str


class Parcel[Value]:
    """A value for many tasks. A worker unpacks it once, and so keeps what it has solved and compiled."""

    def __init__(self, value: Value | None, digest: str = "", content: ArrayLike = ()) -> None:
        self._value, self._digest, self._content = value, digest, content

    def __reduce__(self) -> tuple[object, ...]:
        return Parcel, (None, self._digest, self._content)

    def open(self) -> Value:
        if self._value is not None:
            return self._value
        if (found := _unpacked.get(self._digest)) is None:
            if len(_unpacked) >= _MOST_UNPACKED:
                _unpacked.clear()
            found = _unpacked[self._digest] = pickle.loads(np.asarray(self._content).tobytes())
        return cast(Value, found)


class Workers:
    def __init__(self, count: int | None) -> None:
        import joblib

        if count is not None:
            count = validation.whole_number("workers", count, least=1)
        self._joblib, self._n_jobs = joblib, count or -1
        self.count = joblib.effective_n_jobs(self._n_jobs)
        self._backend, _ = joblib.parallel.get_active_backend()
        self._has_cluster = count != 1 and getattr(self._backend, "client", None) is not None

    def parcel[Value](self, name: str, value: Value) -> Parcel[Value]:
        import cloudpickle

        if self.count == 1 and not self._has_cluster:
            return Parcel(value)
        try:
            content = cloudpickle.dumps(value)
        except (TypeError, pickle.PicklingError) as error:
            message = f"{name} cannot be sent to other processes ({error}); use workers=1"
            raise ValueError(message) from None
        # As an array, joblib shares it between tasks instead of sending it with each.
        return Parcel(value, hashlib.sha256(content).hexdigest(), np.frombuffer(content, np.uint8))

    def run[Key, T](self, tasks: Mapping[Key, Task[T]]) -> Iterator[Ended[Key, T]]:
        """Yields each task's key as soon as it ends, with its result or a `Failure`."""
        left, suspects = dict(tasks), 0
        while left:
            # A process that dies takes down all that were running, so those then go one at a time.
            keys = [next(iter(left))] if suspects else list(left)
            run_all = self._on_cluster if self._has_cluster else self._on_this_machine
            try:
                for key, result in run_all({key: left[key] for key in keys}):
                    del left[key]
                    yield key, result
                suspects = max(suspects - 1, 0)
            except BrokenExecutor as error:
                if suspects:
                    del left[keys[0]]
                    yield keys[0], Failure(_DIED, str(error))
                suspects = 0 if suspects else 3 * self.count

    def _on_this_machine[Key, T](self, tasks: Mapping[Key, Task[T]]) -> Iterator[Ended[Key, T]]:
        joblib = self._joblib
        # Even where a cluster is the default, one worker means this process.
        parallel = joblib.Parallel(
            self._n_jobs,
            backend="sequential" if self._n_jobs == 1 else None,
            return_as="generator_unordered",
            batch_size=1,
            max_nbytes="50K",
        )
        guarded = joblib.delayed(_guarded)
        return parallel(guarded(key, work, *arguments) for key, (work, arguments) in tasks.items())

    def _on_cluster[Key, T](self, tasks: Mapping[Key, Task[T]]) -> Iterator[Ended[Key, T]]:
        """Joblib's backend never hears of a killed worker, and passes over a cluster of one thread."""
        from distributed import KilledWorker, wait

        client, running = self._backend.client, set()
        send = cache(lambda parcel: client.submit(copy, parcel, pure=False))
        for key, (work, arguments) in tasks.items():
            sent = (send(one) if isinstance(one, Parcel) else one for one in arguments)
            running.add(client.submit(_guarded, key, work, *sent, pure=False))
        try:
            while running:
                try:
                    done, running = wait(running, timeout=1, return_when="FIRST_COMPLETED")
                except TimeoutError:
                    client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
                    continue
                yield from (future.result() for future in done)
        except KilledWorker as error:
            raise BrokenExecutor(error) from None
        finally:
            client.cancel(list(running))


def _guarded[Key, T](key: Key, work: Callable[..., T], *arguments: object) -> Ended[Key, T]:
    try:
        # A sum's rounding depends on the number of threads, which differs between processes.
        with _thread_pools().limit(limits=1):
            return key, work(*(one.open() if isinstance(one, Parcel) else one for one in arguments))
    except (Exception, SystemExit) as error:
        kind = "" if type(error) is ValueError else f"{type(error).__name__}: "
        return key, Failure(f"{kind}{error}", traceback.format_exc())


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (it brings a pool of its own)

    return ThreadpoolController()
