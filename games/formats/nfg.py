"""Gambit's format for strategic games. In its lists, the first player's strategy changes fastest."""

import math
import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from games.catalog.matrix import matrix_game
from games.formats.tables.numbers import NumberReader
from games.formats.tables.writer import label_texts
from games.model.game import Game
from games.storage import validation
from games.storage.flat import END, Floats

MAX_PLAYERS = 30
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s,{}"]+', re.DOTALL)
# The format has no discount, so one is noted in its comment.
_DISCOUNT = re.compile(r"Repeated with discount ([0-9.e-]+)$")


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text, self._matches = text, _TOKEN.finditer(text)
        self._next = next(self._matches, None)
        self._numbers = NumberReader([], ".", ".")

    def peek(self) -> str:
        return self._next[0] if self._next else ""

    def take(self, wanted: str, *allowed: str) -> str:
        token = self.peek()
        if not token or (allowed and token.upper() not in allowed):
            raise self.fault(wanted)
        self._next = next(self._matches, None)
        return token

    def at_text(self) -> bool:
        return len(self.peek()) > 1 and self.peek().startswith('"')

    def text(self, wanted: str) -> str:
        if not self.at_text():
            raise self.fault(f"{wanted} in quotes")
        return re.sub(r'\\(["\\])', r"\1", self.take(wanted)[1:-1])

    def number(self, wanted: str) -> float:
        try:
            number = self._numbers.number(self.peek())
        except ValueError:
            raise self.fault(wanted) from None
        self.take(wanted)
        return number

    def whole_number(self, wanted: str, low: int, high: float = math.inf) -> int:
        if not (re.fullmatch("[0-9]{1,30}", self.peek()) and low <= int(self.peek()) <= high):
            raise self.fault(wanted)
        return int(self.take(wanted))

    def braced(self, wanted: str) -> Iterator[None]:
        """Yields for each item of a list in braces."""
        self.take(f"'{{' before {wanted}", "{")
        while self.peek() != "}":
            yield None
        self.take("'}'")

    def fault(self, wanted: str) -> ValueError:
        line = self._text.count("\n", 0, self._next.start() if self._next else None) + 1
        found = repr(self.peek()[:40]) if self._next else "the end of the file"
        return ValueError(f"line {line}: expected {wanted}, but found {found}")


def read_nfg(text: str, name: str, discount: float | None, max_bytes: int) -> Game:
    tokens = _Tokens(text)
    for word in (("NFG",), ("1",), ("R", "D")):
        tokens.take("the heading 'NFG 1 R'", *word)
    title = tokens.text("a title")
    players = [tokens.text("a player") for _ in tokens.braced("the players")]
    strategies = [_strategies(tokens) for _ in tokens.braced("the strategies")]
    sizes = [own if isinstance(own, int) else len(own) for own in strategies]
    if not 0 < len(players) == len(sizes) <= MAX_PLAYERS or 0 in sizes:
        raise ValueError(
            f"it needs 1 to {MAX_PLAYERS} players, each with strategies, "
            f"but has {len(players)} with {sizes}"
        )
    if 8 * len(sizes) * math.prod(sizes) > max_bytes:
        raise ValueError(
            f"its {' by '.join(map(str, sizes))} strategies need more than "
            f"max_bytes={max_bytes:,}; raise that to load it"
        )
    noted = _DISCOUNT.match(tokens.text("a comment") if tokens.at_text() else "")

    read = _by_outcome if tokens.peek() == "{" else _by_payoff
    payoffs = read(tokens, len(sizes), math.prod(sizes)).reshape(*sizes[::-1], -1).T
    if tokens.peek():
        raise tokens.fault("the end of the file")
    if discount is None:
        discount = float(noted[1]) if noted else 0.0
    actions = [_distinct([""] * own if isinstance(own, int) else own) for own in strategies]
    game = matrix_game(*payoffs, discount=discount, actions=actions, name=title or name)
    return replace(game, players=_distinct(players))


def nfg_text(game: Game, form: str) -> str:
    validation.one_of("form", form, ("payoff", "outcome"))
    if game.n_states != 1 or (game.discount and (game.outcomes.next_state == END).any()):
        raise ValueError(f"an .nfg file holds one state that always repeats, unlike {game!r}")
    legal = game.legal_actions(game.states[0])
    table = game.expected_rewards.reshape(-1, *map(len, legal)).T.reshape(-1, game.n_players)
    rows = [[np.format_float_positional(payoff, trim="-") for payoff in row] for row in table]
    lines = [
        f"NFG 1 R {_quoted(game.name)} {_braced('players', game.players)}",
        "{ " + "\n".join(_braced("actions", own) for own in legal) + " }",
        _quoted(f"Repeated with discount {game.discount!r}" * bool(game.discount)),
    ]
    if form == "payoff":
        lines += map(" ".join, rows)
    else:
        lines += ["{", *(f'{{ "" {", ".join(row)} }}' for row in rows), "}"]
        lines.append(" ".join(str(number + 1) for number in range(len(rows))))
    return "\n".join(lines) + "\n"


def _strategies(tokens: _Tokens) -> list[str] | int:
    if tokens.peek() == "{":
        return [tokens.text("a strategy") for _ in tokens.braced("a player's strategies")]
    return tokens.whole_number("a count of strategies, or a list of them", 1)


def _by_payoff(tokens: _Tokens, n_players: int, n_joints: int) -> Floats:
    wanted = f"{n_players * n_joints:,} payoffs"
    return np.fromiter((tokens.number(wanted) for _ in range(n_players * n_joints)), float)


def _by_outcome(tokens: _Tokens, n_players: int, n_joints: int) -> Floats:
    outcomes = [[0.0] * n_players]  # number 0 stands for no outcome
    for _ in tokens.braced("the outcomes"):
        tokens.take("'{' before an outcome", "{")
        tokens.text("the outcome's name")
        outcomes.append([tokens.number("a payoff for each player") for _ in range(n_players)])
        tokens.take(f"'}}' after {n_players} payoffs", "}")
    wanted = f"{n_joints:,} outcome numbers from 0 to {len(outcomes) - 1}"
    chosen = [tokens.whole_number(wanted, 0, len(outcomes) - 1) for _ in range(n_joints)]
    return np.array(outcomes)[chosen]


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Gambit allows names that are empty or repeated. Then all are numbered, from 1."""
    if all(names) and len(set(names)) == len(names):
        return tuple(names)
    return tuple(f"{number} {name}".strip() for number, name in enumerate(names, start=1))


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def _braced(kind: str, labels: Iterable[Hashable]) -> str:
    return "{ " + " ".join(map(_quoted, label_texts(kind, labels))) + " }"
