"""Algorithms that remember their name and options, so that they can be listed, shown and stored."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import get_args

import numpy as np

from marl.agent import Agent, Seat

type Builder = Callable[[Seat], Agent]

ALGORITHMS: dict[str, Callable[..., Algorithm]] = {}
NEED_PYTHON = ("fixed", "scripted", "temporal_difference")
"""Their arguments cannot be typed as text."""


@dataclass(frozen=True, eq=False, repr=False)
class Algorithm:
    """A named recipe for agents: call it with a seat. Any such callable, a class say, does too."""

    name: str
    build: Builder
    arguments: tuple[object, ...]
    options: Mapping[str, object]
    """All of them, with the defaults filled in."""

    def __call__(self, seat: Seat) -> Agent:
        return self.build(seat)

    def __reduce__(self) -> tuple[Callable[[], Algorithm], tuple[()]]:
        return functools.partial(ALGORITHMS[self.name], *self.arguments, **self.options), ()

    def __repr__(self) -> str:
        declared = inspect.signature(ALGORITHMS[self.name]).parameters
        changed = (
            f"{name}={value!r}"
            for name, value in self.options.items()
            if repr(value) != repr(declared[name].default)
        )
        return f"{self.name}({', '.join([*map(repr, self.arguments), *changed])})"


def algorithm[**Arguments](make: Callable[Arguments, Builder]) -> Callable[Arguments, Algorithm]:
    """Register a function from options to a builder of agents."""
    signature = _with_shared_options(inspect.signature(make))

    @functools.wraps(make)
    def recipe(*arguments: Arguments.args, **options: Arguments.kwargs) -> Algorithm:
        if unknown := options.keys() - signature.parameters.keys():
            known = ", ".join(signature.parameters) or "none"
            raise TypeError(f"{make.__name__} has no option {min(unknown)!r}; it has {known}")
        plain = {name: _plain(value) for name, value in options.items()}
        bound = signature.bind(*arguments, **plain)
        bound.apply_defaults()
        return Algorithm(make.__name__, make(*bound.args, **bound.kwargs), bound.args, bound.kwargs)

    recipe.__signature__ = signature.replace(return_annotation=Algorithm)  # type: ignore[attr-defined]
    ALGORITHMS[make.__name__] = recipe
    return recipe


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value


def _with_shared_options(signature: inspect.Signature) -> inspect.Signature:
    """Spell out `**options: Unpack[Options]`, each of whose fields is `Annotated[type, default]`."""
    parameters = dict(signature.parameters)
    if shared := parameters.pop("options", None):
        for name, field in get_args(shared.annotation)[0].__annotations__.items():
            kind, default = get_args(field)
            parameters[name] = inspect.Parameter(
                name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=kind
            )
    return signature.replace(parameters=list(parameters.values()))
