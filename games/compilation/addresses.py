"""Passing a tuple of many arrays by its address. Unpacking it anew costs microseconds at each call."""

from collections.abc import Sequence

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.base import BaseContext
from numba.core.registry import cpu_target
from numba.core.typing import Signature
from numba.extending import NativeValue, lower_builtin, models, register_model, type_callable, unbox


class Address(types.Type):
    """From Python it is a plain number."""

    def __init__(self, kind: types.Type) -> None:
        self.types = (kind,)
        super().__init__(f"Address({kind})")

    @property
    def key(self) -> tuple[types.Type]:
        return self.types


register_model(Address)(models.OpaqueModel)
unbox(Address)(lambda kind, number, context: NativeValue(context.pyapi.long_as_voidptr(number)))


def at[Value](address: Value) -> Value:
    """The value at an address. Interpreted code is handed the value itself."""
    return address


def store(value: object, room: np.ndarray) -> None:
    raise NotImplementedError("only compiled code has values that can be stored")


def room_for(kind: types.Type) -> np.ndarray:
    context = cpu_target.target_context
    return np.empty(context.get_abi_sizeof(context.get_value_type(kind)) // 8 + 1, np.int64)


type_callable(at)(lambda context: lambda address: address.types[0])
type_callable(store)(lambda context: lambda value, room: types.none)


@lower_builtin(at, Address)
def _compiled_at(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
) -> ir.Value:
    pointer = context.get_value_type(signature.return_type).as_pointer()
    return builder.load(builder.bitcast(arguments[0], pointer))


@lower_builtin(store, types.Any, types.Array)
def _compiled_store(
    context: BaseContext, builder: ir.IRBuilder, signature: Signature, arguments: Sequence[ir.Value]
) -> ir.Value:
    value, room = arguments
    data = context.make_array(signature.args[1])(context, builder, room).data
    builder.store(value, builder.bitcast(data, value.type.as_pointer()))
    return context.get_dummy_value()
