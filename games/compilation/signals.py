"""Running Python's signal handlers from compiled code, which would otherwise ignore Ctrl-C."""

from collections.abc import Sequence

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.extending import lower_builtin, type_callable


def check_signals() -> None:
    """Raise whatever a handler raises. Interpreted code does so by itself."""


type_callable(check_signals)(lambda context: lambda: types.none)


@lower_builtin(check_signals)
def _compiled_check(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
) -> ir.Value:
    python = context.get_python_api(builder)
    kind = ir.FunctionType(ir.IntType(32), [])
    lock = python.gil_ensure()
    check = cgutils.get_or_insert_function(builder.module, kind, "PyErr_CheckSignals")
    failed = builder.call(check, [])
    python.gil_release(lock)
    with cgutils.if_unlikely(builder, cgutils.is_true(builder, failed)):
        context.call_conv.return_exc(builder)
    return context.get_dummy_value()
