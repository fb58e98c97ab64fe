"""Policies that change from step to step, in the forms in which users list them."""

from collections.abc import Callable, Sequence
from typing import cast

import numpy as np

from games.model.game import Game
from games.model.policy import Policy, Profile, strategies_of
from games.storage.flat import Floats
from solvers.criteria import Criterion, Horizon

type Play = Profile | Sequence[Profile]
"""With a horizon, a profile may be given for each step, or each player's policy for each step."""


def strategies_by_step(
    game: Game, criterion: Criterion, play: Play, free_player: int | None = None
) -> list[Floats]:
    """All players' flat strategies at each step, or just once if they never change."""

    def read(profile: object) -> Floats:
        return strategies_of(game.profile(cast(Profile, profile), free_player))

    if not isinstance(criterion, Horizon) or not _is_list(play):
        return [read(play)]
    entries, steps = list(cast(Sequence[object], play)), criterion.steps

    def by_player() -> list[Floats]:
        lists = [
            cast(Sequence[object], own) if _is_list(own, steps) else [own] * steps
            for own in entries
        ]
        return list(map(read, zip(*lists)))

    readings: list[Callable[[], list[Floats]]] = []
    if len(entries) == steps:
        readings.append(lambda: list(map(read, entries)))
    if len(entries) == game.n_players and any(_is_list(own, steps) for own in entries):
        readings.append(by_player)
    if not readings or not _is_anothers(entries, free_player):
        readings.append(lambda: [read(play)])
    return _the_one_that_fits(readings, steps)


def _is_list(given: object, length: int | None = None) -> bool:
    is_array = isinstance(given, np.ndarray) and given.ndim > 0
    return (is_array or isinstance(given, list | tuple)) and length in (
        None,
        len(cast(Sequence[object], given)),
    )


def _is_anothers(entries: list[object], free_player: int | None) -> bool:
    """Whether the entry that a profile would ignore is a policy of another player."""
    own = entries[free_player] if free_player is not None and free_player < len(entries) else None
    return isinstance(own, Policy) and own.player != free_player


def _the_one_that_fits(readings: list[Callable[[], list[Floats]]], steps: int) -> list[Floats]:
    found, faults = [], []
    for reading in readings:
        try:
            found.append(reading())
        except (ValueError, TypeError) as error:
            faults.append(error)
    if not found:
        raise ValueError(f"policies must hold for all steps or list {steps} of them: {faults[0]}")
    if any((np.array(other) != found[0]).any() for other in found[1:]):
        raise ValueError(
            "policies could be listed by step or by player; make each with game.policy, which "
            "knows whose it is"
        )
    return found[0]
