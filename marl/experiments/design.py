"""What an experiment consists of: its checked settings, and the runs that they call for."""

import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Literal, NamedTuple, TypedDict, get_args

import numpy as np

from games.adapters.live import LiveGame
from games.model.game import Game, require_game
from games.storage import validation
from marl.experiments.fingerprints import describe
from marl.training.entrants import Entrant, require_entrant

type Protocol = Literal["apart", "together", "alone"]
type SweptValues = dict[str, str | float]  # of one option, by the name of the game or entrant

PROTOCOLS: tuple[Protocol, ...] = get_args(Protocol.__value__)


class Run(NamedTuple):
    """All are places in the design's lists. A run with nobody seated is the frozen entrants' meeting."""

    game: int
    seed: int
    seating: tuple[int, ...]


class Terms(NamedTuple):
    """What holds for every run."""

    protocol: Protocol
    stops: tuple[int, ...]
    episode_length: int | None
    episodes: int | None


class Settings(TypedDict):
    """All that is needed to repeat an experiment, as JSON."""

    games: dict[str, str]
    entrants: dict[str, str]
    swept: dict[str, dict[str, SweptValues]]
    protocol: Protocol
    checkpoints: list[int]
    seeds: list[int]
    episode_length: int | None
    episodes: int | None
    version: str


@dataclass(frozen=True)
class Design:
    games: Mapping[str, Game | LiveGame]
    entrants: Mapping[str, Entrant]
    seeds: tuple[int, ...]
    terms: Terms

    def rounds(self) -> Iterator[list[Run]]:
        """The training runs of each game and seed."""
        everyone = range(len(self.entrants))
        for number, game in enumerate(self.games.values()):
            seatings = [(entrant,) * game.n_players for entrant in everyone]
            if self.terms.protocol == "together":
                seatings = all_seatings(everyone, game.n_players)
            for seed in range(len(self.seeds)):
                yield [Run(number, seed, seating) for seating in seatings]

    def settings(self) -> Settings:
        return {
            "games": {name: describe(game) for name, game in self.games.items()},
            "entrants": {name: describe(entrant) for name, entrant in self.entrants.items()},
            "swept": {"game": _swept(self.games), "entrant": _swept(self.entrants)},
            "protocol": self.terms.protocol,
            "checkpoints": list(self.terms.stops),
            "seeds": list(self.seeds),
            "episode_length": self.terms.episode_length,
            "episodes": self.terms.episodes,
            "version": version("markov-games"),
        }


def new_design(
    game: Game | LiveGame | Mapping[str, Game | LiveGame],
    entrants: Mapping[str, Entrant],
    seeds: int | Iterable[int],
    terms: Terms,
) -> Design:
    games = _named("game", game if isinstance(game, Mapping) else {getattr(game, "name", ""): game})
    entrants = _named("entrants", entrants)
    for name, entrant in entrants.items():
        require_entrant(entrant, f"entrant {name!r}")
    for one in games.values():
        if not hasattr(one, "own_copy"):  # it is no game of any kind
            require_game(one)
        if one.model is None and not (terms.episodes and one.states_are_listed):
            raise ValueError(
                f"{one!r} has no model: its states must be listed, "
                "and episodes must say how many to sample"
            )
    return Design(games, entrants, _seed_list(seeds), terms)


def new_terms(
    protocol: str, steps: int, checkpoints: int, episode_length: int | None, episodes: int | None
) -> Terms:
    steps = validation.whole_number("steps", steps, least=1)
    count = min(steps, validation.whole_number("checkpoints", checkpoints, least=1))
    return Terms(
        validation.one_of("protocol", protocol, PROTOCOLS),
        tuple(steps * number // count for number in range(count + 1)),
        _optional_count("episode_length", episode_length),
        _optional_count("episodes", episodes),
    )


def _optional_count(name: str, given: int | None) -> int | None:
    return None if given is None else validation.whole_number(name, given, least=1)


def all_seatings(entrants: Collection[int], n_players: int) -> list[tuple[int, ...]]:
    """Each entrant in each seat, with each opponent in all the others."""
    seats, seatings = range(n_players), set()
    for one, other, own_seat in itertools.product(entrants, entrants, seats):
        seatings.add(tuple(one if seat == own_seat else other for seat in seats))
    return sorted(seatings)


def _named[Value](name: str, given: Mapping[str, Value]) -> dict[str, Value]:
    if not (isinstance(given, Mapping) and given and all(isinstance(key, str) for key in given)):
        example = '{"Q": marl.q_learning()}'
        raise ValueError(f"{name} must map names to what they stand for, as {example} does")
    return dict(given)


def _seed_list(seeds: int | Iterable[int]) -> tuple[int, ...]:
    if not isinstance(seeds, Iterable):
        return tuple(range(validation.whole_number("seeds", seeds, least=1)))
    listed = tuple(validation.whole_number("each of seeds", seed) for seed in seeds)
    if not listed:
        raise ValueError("seeds must list at least one seed")
    validation.distinct("seeds", listed)
    return listed


def _swept(names: Iterable[str]) -> dict[str, SweptValues]:
    """By option, its value under each name that a sweep has made."""
    columns: dict[str, SweptValues] = {}
    for name in names:
        for option, value in getattr(name, "options", {}).items():
            plain = value.item() if isinstance(value, np.generic) else value
            is_json = isinstance(plain, str | int | float)
            columns.setdefault(option, {})[name] = plain if is_json else describe(value)
    return columns
