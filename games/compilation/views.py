"""Views into flat storage. Numba's own `reshape` calls a C routine, which is slow in a hot loop."""

import math
from collections.abc import Callable, Sequence
from functools import reduce

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Context, Signature
from numba.extending import lower_builtin, type_callable
from numba.np.arrayobj import populate_array


def block(array: np.ndarray, start: int, shape: tuple[int, ...]) -> np.ndarray:
    """A view with this shape of a contiguous array's items, from number `start` on."""
    return array.reshape(-1)[start : start + math.prod(shape)].reshape(shape)


@type_callable(block)
def _type_of_block(context: Context) -> Callable[..., types.Array]:
    return lambda array, start, shape: array.copy(ndim=len(shape), layout="C")


@lower_builtin(block, types.Array, types.Integer, types.BaseTuple)
def _compiled_block(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
) -> ir.Value:
    (array_type, start_type, shape_type), (array, start, shape) = signature.args, arguments
    given = zip((start, *cgutils.unpack_tuple(builder, shape)), (start_type, *shape_type))
    start, *sizes = (context.cast(builder, number, kind, types.intp) for number, kind in given)
    strides = [context.get_constant(types.intp, array_type.dtype.bitwidth // 8)]
    for size in reversed(sizes[1:]):
        strides.insert(0, builder.mul(strides[0], size))
    whole = context.make_array(array_type)(context, builder, array)
    if context.enable_boundscheck:
        end = builder.add(start, reduce(builder.mul, sizes))
        for edge in (start, end):
            cgutils.do_boundscheck(context, builder, edge, builder.add(whole.nitems, end.type(1)))
    data = builder.gep(whole.data, [start])
    view = context.make_array(signature.return_type)(context, builder)
    return populate_array(view, data, sizes, strides, strides[-1], meminfo=None)._getvalue()
