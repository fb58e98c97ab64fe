"""Short texts for games, algorithms and their options, which are equal only if the things are.

They are the same in every process, so that an experiment can tell whether a folder is its own. Whatever
has no short text, a user's code included, is given by its name and a digest.
"""

import ast
import dis
import hashlib
import linecache
import random
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from copy import deepcopy
from dataclasses import MISSING, fields, is_dataclass
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

from games.adapters.environments import Environment
from games.adapters.live import LiveGame
from games.compilation.cache import PACKAGES
from games.model.game import Game
from games.model.policy import Policy
from games.storage.space import Space
from marl.learners.exploration import Boltzmann
from marl.learners.recipes import Algorithm
from marl.learners.schedules import Schedule

type Definition = ast.FunctionDef | ast.Lambda

_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]
_AUTOMATIC = ("__", "_abc_", "_is_compiled")
_IRRELEVANT = ("__annotate", "__repr__", "__replace__")
_CACHES = ("_cached_spec",)
_PROBING_STEPS = 500
_PLAIN = (str, bytes, int, float, complex, range, type(None), Schedule, Boltzmann)


def describe(value: object) -> str:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, _PLAIN):
        return repr(value)
    if isinstance(value, Algorithm):
        options = (f"{name}={describe(option)}" for name, option in value.options.items())
        return f"{value.name}({', '.join([*map(describe, value.arguments), *options])})"
    if (type(value) is tuple or type(value) is list) and len(value) <= 10:
        return f"[{', '.join(map(describe, value))}]"
    if type(value) is dict and len(value) <= 10:
        entries = (f"{describe(key)}: {describe(one)}" for key, one in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, Game | LiveGame):
        return f"{value.name} #{digest(value)}"
    return f"{getattr(value, '__name__', type(value).__name__)} #{digest(value)}"


def digest(value: object) -> str:
    found = hashlib.sha256()
    for piece in _pieces(value, {}):
        found.update(piece)
    return found.hexdigest()[:12]


def _pieces(value: object, seen: dict[int, object]) -> Iterator[bytes]:
    if isinstance(value, np.ndarray) and value.dtype != object:
        yield from (repr((value.shape, value.dtype)).encode(), value.tobytes())
    elif isinstance(value, _PLAIN):
        yield repr(value).encode() + b","
    elif id(value) not in seen:  # code can refer to itself
        yield f"{type(value).__name__}(".encode()
        for part in _parts(value):
            yield from _pieces(part, seen | {id(value): value})
        yield b")"


def _parts(value: object) -> Iterable[object]:
    match value:
        case Game(space=space):
            numbers = value.outcomes, value.initial, value.discount, value.shared_laws
            return _labels(space), space.layout, *numbers
        case LiveGame(space=space, environment=environment):
            behaviour = _parts_of_environment(environment)
            return value.name, _labels(space), value.discount, environment.given_state, behaviour
        case Policy():
            return value.player, value.probabilities
        case Algorithm():
            return value.name, value.arguments, value.options
        case CodeType():
            return [_source_of(value) or (value.co_code, value.co_consts, value.co_names)]
        case ModuleType():
            return [value.__name__]
        case FunctionType() | type() if not _is_users(value.__module__):
            return str(value.__module__).partition(".")[0], value.__qualname__
        case FunctionType():
            return _parts_of_function(value)
        case type():
            return _parts_of_class(value)
        case property():
            return [value.fget]
        case Mapping():
            return value.items()
        case set() | frozenset():
            return sorted(map(digest, value))
        case tuple() | list() | np.ndarray():
            return type(value), *value
    if hasattr(value, "np_random") and hasattr(value, "sample"):  # a space, without its generator
        return [repr(value)]
    if hasattr(value, "adj") and hasattr(value, "nodes") and hasattr(value, "edges"):
        # A graph, without its caches.
        return list(value.nodes(data=True)), list(value.edges(data=True))
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    try:  # what pickle would store of it
        recipe = value.__reduce_ex__(4)
        return [list(part) if isinstance(part, Iterator) else part for part in recipe]
    except TypeError:
        return [type(value)]


def _parts_of_class(cls: type) -> Iterable[object]:
    declared = fields(cls) if is_dataclass(cls) else ()
    listed = ((one.name, one.default, one.default_factory) for one in declared)
    defaults = [[part for part in one if part is not MISSING] for one in listed]
    members = sorted(vars(cls).items())
    written = {name: one for name, one in members if _is_written_by_user(cls, name, one)}
    return cls.__bases__, defaults, written


def _parts_of_function(function: FunctionType) -> Iterable[object]:
    code, scope = function.__code__, function.__globals__
    used = [scope[name] for name in _names_in(code, "LOAD_GLOBAL") if name in scope]
    used += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = [one for one in used if isinstance(one, ModuleType) and _is_users(one.__name__)]
    used += [vars(module).get(name) for module in modules for name in _names_in(code, "LOAD_ATTR")]
    return code, function.__defaults__, function.__kwdefaults__, used


def _is_written_by_user(cls: type, name: str, member: object) -> bool:
    """What Python adds to a class holds line numbers, and differs between its versions."""
    if not name.startswith(_AUTOMATIC):
        return True
    if not isinstance(member, FunctionType) or name.startswith(_IRRELEVANT):
        return False
    return not (is_dataclass(cls) and member.__code__.co_filename.startswith("<string"))


def _source_of(code: CodeType) -> str:
    """Its source without comments, which unlike bytecode is the same in every Python; or else ""."""
    definitions, compiled = _parsed("".join(linecache.getlines(code.co_filename)))
    if code not in compiled:  # the file has changed since it was loaded, or there is none
        return ""
    starts = {(line, column) for line, _, column, _ in code.co_positions() if line and column}
    return "\n".join(
        ast.unparse(node)
        for node in definitions[code.co_firstlineno]
        if getattr(node, "name", "<lambda>") == code.co_name
        and any(_covers(node, *start) for start in starts or [(node.lineno, node.col_offset)])
    )


def _covers(node: Definition, line: int, column: int) -> bool:
    return (node.lineno, node.col_offset) <= (line, column) < (node.end_lineno, node.end_col_offset)


@lru_cache(maxsize=16)
def _parsed(source: str) -> tuple[dict[int, list[Definition]], set[CodeType]]:
    """The functions by their first line, and all the code that the source compiles to."""
    definitions: dict[int, list[Definition]] = defaultdict(list)
    try:
        tree = ast.parse(source)
        compiled = set(_code_within(compile(tree, "", "exec", dont_inherit=True)))
    except SyntaxError:
        return definitions, set()
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            decorators = getattr(node, "decorator_list", ())
            definitions[min(one.lineno for one in [node, *decorators])].append(node)
    return definitions, compiled


def _code_within(code: CodeType) -> Iterator[CodeType]:
    yield code
    for inner in code.co_consts:
        yield from _code_within(inner) if isinstance(inner, CodeType) else ()


def _names_in(code: CodeType, operation: str) -> list[str]:
    steps = (one for inner in _code_within(code) for one in dis.get_instructions(inner))
    return sorted({one.argval for one in steps if one.opname == operation})


def _parts_of_environment(environment: Environment) -> list[str]:
    """What it and its wrappers hold, and what comes of playing at random, both after a seeded reset.

    Either alone would miss some arguments. Whatever differs between two tries, as a clock does, is
    left out.
    """
    first, second = (_probe(deepcopy(environment)) for _ in range(2))
    return [one for one, again in zip(first, second) if one == again]


def _probe(environment: Environment) -> Iterator[str]:
    sight, rng, played = environment.reset(0), random.Random(0), []
    for _ in range(_PROBING_STEPS):
        actions = []
        for labels, mask in zip(environment.actions, sight.masks):
            legal = np.flatnonzero(() if mask is None else mask).tolist() or range(len(labels))
            actions.append(labels[legal[int(rng.random() * len(legal))]])
        after, rewards, truncated = environment.step(actions)
        played.append((after and after.state, [f"{one:.9g}" for one in rewards], truncated))
        sight = environment.reset(None) if after is None or truncated else after
    yield digest(played)
    environment.reset(0)
    for layer in environment.layers():
        yield digest(type(layer))
        for name, held in sorted(vars(layer).items()):
            if not (hasattr(held, "reset") and hasattr(held, "step")) and name not in _CACHES:
                yield digest((name, held))


def _labels(space: Space) -> object:
    """Their text is far quicker, but that of a set differs between processes."""
    text = repr((space.states, space.actions))
    return (space.states, space.actions) if "frozenset" in text or " at 0x" in text else text


def _is_users(module: str) -> bool:
    if module in sys.builtin_module_names or str(module).partition(".")[0] in PACKAGES:
        return False
    file = None if module == "__main__" else getattr(sys.modules.get(module), "__file__", None)
    return file is None or not any(Path(file).is_relative_to(folder) for folder in _LIBRARIES)
