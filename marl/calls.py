"""Games and algorithms as typed on the command line, such as `soccer(rows=5)`. No code is run."""

import ast
import difflib
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from games.catalog import CATALOG
from games.model.game import Game
from games.storage import validation
from marl import algorithms  # noqa: F401 (these modules register their algorithms)
from marl.learners import fixed, optimistic, sfpl  # noqa: F401
from marl.learners.exploration import boltzmann
from marl.learners.recipes import ALGORITHMS, NEED_PYTHON, Algorithm
from marl.learners.schedules import exponential_decay, linear_decay, visit_decay

type Makers[T] = Mapping[str, Callable[..., T]]

SCHEDULES: Makers[object] = {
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


def typeable_algorithms() -> Makers[Algorithm]:
    return {name: make for name, make in ALGORITHMS.items() if name not in NEED_PYTHON}


def parse_game(text: str, **options: object) -> Game:
    return _parse(text, "game", CATALOG, **options)


def parse_sweeps(texts: Iterable[str]) -> dict[str, list[object]]:
    """From texts such as `exploration=0.1,0.2`."""
    found: dict[str, list[object]] = {}
    for text in texts:
        name, _, values = text.partition("=")
        try:
            listed = _value(ast.parse(f"[{values},]", mode="eval").body)
        except SyntaxError, TypeError:
            listed = None
        if not isinstance(listed, list):
            raise ValueError(f"cannot read the sweep {text!r}; write it as option=value,value")
        found.setdefault(name.strip().replace("-", "_"), []).extend(listed)
    return found


def parse_algorithm(text: str) -> Algorithm:
    return _parse(text, "algorithm", typeable_algorithms())


def _parse[T](text: str, kind: str, makers: Makers[T], **replacing: object) -> T:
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
        match ast.parse(f"{name}({rest if bracket else ')'}", mode="eval").body:
            case ast.Call(ast.Name()) as call:
                return _called(makers[name], call, **replacing)
            case other:
                raise _no_value(other)
    except SyntaxError:
        raise ValueError(f"cannot read {text!r}; write it as name(option=value, ...)") from None
    except TypeError as error:
        raise ValueError(f"{text}: {error}") from None


def _called[T](make: Callable[..., T], call: ast.Call, /, **replacing: object) -> T:
    options = {str(option.arg): _value(option.value) for option in call.keywords}
    return make(*map(_value, call.args), **options | replacing)


def _value(node: ast.expr) -> object:
    graphs = {name: partial(_graph, name) for name in GRAPHS}
    makers: Makers[object] = {**CATALOG, **SCHEDULES, **graphs}
    match node:
        case ast.Call(ast.Name(name)) if name in makers:
            return _called(makers[name], node)
        case ast.List(items):
            return list(map(_value, items))
        case ast.Name(word) if word in CATALOG:
            return CATALOG[word]()
        case ast.Name(word):  # so that a word needs no second pair of quotes
            return {"true": True, "false": False, "none": None}.get(word.lower(), word)
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise _no_value(node) from None


def _no_value(node: ast.expr) -> ValueError:
    return ValueError(f"{ast.unparse(node)} is no number, word, list, schedule, game or graph")


def _graph(name: str, *sizes: object) -> object:
    import networkx

    checked = [validation.whole_number(f"a size of {name}", size) for size in sizes]
    return getattr(networkx, name)(*checked)
