"""The ways in which a function or class is marked for compiling, and picked for running."""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from numba import types
from numba.core.dispatcher import Dispatcher
from numba.core.errors import NumbaError
from numba.extending import overload, register_jitable

from games.compilation import addresses, methods, pipelines
from games.compilation.cache import is_ours, keep_on_disk, users_classes
from games.compilation.methods import Routine

_ALONE = {"forceinline": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_INLINED = {"forceinline": True, "error_model": "numpy", "pipeline_class": pipelines.FRAGMENT}
# A user's method may allocate, and gets an IndexError where ours would read past the end.
_GUARDED = _ALONE | {
    "_nrt": True,
    "boundscheck": True,
    "error_model": pipelines.WHOLE_DIVISION_RAISES,
}


def kernel[Function: Routine](function: Function) -> Function:
    """Compile on first use and keep on disk. The result releases the GIL and cannot allocate."""
    return _dispatcher(function, _nrt=False, nogil=True, pipeline_class=pipelines.SHORT_LOOPS)


def rare_path[Function: Routine](function: Function) -> Function:
    """A kernel for rare events, which may raise with arguments or call Python under `objmode`."""
    return _dispatcher(function, _nrt=True)


def inlined[Function: Routine](function: Function) -> Function:
    """Plain Python when Python calls it, and part of the caller when compiled code does."""
    return register_jitable(**_INLINED)(function)


def interpreted_only[Function: Routine](check: Function) -> Function:
    """A check for callers in Python, which compiled code leaves out."""
    overload(check, jit_options=_INLINED, strict=False)(lambda *_: lambda *_: None)
    return check


def if_offered(method: str) -> Callable[[Routine], Routine]:
    """Like `inlined`, for a function that is skipped unless its first argument has this method."""

    def decorate(function: Routine) -> Routine:
        def guarded(owner: object, *arguments: object) -> None:
            if hasattr(owner, method):
                function(owner, *arguments)

        def skipped(*_: object) -> None:
            pass

        @overload(guarded, jit_options=_INLINED, strict=False)
        def _(owner: types.BaseNamedTuple, *_: types.Type) -> Routine:
            return function if hasattr(owner.instance_class, method) else skipped

        return guarded

    return decorate


def compiled[Class: type](cls: Class) -> Class:
    """Let compiled code call the methods of a `NamedTuple` of arrays, numbers and such tuples.

    They stay ordinary methods for Python. Each is compiled only if compiled code calls it.
    """
    if not (isinstance(cls, type) and issubclass(cls, tuple) and hasattr(cls, "_fields")):
        raise TypeError(f"@compiled needs a typing.NamedTuple of arrays and numbers, not {cls!r}")
    methods.expose(cls, _INLINED if is_ours(cls) else _GUARDED)
    cls._is_compiled = True  # type: ignore[attr-defined]
    return cls


def is_compilable(value: object) -> bool:
    """Whether `value` holds only arrays, numbers, and tuples whose methods are `@compiled`."""
    if not isinstance(value, tuple):
        return isinstance(value, np.ndarray | np.generic | int | float | None)
    cls = type(value)
    if cls not in methods.exposed and "_is_compiled" in vars(cls):
        compiled(cls)  # it was sent from another process
    has_no_python_methods = cls in methods.exposed or not methods.methods_of(cls)
    return has_no_python_methods and all(map(is_compilable, value))


def fastest[Result](function: Callable[..., Result], *arguments: object) -> Callable[..., Result]:
    """A kernel's machine code for arguments of just these types, or its source if they need Python.

    The types are not checked again. Besides saving time, that tells apart two classes of one name,
    as when a notebook cell is run again, which numba's own dispatch takes for the same.
    """
    if numba.config.DISABLE_JIT or not all(map(is_compilable, arguments)):
        return getattr(function, "py_func", function)
    return _machine_code(function, tuple(map(numba.typeof, arguments)))


def bound[Result](
    function: Callable[..., Result], first: object, *examples: object
) -> Callable[..., Result]:
    """Like `fastest`, with the first argument fixed for all calls. The kernel reads it as `at(first)`."""
    if numba.config.DISABLE_JIT or not is_compilable(first):
        return partial(getattr(function, "py_func", function), first)
    kind = numba.typeof(first)
    room = addresses.room_for(kind)
    _machine_code(_store, (kind, numba.typeof(room)))(first, room)
    signature = addresses.Address(kind), *map(numba.typeof, examples)
    call = partial(_machine_code(function, signature), room.ctypes.data)
    call.kept_alive = first, room  # type: ignore[attr-defined]
    return call


def _machine_code[Result](
    function: Dispatcher, signature: tuple[types.Type, ...]
) -> Callable[..., Result]:
    try:
        return function.compile(signature)
    except NumbaError as error:
        names = sorted({cls.__name__ for cls in users_classes(signature)}) or [function.__name__]
        raise TypeError(
            f"numba cannot compile {' or '.join(names)}, for the reason above; "
            "without @marl.compiled it runs as plain Python"
        ) from error


def _dispatcher[Function: Routine](function: Function, **options: object) -> Function:
    dispatcher = numba.njit(boundscheck=False, **_ALONE, **options)(function)
    if not numba.config.DISABLE_JIT:
        keep_on_disk(dispatcher)
    return dispatcher


@kernel
def _store(value: object, room: np.ndarray) -> None:
    addresses.store(value, room)
