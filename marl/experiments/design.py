"""What an experiment consists of: its checked settings, and the runs that they call for."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from games.adapters.live import LiveGame
from games.model.game import Game, require_game
from games.storage import validation
from marl.experiments.fingerprints import describe
from marl.training.entrants import Entrant, require_entrant

type Protocol = Literal["apart", "together", "alone"]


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


@dataclass(frozen=True)
class Design:
    games: Mapping[str, Game | LiveGame]
    entrants: Mapping[str, Entrant]
    seeds: tuple[int, ...]
    terms: Terms

    def rounds(self) -> Iterator[list[Run]]:
        """The training runs of each game and seed."""
        for (number, game), seed in itertools.product(
            enumerate(self.games.values()), range(len(self.seeds))
        ):
            yield [Run(number, seed, seating) for seating in self.seatings(game)]

    def seatings(self, game: Game | LiveGame) -> list[tuple[int, ...]]:
        everyone = range(len(self.entrants))
        if self.terms.protocol == "together":
            return all_seatings(everyone, game.n_players)
        return [(entrant,) * game.n_players for entrant in everyone]

    def n_runs(self) -> int:
        return len(self.seeds) * sum(len(self.seatings(game)) for game in self.games.values())

    def settings(self) -> dict[str, Any]:
        """All that is needed to repeat it, as JSON."""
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
    game: Any,
    entrants: Mapping[str, Entrant],
    *,
    steps: int,
    seeds: int | Iterable[int],
    checkpoints: int,
    protocol: Protocol,
    episode_length: int | None,
    episodes: int | None,
) -> Design:
    games = game if isinstance(game, Mapping) else {getattr(game, "name", ""): game}
    for name, given in {"game": games, "entrants": entrants}.items():
        if not (
            isinstance(given, Mapping) and given and all(isinstance(key, str) for key in given)
        ):
            raise ValueError(
                f'{name} must map names to what they stand for, as {{"Q": marl.q_learning()}} does'
            )
    for name, entrant in entrants.items():
        require_entrant(entrant, f"entrant {name!r}")
    for one in games.values():
        if not isinstance(one, LiveGame):
            require_game(one)
        elif not (episodes and one.states_are_listed):
            raise ValueError(
                f"{one!r} has no model: its states must be listed, "
                "and episodes must say how many to sample"
            )
    lengths = {"episode_length": episode_length, "episodes": episodes}
    checked = (
        None if given is None else validation.whole_number(name, given, least=1)
        for name, given in lengths.items()
    )
    terms = Terms(
        validation.one_of("protocol", protocol, get_args(Protocol.__value__)),
        _stops(steps, checkpoints),
        *checked,
    )
    return Design(dict(games), dict(entrants), _seed_list(seeds), terms)


def all_seatings(entrants: Iterable[int], n_players: int) -> list[tuple[int, ...]]:
    """Each entrant in each seat, with each opponent in all the others."""
    seats, pairs = range(n_players), itertools.product(entrants, repeat=2)
    return sorted(
        {
            tuple(one if seat == own else other for seat in seats)
            for one, other in pairs
            for own in seats
        }
    )


def _seed_list(seeds: int | Iterable[int]) -> tuple[Any, ...]:
    if not isinstance(seeds, Iterable):
        return tuple(range(validation.whole_number("seeds", seeds, least=1)))
    if listed := tuple(validation.whole_number("each of seeds", seed) for seed in seeds):
        return validation.distinct("seeds", listed)
    raise ValueError("seeds must list at least one seed")


def _stops(steps: int, checkpoints: int) -> tuple[int, ...]:
    steps = validation.whole_number("steps", steps, least=1)
    count = min(steps, validation.whole_number("checkpoints", checkpoints, least=1))
    return tuple(steps * number // count for number in range(count + 1))


def _swept(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    """By option, its value under each name that a sweep has made."""
    columns: dict[str, dict[str, Any]] = {}
    for name in names:
        for option, value in getattr(name, "options", {}).items():
            plain = value.item() if isinstance(value, np.generic) else value
            columns.setdefault(option, {})[name] = (
                plain if isinstance(plain, str | int | float) else describe(value)
            )
    return columns
