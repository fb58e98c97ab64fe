"""Algorithms that remember their name and options, so that they can be listed, shown and stored."""

import functools
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from marl.agent import Agent, Seat

type Builder = Callable[[Seat], Agent]

ALGORITHMS: dict[str, Callable[..., Algorithm]] = {}
NEED_PYTHON = (
    "fixed",
    "scripted",
    "temporal_difference",
)  # their arguments cannot be typed as text

SHARED_OPTIONS = {"step_size": None, "exploration": 0.2, "trace_decay": 0.0, "initial_values": 0.0}
"""What `**options` stands for in the signature of an algorithm."""


@dataclass(frozen=True, eq=False, repr=False)
class Algorithm:
    """A named recipe for agents: call it with a seat. Any such callable, a class say, does too."""

    name: str
    build: Builder
    arguments: tuple[Any, ...]
    options: Mapping[str, Any]
    """All of them, with the defaults filled in."""

    def __call__(self, seat: Seat) -> Agent:
        return self.build(seat)

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(ALGORITHMS[self.name], *self.arguments, **self.options), ()

    def __repr__(self) -> str:
        declared = inspect.signature(ALGORITHMS[self.name]).parameters
        changed = {
            name: value
            for name, value in self.options.items()
            if repr(value) != repr(declared[name].default)
        }
        return replace(self, options=changed).spelled_out()

    def spelled_out(self) -> str:
        """The call, with the options that are at their defaults as well."""
        options = (f"{name}={value!r}" for name, value in self.options.items())
        return f"{self.name}({', '.join([*map(repr, self.arguments), *options])})"


def algorithm[**Arguments](make: Callable[Arguments, Builder]) -> Callable[Arguments, Algorithm]:
    """Register a function from options to a builder of agents."""
    signature = _with_shared_options(inspect.signature(make))

    @functools.wraps(make)
    def recipe(*arguments: Any, **options: Any) -> Algorithm:
        if unknown := options.keys() - signature.parameters.keys():
            known = ", ".join(signature.parameters) or "none"
            raise TypeError(f"{make.__name__} has no option {min(unknown)!r}; it has {known}")
        bound = signature.bind(
            *arguments, **{name: _plain(value) for name, value in options.items()}
        )
        bound.apply_defaults()
        return Algorithm(make.__name__, make(*bound.args, **bound.kwargs), bound.args, bound.kwargs)

    recipe.__signature__ = signature.replace(return_annotation=Algorithm)  # type: ignore[attr-defined]
    ALGORITHMS[make.__name__] = recipe
    return recipe


def _plain(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


def _with_shared_options(signature: inspect.Signature) -> inspect.Signature:
    parameters = dict(signature.parameters)
    if parameters.pop("options", None):
        for name, default in SHARED_OPTIONS.items():
            shared = inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            parameters.setdefault(name, shared)
    return signature.replace(parameters=list(parameters.values()))
