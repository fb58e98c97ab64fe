"""What an agent is, what it is told when it takes a seat, and what it sees of each step."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from games.compilation import compiled as compiled  # for users' own agents
from games.model.game import Dynamics
from games.model.outline import Outline
from games.play.streams import Stream, spawn_streams
from games.storage import validation
from games.storage.flat import Layout
from games.storage.space import Space


class Step(NamedTuple):
    """One transition. States and actions are numbers: indices into `game.states` and `.actions`."""

    state: int
    actions: tuple[int, ...]
    rewards: tuple[float, ...]
    next_state: int
    """-1 if `terminated`."""
    disturbance: int = 0
    """Which of the joint action's outcomes came about."""
    terminated: bool = False
    """The episode is over, and nothing more can be earned."""
    truncated: bool = False
    """Play is cut short here, though `next_state` still has its value."""


class Agent(Protocol):
    """Anything with these two methods can play.

    To be measured it also needs `policy()`, which returns how it would play without exploring, in
    any form that `game.policy` takes. It may offer `values()`, its estimate for each state.
    """

    def act(self, state: int) -> int: ...

    def observe(self, step: Step) -> None: ...


@dataclass(frozen=True, eq=False)
class Seat:
    """All that a new agent may know of a game, which never includes transition probabilities."""

    player: int
    outline: Outline
    stream: Stream
    """This seat's own random numbers."""
    signal: Stream
    """This seat's copy of random numbers that all seats see. Drawing one a step keeps them in time."""
    reveal_dynamics: Callable[[], Dynamics]
    """For model-based agents: the rewards and next states."""

    def __post_init__(self) -> None:
        validation.player_number(self.player, self.space.n_players)

    @property
    def space(self) -> Space:
        return self.outline.space

    @property
    def discount(self) -> float:
        return self.outline.discount

    @property
    def layout(self) -> Layout:
        return self.space.layout

    @property
    def n_states(self) -> int:
        return self.space.n_states

    @property
    def n_players(self) -> int:
        return self.space.n_players

    @property
    def n_actions(self) -> int:
        return len(self.space.actions[self.player])


class Problem(Protocol):
    """An `Outline`, a `Dynamics`, a `Game` or a live environment."""

    @property
    def outline(self) -> Outline: ...

    def reveal_dynamics(self) -> Dynamics: ...


def seats(problem: Problem, *, seed: int = 0) -> list[Seat]:
    """A seat for each player, with the streams that `train` gives them for this seed."""
    outline, seed = problem.outline, validation.whole_number("seed", seed)
    _, *streams, signal = spawn_streams(seed, outline.space.n_players + 2)
    return [
        Seat(player, outline, stream, deepcopy(signal), problem.reveal_dynamics)
        for player, stream in enumerate(streams)
    ]
