"""All the glue to numba. Other modules use its decorators and import nothing from numba.

Kernels compile without reference counting, which would cost several times their work when they
pass tuples of arrays around. So they cannot allocate: their callers hand them working space.
"""

import hashlib
import inspect
import math
from collections import namedtuple
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba import objmode, types
from numba.core import caching, cgutils
from numba.core.errors import NumbaError
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_builtin, register_jitable, register_model, type_callable
from numba.np.arrayobj import populate_array

from games.storage import Layout

__all__ = [
    "CompilationError",
    "bind",
    "block",
    "compiled",
    "gateway",
    "inlined",
    "is_compilable",
    "kernel",
    "objmode",
]

Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)
Array = TypeVar("Array")

CompilationError = NumbaError

_PACKAGES = ("games", "solvers", "marl")
_ROOT = Path(__file__).resolve().parents[1]
_INLINED = {"forceinline": True, "error_model": "numpy"}
# A user's method may allocate, and gets an IndexError where ours would read past the end.
_GUARDED = {"_nrt": True, "boundscheck": True, "forceinline": False, "error_model": "numpy"}

_Empty = namedtuple("_Empty", [])
_methods: dict[type, dict[str, Callable[..., Any]]] = {}


def kernel(function: Function) -> Function:
    """Compile on first use and keep on disk. The result releases the GIL and cannot allocate."""
    return _dispatcher(function, _nrt=False, nogil=True)


def gateway(function: Function) -> Function:
    """A kernel for rare events, which may raise with arguments or call Python under `objmode`."""
    return _dispatcher(function, _nrt=True)


def inlined(function: Function) -> Function:
    """Plain Python when Python calls it, and part of the caller when compiled code does."""
    return register_jitable(**_INLINED)(function)


def compiled(cls: Class) -> Class:
    """Let compiled code call the methods of a `NamedTuple` of arrays, numbers and such tuples.

    They stay ordinary methods for Python. Each is compiled only if compiled code calls it.
    """
    if not (issubclass(cls, tuple) and hasattr(cls, "_fields")):
        raise TypeError(
            f"@compiled needs a typing.NamedTuple of arrays and numbers; {cls.__name__} is not one"
        )
    register = register_jitable(**(_INLINED if _is_ours(cls) else _GUARDED))
    _methods[cls] = {name: register(method) for name, method in _methods_of(cls).items()}
    return cls


def is_compilable(value: Any) -> bool:
    """Whether `value` is a `@compiled` tuple with no plain Python object inside."""
    try:
        kind = numba.typeof(value)
    except ValueError:
        return False
    return type(value) in _methods and all(
        cls in _methods or not _methods_of(cls) for cls in _classes(kind)
    )


def bind(function: Any, *arguments: Any) -> Callable[..., Any]:
    """A kernel's machine code for arguments of just these types, which it does not check again.

    Besides saving time, this tells apart classes of one name, as when a notebook cell is run again.
    """
    return function.compile(tuple(map(numba.typeof, arguments)))


def block(flat: Array, start: int, shape: tuple[int, ...]) -> Array:
    """A view of `flat`, from `start` on, with this shape. Compiled, it costs nothing."""
    return flat[start : start + math.prod(shape)].reshape(shape)  # type: ignore[index]


@type_callable(block)
def _type_of_block(context: Any) -> Any:
    return lambda flat, start, shape: flat.copy(ndim=len(shape), layout="C")


@lower_builtin(block, types.Array, types.Integer, types.BaseTuple)
def _compiled_block(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (flat_type, start_type, shape_type), (flat, start, shape) = signature.args, arguments
    given = zip((start, *cgutils.unpack_tuple(builder, shape)), (start_type, *shape_type))
    start, *sizes = (context.cast(builder, number, kind, types.intp) for number, kind in given)
    strides = [context.get_constant(types.intp, flat_type.dtype.bitwidth // 8)]
    for size in reversed(sizes[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    data = builder.gep(context.make_array(flat_type)(context, builder, flat).data, [start])
    view = context.make_array(signature.return_type)(context, builder)
    return populate_array(view, data, sizes, strides, strides[-1], meminfo=None)._getvalue()


@infer_getattr
class _MethodLookup(AttributeTemplate):
    """Finds a method by the tuple's class; `overload_method` would allow one signature a name."""

    key = types.BaseNamedTuple

    def generic_resolve(self, owner: Any, name: str) -> Any:
        method = _methods.get(owner.instance_class, {}).get(name)
        if method is None:
            return None
        self.context.refresh()
        return _BoundMethod(self.context.resolve_value_type(method), owner)


class _BoundMethod(types.BoundFunction):
    def __init__(self, function: Any, owner: Any) -> None:
        super().__init__(function.templates[0], owner)
        self.function = function

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return self.function.get_call_type(context, (self.this, *arguments), keywords).as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature)


register_model(_BoundMethod)(lambda models, method: models[method.this])


def _methods_of(cls: type) -> dict[str, Callable[..., Any]]:
    functions = inspect.getmembers(cls, inspect.isfunction)
    return {name: method for name, method in functions if name not in vars(_Empty)}


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] in _PACKAGES


def _classes(kind: Any) -> Iterator[type]:
    if isinstance(kind, types.BaseNamedTuple):
        yield kind.instance_class
    if isinstance(kind, types.BaseTuple):
        for member in kind.types:
            yield from _classes(member)


def _dispatcher(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(
        error_model="numpy", forceinline=False, boundscheck=False, no_cfunc_wrapper=True, **options
    )(function)
    if not numba.config.DISABLE_JIT:
        dispatcher._cache = _SourceCache(function)
    return dispatcher


@cache
def _source_digest() -> bytes:
    files = sorted(path for package in _PACKAGES for path in (_ROOT / package).rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()


class _SourceCache(caching.FunctionCache):
    """Numba's disk cache, keyed on all our source, since a kernel holds its callees' code too."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        return super().load_overload(signature, context) if self._open(signature, context) else None

    def save_overload(self, signature: Any, result: Any) -> None:
        if self._open(signature, result.target_context):
            super().save_overload(signature, result)

    def _open(self, signature: Any, context: Any) -> bool:
        """Turn to the signature's own files, unless it holds a user's class, which may change."""
        if not all(_is_ours(cls) for kind in signature for cls in _classes(kind)):
            return False
        # With one index for all signatures, two first runs could store under each other's number.
        key = repr((signature, context.codegen().magic_tuple(), numba.__version__)).encode()
        digest = hashlib.sha256(_source_digest() + key).hexdigest()[:20]
        name = f"{self._impl.filename_base}.{digest}"
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, name, digest)
        return True


compiled(Layout)
