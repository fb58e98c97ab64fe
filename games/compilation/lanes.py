"""Eight numbers at a time: vector instructions in compiled code, and small arrays in Python.

The compiler's own vectoriser sets up each loop with more work than a row of a small game takes. With
plain loops, pivoting takes 1.3 to 4 times as long from 10 by 10 on, and the checks add up to a third.
Lanes add, subtract, multiply and divide with each other and with numbers. Arrays are indexed flat.
"""

import operator
from collections.abc import Callable, Sequence

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.base import BaseContext
from numba.core.typing import Signature
from numba.core.typing.templates import AbstractTemplate, infer, infer_global
from numba.extending import lower_builtin, models, register_model
from numpy.typing import NDArray

from games.compilation.methods import Routine

WIDTH = 8

type Lanes = NDArray[np.float64]
type Emit = Callable[..., ir.Value]

_FLOATS, _WHOLE = ir.VectorType(ir.DoubleType(), WIDTH), ir.VectorType(ir.IntType(32), WIDTH)
_PLACES = ir.Constant(_WHOLE, list(range(WIDTH)))


class _Lanes(types.Type):
    pass


_LANES = _Lanes("Lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _FLOATS))


def _primitive[Function: Routine](result: types.Type, emit: Emit) -> Callable[[Function], Function]:
    """In compiled code, the decorated function is `emit(builder, *arguments)`. That gets an array as
    its address, a whole number as it is, and any other number or lanes as lanes."""

    def lower(
        context: BaseContext,
        builder: ir.IRBuilder,
        signature: Signature,
        arguments: Sequence[ir.Value],
    ) -> ir.Value:
        given = zip(signature.args, arguments)
        found = emit(builder, *(_operand(context, builder, kind, value) for kind, value in given))
        return context.get_dummy_value() if result is types.none else found

    def decorate(function: Function) -> Function:
        is_operator = function.__module__ != __name__

        class Typing(AbstractTemplate):
            key = function

            def generic(self, kinds: tuple[types.Type, ...], options: object) -> Signature | None:
                return result(*kinds) if _LANES in kinds or not is_operator else None

        infer_global(function, types.Function(infer(Typing)))
        shapes = [(_Lanes, _Lanes), (_Lanes, types.Float), (types.Float, _Lanes)]
        for shape in shapes if is_operator else [(types.VarArg(types.Any),)]:
            lower_builtin(function, *shape)(lower)
        return function

    return decorate


def _operand(
    context: BaseContext, builder: ir.IRBuilder, kind: types.Type, value: ir.Value
) -> ir.Value:
    if isinstance(kind, types.Array):
        assert kind.layout == "C" and kind.dtype == types.float64, kind  # noqa: PT018
        return context.make_array(kind)(context, builder, value).data
    if isinstance(kind, types.Integer):
        return context.cast(builder, value, kind, types.intp)
    return value if kind == _LANES else _spread(builder, value)


def _spread(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    single = builder.insert_element(
        ir.VectorType(number.type, WIDTH)(None), number, ir.IntType(32)(0)
    )
    return builder.shuffle_vector(single, single, _WHOLE(None))


def _compare_places(builder: ir.IRBuilder, relation: str, number: ir.Value) -> ir.Value:
    return builder.icmp_signed(
        relation, _PLACES, _spread(builder, builder.trunc(number, _WHOLE.element))
    )


def _address(builder: ir.IRBuilder, data: ir.Value, start: ir.Value) -> ir.Value:
    return builder.bitcast(builder.gep(data, [start]), _FLOATS.as_pointer())


def _call(builder: ir.IRBuilder, name: str, result: ir.Type, *arguments: ir.Value) -> ir.Value:
    kind = ir.FunctionType(result, [one.type for one in arguments])
    return builder.call(
        cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}"), arguments
    )


def _emit_read_some(
    builder: ir.IRBuilder, data: ir.Value, start: ir.Value, count: ir.Value, fill: ir.Value
) -> ir.Value:
    where = _address(builder, data, start), ir.IntType(32)(8), _compare_places(builder, "<", count)
    return _call(builder, f"masked.load.v{WIDTH}f64.p0", _FLOATS, *where, fill)


def _emit_write_some(
    builder: ir.IRBuilder, data: ir.Value, start: ir.Value, count: ir.Value, lanes: ir.Value
) -> None:
    """The instruction for this is slow on some processors, so a last few go one by one."""
    with builder.if_else(builder.icmp_signed(">=", count, count.type(WIDTH))) as (whole, part):
        with whole:
            builder.store(lanes, _address(builder, data, start), 8)
        with part:
            for lane in map(count.type, range(WIDTH - 1)):
                with builder.if_then(builder.icmp_signed("<", lane, count)):
                    builder.store(
                        builder.extract_element(lanes, lane),
                        builder.gep(data, [builder.add(start, lane)]),
                    )


def _emit_place_of(builder: ir.IRBuilder, lanes: ir.Value, number: ir.Value) -> ir.Value:
    bits = builder.bitcast(builder.fcmp_ordered("==", lanes, number), ir.IntType(WIDTH))
    return builder.zext(builder.cttz(bits, ir.IntType(1)(0)), cgutils.intp_t)


def _arithmetic(name: str) -> Emit:
    return lambda builder, first, second: getattr(builder, name)(first, second, flags=["contract"])


def _ones(relation: str) -> Emit:
    return lambda builder, number: builder.select(
        _compare_places(builder, relation, number), _FLOATS(1.0), _FLOATS(0.0)
    )


def _choice(relation: str) -> Emit:
    return lambda builder, first, second: builder.select(
        builder.fcmp_ordered(relation, first, second), first, second
    )


def _folding(combine: Emit) -> Emit:
    def emit(builder: ir.IRBuilder, lanes: ir.Value) -> ir.Value:
        while (half := lanes.type.count // 2) > 0:
            places = [
                ir.VectorType(_WHOLE.element, half)(list(range(n, n + half))) for n in (0, half)
            ]
            lanes = combine(builder, *(builder.shuffle_vector(lanes, lanes, one) for one in places))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    return emit


for _operator, _name in (
    (operator.add, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
    (operator.truediv, "fdiv"),
):
    _primitive(_LANES, _arithmetic(_name))(_operator)


@_primitive(
    _LANES, lambda builder, data, start: builder.load(_address(builder, data, start), align=8)
)
def read(array: np.ndarray, start: int) -> Lanes:
    return array.reshape(-1)[start : start + WIDTH].copy()


@_primitive(_LANES, _emit_read_some)
def read_some(array: np.ndarray, start: int, count: int, fill: Lanes | float) -> Lanes:
    """At most `count` numbers, and `fill` in the other lanes."""
    found = array.reshape(-1)[start : start + min(max(count, 0), WIDTH)]
    return np.append(found, np.broadcast_to(fill, WIDTH)[len(found) :])


@_primitive(
    types.none,
    lambda builder, data, start, lanes: builder.store(lanes, _address(builder, data, start), 8),
)
def write(array: np.ndarray, start: int, lanes: Lanes) -> None:
    array.reshape(-1)[start : start + WIDTH] = lanes


@_primitive(types.none, _emit_write_some)
def write_some(array: np.ndarray, start: int, count: int, lanes: Lanes) -> None:
    array.reshape(-1)[start : start + min(count, WIDTH)] = lanes[:count]


@_primitive(_LANES, lambda builder, lanes: lanes)
def all_of(number: float) -> Lanes:
    return np.full(WIDTH, number)


@_primitive(_LANES, _ones("=="))
def one_at(place: int) -> Lanes:
    """1 in this lane, if there is such a lane, and 0 in the others."""
    return (np.arange(WIDTH) == place).astype(int).astype(object)


@_primitive(_LANES, _ones("<"))
def first_ones(count: int) -> Lanes:
    return (np.arange(WIDTH) < count).astype(int).astype(object)


@_primitive(_LANES, _choice("<"))
def smaller(first: Lanes, second: Lanes) -> Lanes:
    return np.minimum(first, second)


@_primitive(_LANES, _choice(">"))
def larger(first: Lanes, second: Lanes) -> Lanes:
    return np.maximum(first, second)


@_primitive(types.intp, _emit_place_of)
def place_of(lanes: Lanes, number: float) -> int:
    """The first lane that holds the number, or `WIDTH`."""
    return int(np.append(lanes == number, True).argmax())


@_primitive(types.float64, _folding(_choice("<")))
def least(lanes: Lanes) -> float:
    return lanes.min()


@_primitive(types.float64, _folding(_choice(">")))
def greatest(lanes: Lanes) -> float:
    return lanes.max()


@_primitive(types.float64, _folding(_arithmetic("fadd")))
def total(lanes: Lanes) -> float:
    return lanes.sum()
