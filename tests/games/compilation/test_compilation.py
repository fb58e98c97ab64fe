"""What the glue assumes about numba's internals, each assumption by itself."""

import time
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core import caching

from games.compilation import at, block, bound, compiled, fastest, kernel, lanes, working_seconds


@compiled
class Tally(NamedTuple):
    counts: np.ndarray
    step: int

    def add(self, place):
        self.counts[place] += self.step
        return self.counts[place]

    def shares(self):
        return self.counts[0] // self.step, self.counts[0] % self.step

    def ratio(self):
        return self.counts[0] / float(self.step)


def uncached(function):
    dispatcher = kernel(function)
    dispatcher._cache = caching.NullCache()
    return dispatcher


def test_a_users_methods_check_their_bounds_and_count_from_the_end():
    tally, add = Tally(np.zeros(3, int), 2), uncached(lambda tally, place: tally.add(place))
    assert fastest(add, tally, 0)(tally, -1) == 2
    assert add.signatures
    with pytest.raises(IndexError):
        add(tally, 3)


def test_a_users_whole_numbers_raise_on_division_by_zero_and_floats_do_not():
    tally = Tally(np.ones(1, int), 0)
    assert uncached(lambda tally: tally.ratio())(tally) == np.inf
    with pytest.raises(ZeroDivisionError):
        uncached(lambda tally: tally.shares())(tally)


def test_a_bound_argument_is_the_same_memory():
    tally = Tally(np.zeros(2, int), 3)
    add = bound(uncached(lambda address, place: at(address).add(place)), tally, 0)
    assert (add(1), add(1), tally.counts.tolist()) == (3, 6, [0, 6])


def test_blocks_and_lanes_mean_the_same_compiled_and_interpreted():
    def mix(numbers):
        rows = block(numbers, 2, (3, 4))
        some = lanes.read_some(rows, 1, 5, -1.0) * 2.0 + lanes.one_at(2)
        lanes.write_some(numbers, 14, 2, some)
        return rows[2, 1], lanes.total(some), lanes.least(some), lanes.place_of(some, 11.0)

    for function in (mix, uncached(mix)):
        numbers = np.arange(17.0)
        assert function(numbers) == (11, 45, -2, 2)
        assert numbers[14:].tolist() == [6, 8, 16]


def test_a_kernel_cannot_allocate():
    with pytest.raises(numba.core.errors.NumbaError):
        uncached(lambda size: np.zeros(size).sum())(3)


@pytest.mark.skipif(
    not numba.config.BOUNDSCHECK, reason="it needs NUMBA_BOUNDSCHECK=1, as in .ci/run"
)
def test_the_run_with_bounds_checks_has_them():
    for function in (lambda a: a[3], lambda a: a[len(a) - 4], lambda a: block(a, 2, (2,))[0]):
        with pytest.raises(IndexError):
            uncached(function)(np.zeros(3))


def test_the_clock_stands_still_while_numba_holds_its_lock():
    started, wall = working_seconds(), time.perf_counter()
    with numba.core.compiler_lock.global_compiler_lock:
        time.sleep(0.2)
    assert (time.perf_counter() - wall) - (working_seconds() - started) > 0.19


def double(number):
    return 2 * number


def test_a_damaged_cache_is_compiled_again(tmp_path, monkeypatch):
    def hits():
        function = kernel(double)
        assert function(21) == 42
        return sum(function.stats.cache_hits.values())

    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    assert (hits(), hits()) == (0, 1)
    (file,) = tmp_path.rglob("*.nbc")
    whole = file.read_bytes()
    for damaged in (
        b"",
        whole[: len(whole) // 2],
        whole[:900] + bytes([whole[900] ^ 1]) + whole[901:],
    ):
        file.write_bytes(damaged)
        assert (hits(), hits()) == (0, 1)


def test_it_runs_without_a_cache_folder(monkeypatch):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(double)(4) == 8
