"""A whole match in an archive: its game, how its agents were made, and all that they have learned."""

import inspect
from collections.abc import Sequence
from dataclasses import replace
from numbers import Real

from games.formats.archive import contents
from games.formats.archive.container import MAX_BYTES, corrupt, read_archive
from games.formats.files import PathLike, naming
from games.model.game import Game
from marl.calls import SCHEDULES, Makers, parse_algorithm, typeable_algorithms
from marl.learners import memory, schedules
from marl.learners.exploration import Boltzmann
from marl.learners.recipes import Algorithm
from marl.training.entrants import Entrant, recipe_of
from marl.training.match import Match


def save(match: Match, path: PathLike) -> None:
    """Write `match` to an .npz archive. If writing fails, an earlier file stays as it was."""
    if not isinstance(match, Match) or not isinstance(match.game, Game):
        raise ValueError(
            f"only a match on a Game can be saved, not {match!r}; games.save writes games and policies"
        )
    facts = {
        "algorithms": list(map(_as_data, match.recipes)),
        "episode_length": match.episode_length,
        "watch": match.watch and (match.watch.length, match.watch.tolerance),
    }
    memory.save(match, path, "match", contents.game_contents(match.game), facts)


def load(
    path: PathLike,
    players: Entrant | Sequence[Entrant] | None = None,
    *,
    max_bytes: int = MAX_BYTES,
) -> Match:
    """The match that `save` wrote, which goes on exactly as if it had never stopped.

    An archive holds no code. If an agent or a rule is your own, pass `players` as you did to `train`.
    """
    with naming(path), read_archive(path, max_bytes, "match") as archive:
        game, version = contents.read_game(archive), archive.version
        recipes = [_recipe(stored, version) for stored in archive.fact("algorithms", list)]
        if players is None:
            if None in recipes:
                seat = recipes.index(None)
                raise ValueError(f"player {seat}'s agent is not built in; pass players again")
            players = list(filter(None, recipes))
        length = archive.facts.get("episode_length")
        if not isinstance(length, int | None):
            raise corrupt(f"{length!r} is no episode length")
        match = Match(game, players, episode_length=length)
        given = [_comparable(recipe, version) for recipe in match.recipes]
        if given != [_comparable(recipe, version) for recipe in recipes]:
            raise ValueError(f"its players are {recipes}, not {match.recipes}")
        match archive.fact("watch", object):
            case [int(steps), float(tolerance)]:
                match.run(0, until_stable=steps, tolerance=tolerance)
            case watch if watch is not None:
                raise corrupt(f"{watch!r} is no watch for stability")
        memory.restore(match, archive)
        return match


def _as_data(value: object) -> object:
    """An algorithm, a schedule or Boltzmann exploration is stored as the call that makes it."""
    match value:
        case Algorithm(name=name, options=options):
            return _call(name, **options)
        case Boltzmann(temperature=temperature):
            return _call("boltzmann", temperature=temperature)
        case schedules.Schedule(schedules.CONSTANT, start):
            return start
        case schedules.Schedule(schedules.VISITS, start, end, span, power):
            return _call("visit_decay", power=power, start=start, end=end, delay=span)
        case schedules.Schedule(kind, start, end, span):
            name = "linear_decay" if kind == schedules.LINEAR else "exponential_decay"
            return _call(name, start=start, end=end, steps=int(span))
        case Real() if not isinstance(value, int):
            return float(value)
    return value


def _call(name: str, /, **options: object) -> object:
    return {"name": name, "options": {key: _as_data(value) for key, value in options.items()}}


def _made[T](stored: object, makers: Makers[T]) -> T:
    match stored:
        case {"name": str(name), "options": dict(options)} if name in makers:
            try:
                inspect.signature(makers[name]).bind(**options)
            except TypeError as error:
                raise corrupt(f"{name}: {error}") from None
            return makers[name](**{key: _option(value) for key, value in options.items()})
    raise corrupt(f"{stored!r} is no algorithm or schedule")


def _option(stored: object) -> object:
    return _made(stored, SCHEDULES) if isinstance(stored, dict | list) else stored


def _recipe(stored: object, version: int) -> Algorithm | None:
    if version == 1 and isinstance(stored, str):  # format 1 has the call as text
        return recipe_of(parse_algorithm(stored))
    return None if stored is None else recipe_of(_made(stored, typeable_algorithms()))


def _comparable(recipe: Algorithm | None, version: int) -> object:
    """Format 1 spells out WoLF's default step size, just like one that the user gave."""
    if version == 1 and recipe and recipe.name == "wolf_phc":
        step_size = recipe.options["step_size"] or schedules.visit_decay(0.5, start=0.5, delay=20)
        recipe = replace(recipe, options={**recipe.options, "step_size": step_size})
    return _as_data(recipe)
