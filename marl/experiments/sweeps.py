"""Every combination of some options, of an algorithm or of a game."""

import itertools
import re
from collections.abc import Callable, Iterable, Mapping

from marl.experiments.fingerprints import describe


class Variant(str):
    """A name that remembers the options behind it, which become columns of the results."""

    options: dict[str, object]


def sweep[Made](make: Callable[..., Made], /, **values: Iterable[object]) -> dict[str, Made]:
    """By name, `make(**options)` for each combination of the values listed for its options.

    >>> import marl
    >>> list(sweep(marl.sarsa, exploration=[0.1, 0.2], trace_decay=[0.5]))
    ['sarsa(exploration=0.1, trace_decay=0.5)', 'sarsa(exploration=0.2, trace_decay=0.5)']
    """
    stem = getattr(make, "__name__", None) or getattr(getattr(make, "func", None), "__name__", None)
    if stem is None:
        raise ValueError(f"sweep needs a function, such as marl.sarsa without a call, not {make!r}")
    return named_sweep(stem, make, values)


def named_sweep[Made](
    stem: str, make: Callable[..., Made], values: Mapping[str, Iterable[object]]
) -> dict[str, Made]:
    listed = {name: _values_to_try(name, given) for name, given in values.items()}
    opening = f"{stem[:-1]}, " if stem.endswith(")") else f"{stem}("
    made: dict[str, Made] = {}
    for combination in itertools.product(*listed.values()):
        options = dict(zip(listed, combination))
        listing = ", ".join(f"{name}={describe(value)}" for name, value in options.items())
        variant = Variant(opening + listing + ")")
        if variant in made:
            raise ValueError(f"the sweep lists {variant} twice")
        variant.options, made[variant] = options, make(**options)
    return made


def _values_to_try(name: str, given: Iterable[object]) -> list[object]:
    is_one_value = isinstance(given, str) or hasattr(given, "_fields")  # a schedule is a tuple
    if isinstance(given, Iterable) and not is_one_value and (listed := list(given)):
        return listed
    raise ValueError(f"{name} must list the values to try, not be {given!r}")


def without_option(name: str, option: str, value: object) -> str:
    """The name that variants share if they differ only in this option."""
    for text in (repr(value), str(value)):
        name = re.sub(rf"(?<=[( ]){re.escape(f'{option}={text}')}(, |(?=\)))", "", name)
    return name.replace(", )", ")").removesuffix("()")
