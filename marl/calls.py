"""Games and algorithms as typed on the command line, such as `soccer(rows=5)`. No code is run."""

import ast
import difflib
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from games.catalog import CATALOG
from games.model.game import Game
from games.storage import validation
from marl import algorithms  # noqa: F401 (these modules register their algorithms)
from marl.learners import fixed, optimistic, sfpl  # noqa: F401
from marl.learners.exploration import boltzmann
from marl.learners.recipes import ALGORITHMS, NEED_PYTHON, Algorithm
from marl.learners.schedules import exponential_decay, linear_decay, visit_decay

type Makers = Mapping[str, Callable[..., Any]]

SCHEDULES = {
    make.__name__: make for make in (visit_decay, exponential_decay, linear_decay, boltzmann)
}
GRAPHS = (
    "path_graph",
    "cycle_graph",
    "star_graph",
    "wheel_graph",
    "complete_graph",
    "grid_2d_graph",
)


def typeable_algorithms() -> Makers:
    return {name: make for name, make in ALGORITHMS.items() if name not in NEED_PYTHON}


def parse_game(text: str, **options: Any) -> Game:
    return _parse(text, "game", CATALOG, **options)


def parse_sweeps(texts: Iterable[str]) -> dict[str, list[Any]]:
    """From texts such as `exploration=0.1,0.2`."""
    found: dict[str, list[Any]] = {}
    for text in texts:
        name, _, values = text.partition("=")
        try:
            listed: Any = ast.parse(f"({values},)", mode="eval").body
            found.setdefault(name.strip().replace("-", "_"), []).extend(
                _value(node, {}) for node in listed.elts
            )
        except SyntaxError, AttributeError, TypeError:
            raise ValueError(
                f"cannot read the sweep {text!r}; write it as option=value,value"
            ) from None
    return found


def parse_algorithm(text: str) -> Algorithm:
    return _parse(text, "algorithm", typeable_algorithms())


def _parse(text: str, kind: str, makers: Makers, **replacing: Any) -> Any:
    head, bracket, rest = text.partition("(")
    name = head.strip().lower().replace("-", "_")
    if name in NEED_PYTHON:
        raise ValueError(
            f"{name} takes a policy, a script or a rule, so it can only be used from Python"
        )
    if name not in makers:
        close = difflib.get_close_matches(name, makers, n=1)
        hint = f"did you mean {close[0]}?" if close else "`marl list` shows them all"
        raise ValueError(f"there is no {kind} {head!r}; {hint}")
    try:
        return _value(
            ast.parse(f"{name}({rest if bracket else ')'}", mode="eval").body, makers, replacing
        )
    except SyntaxError:
        raise ValueError(f"cannot read {text!r}; write it as name(option=value, ...)") from None
    except TypeError as error:
        raise ValueError(f"{text}: {error}") from None


def _value(node: ast.expr, makers: Makers, replacing: Any = ()) -> Any:
    known = {**CATALOG, **SCHEDULES, **{name: _graph(name) for name in GRAPHS}, **makers}
    match node:
        case ast.Call(ast.Name(name), arguments, options) if name in known:
            values = [_value(argument, makers) for argument in arguments]
            return known[name](
                *values,
                **{str(one.arg): _value(one.value, makers) for one in options} | dict(replacing),
            )
        case ast.Name(word) if word in CATALOG:
            return CATALOG[word]()
        case ast.Name(word):  # so that a word needs no second pair of quotes
            return {"true": True, "false": False, "none": None}.get(word.lower(), word)
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(
            f"{ast.unparse(node)} is no number, word, list, schedule, game or graph"
        ) from None


def _graph(name: str) -> Callable[..., Any]:
    def make(*sizes: int) -> Any:
        import networkx

        return getattr(networkx, name)(
            *(validation.whole_number(f"a size of {name}", n) for n in sizes)
        )

    return make
