"""Numba's disk cache, keyed on all our source, since a kernel holds its callees' code too."""

import hashlib
import pickle
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import numba
from numba import types
from numba.core import caching, serialize
from numba.core.base import BaseContext
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher

PACKAGES = ("games", "solvers", "marl")
_ROOT = Path(__file__).resolve().parents[2]
_CHECKSUM_BYTES = hashlib.sha256().digest_size


def is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in PACKAGES


def users_classes(kinds: Iterable[types.Type]) -> Iterator[type]:
    """The named tuples within these numba types that are not the package's own."""
    for kind in kinds:
        if isinstance(kind, types.BaseNamedTuple) and not is_ours(kind.instance_class):
            yield kind.instance_class
        yield from users_classes(getattr(kind, "types", ()))


def keep_on_disk(dispatcher: Dispatcher) -> None:
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        dispatcher._cache = _SourceCache(dispatcher.py_func)


class _SourceCache(caching.FunctionCache):
    """A file for each signature, with a checksum: damaged machine code must never be run."""

    def load_overload(
        self, signature: tuple[types.Type, ...], context: BaseContext
    ) -> CompileResult | None:
        context.refresh()
        with suppress(OSError):
            content = self._path(signature, context).read_bytes()
            checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
            if checksum == hashlib.sha256(code).digest():
                return self._impl.rebuild(context, pickle.loads(code))
        return None

    def save_overload(self, signature: tuple[types.Type, ...], result: CompileResult) -> None:
        """A user's class may change, so code that holds one is not kept."""
        if not any(users_classes(signature)) and self._impl.check_cachable(result):
            code = serialize.dumps(self._impl.reduce(result))
            with suppress(OSError):
                path = self._path(signature, result.target_context)
                path.write_bytes(hashlib.sha256(code).digest() + code)

    def _path(self, signature: tuple[types.Type, ...], context: BaseContext) -> Path:
        classes = [cls.__module__ for cls in users_classes(signature)]  # one may be named like ours
        machine = context.codegen().magic_tuple(), numba.__version__, numba.config.BOUNDSCHECK
        key = _source_digest() + repr((signature, classes, machine)).encode()
        name = f"{self._impl.filename_base}.{hashlib.sha256(key).hexdigest()[:20]}.nbc"
        return Path(self.cache_path, name)


@cache
def _source_digest() -> bytes:
    files = sorted(path for package in PACKAGES for path in (_ROOT / package).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()
