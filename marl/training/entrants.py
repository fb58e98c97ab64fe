"""Whatever can take a seat: an algorithm, any function from a seat to an agent, or a policy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol, cast

import numpy as np

from games.compilation import is_ours
from games.model.policy import Policy
from games.storage.flat import Layout
from marl.agent import Agent, Seat
from marl.learners.fixed import fixed, random_play
from marl.learners.recipes import ALGORITHMS, NEED_PYTHON, Algorithm

type Entrant = Callable[[Seat], Agent] | Policy | np.ndarray


class _BuiltIn(Protocol):
    player: int
    layout: Layout


def one_for_each_seat(players: Entrant | Sequence[Entrant], n_players: int) -> list[Entrant]:
    if hasattr(players, "act") and not isinstance(players, type):
        raise ValueError(
            "players is an agent; pass its policy, or `lambda seat: agent` to reuse it"
        )
    if not isinstance(players, list | tuple):
        return [cast(Entrant, players)] * n_players  # `new_agent` checks that it is one
    if len(players) != n_players:
        raise ValueError(f"players has {len(players)} entries for {n_players} seats")
    return list(players)


def require_entrant(entrant: object, name: str) -> None:
    for known, make in ALGORITHMS.items():
        if entrant is make:
            raise ValueError(f"{name} must be called first: marl.{known}()")
    if not (callable(entrant) or isinstance(entrant, Policy | np.ndarray)):
        raise ValueError(
            f"{name} must be an algorithm such as marl.q_learning(), a function or "
            f"class that makes an agent from a seat, or a Policy, not {type(entrant).__name__}"
        )


def new_agent(entrant: Entrant, seat: Seat) -> Agent:
    require_entrant(entrant, f"player {seat.player}")
    if isinstance(entrant, Policy | np.ndarray):
        entrant = fixed(entrant)
    agent = entrant(seat)
    if not (hasattr(agent, "act") and hasattr(agent, "observe")):
        raise ValueError(f"player {seat.player}'s agent needs act and observe methods: {agent!r}")
    if is_ours(type(agent)):
        _require_own_seat(cast(_BuiltIn, agent), seat)
    return agent


def _require_own_seat(agent: _BuiltIn, seat: Seat) -> None:
    """Our agents are compiled without bounds checks, so their tables have to fit."""
    if agent.layout is not seat.layout and not all(map(np.array_equal, agent.layout, seat.layout)):
        raise ValueError(
            f"player {seat.player}'s agent was made for a game with other states or actions"
        )
    if agent.player != seat.player:
        raise ValueError(f"player {seat.player}'s agent was made for player {agent.player}'s seat")


def recipe_of(entrant: Entrant) -> Algorithm | None:
    """What makes such an agent. What only sets its first values is learned, and so left out."""
    name = getattr(entrant, "name", None)
    if isinstance(entrant, Policy | np.ndarray) or name in ("fixed", "scripted"):
        return random_play()
    if not isinstance(entrant, Algorithm) or name in NEED_PYTHON:
        return None
    options = {key: value for key, value in entrant.options.items() if key != "initial_values"}
    return replace(entrant, options=options)
