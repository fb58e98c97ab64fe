"""Every combination of some options, of an algorithm or of a game."""

import itertools
import re
from collections.abc import Callable, Iterable
from typing import Any

from marl.experiments.fingerprints import describe


class Variant(str):
    """A name that remembers the options behind it, which become columns of the results."""

    options: dict[str, Any]


def sweep[Made](make: Callable[..., Made], /, **values: Iterable[Any]) -> dict[str, Made]:
    """By name, `make(**options)` for each combination of the values listed for its options.

    >>> import marl
    >>> list(sweep(marl.sarsa, exploration=[0.1, 0.2], trace_decay=[0.5]))
    ['sarsa(exploration=0.1, trace_decay=0.5)', 'sarsa(exploration=0.2, trace_decay=0.5)']
    """
    stem = getattr(make, "__name__", None) or getattr(getattr(make, "func", None), "__name__", None)
    if stem is None:
        raise ValueError(f"sweep needs a function, such as marl.sarsa without a call, not {make!r}")
    listed = {}
    for name, given in values.items():
        is_list = isinstance(given, Iterable) and not (
            isinstance(given, str) or hasattr(given, "_fields")
        )
        listed[name] = list(given) if is_list else []
        if not listed[name]:
            raise ValueError(f"{name} must list the values to try, not be {given!r}")
    made: dict[str, Made] = {}
    for combination in itertools.product(*listed.values()):
        options = dict(zip(listed, combination))
        listing = ", ".join(f"{name}={describe(value)}" for name, value in options.items())
        variant = Variant(
            f"{stem[:-1]}, {listing})" if stem.endswith(")") else f"{stem}({listing})"
        )
        if variant in made:
            raise ValueError(f"the sweep lists {variant} twice")
        variant.options, made[variant] = options, make(**options)
    return made


def without_option(name: str, option: str, value: Any) -> str:
    """The name that variants share if they differ only in this option."""
    for text in (repr(value), str(value)):
        name = re.sub(rf"(?<=[( ]){re.escape(f'{option}={text}')}(, |(?=\)))", "", name)
    return name.replace(", )", ")").removesuffix("()")
