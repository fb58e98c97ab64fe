"""Method calls on named tuples in compiled code, resolved by the tuple's class at compile time."""

import inspect
from collections import namedtuple
from collections.abc import Callable, Mapping
from functools import cache

from numba import types
from numba.core.typing import Context, Signature
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import register_jitable, register_model

type Routine = Callable[..., object]

exposed: dict[type, dict[str, Routine]] = {}


def expose(cls: type[tuple[object, ...]], options: Mapping[str, object]) -> None:
    register = register_jitable(**options)
    exposed[cls] = {name: register(method) for name, method in methods_of(cls).items()}
    if not getattr(cls, "_fields", ()):
        exposed[cls] = {
            name: register(_with_self(one, cls())) for name, one in exposed[cls].items()
        }


@cache
def methods_of(cls: type) -> dict[str, Routine]:
    """The methods of a tuple class, apart from those that every named tuple has."""
    # Python itself adds the function that evaluates a class's annotations.
    standard = {*vars(namedtuple("standard", [])), "__annotate__", "__annotate_func__"}
    functions = inspect.getmembers(cls, inspect.isfunction)
    return {name: method for name, method in functions if name not in standard}


def _with_self(method: Routine, instance: object) -> Routine:
    """Numba passes no `self` to the method of an empty tuple, so this supplies it."""

    def bound(*arguments: object) -> object:
        return method(instance, *arguments)

    bound.__qualname__ = f"{method.__qualname__}.bound"  # machine code is linked by name
    return bound


@infer_getattr
class _MethodLookup(AttributeTemplate):
    """Numba's `overload_method` would not do: it allows one signature for each method name."""

    key = types.BaseNamedTuple

    def generic_resolve(self, owner: types.Type, name: str) -> _BoundMethod | None:
        method = exposed.get(owner.instance_class, {}).get(name)
        return _BoundMethod(self.context.resolve_value_type(method), owner) if method else None


class _BoundMethod(types.BoundFunction):
    def __init__(self, function: types.Function, owner: types.Type) -> None:
        super().__init__(function.templates[0], owner)
        self.function = function

    def get_call_type(
        self,
        context: Context,
        arguments: tuple[types.Type, ...],
        keywords: Mapping[str, types.Type],
    ) -> Signature:
        if not self.this.fields:
            return self.function.get_call_type(context, arguments, keywords)
        return self.function.get_call_type(context, (self.this, *arguments), keywords).as_method()

    def get_impl_key(self, signature: Signature) -> object:
        return self.function.get_impl_key(signature)


register_model(_BoundMethod)(lambda models, method: models[method.this])
