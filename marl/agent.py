"""What an agent is, what it is told when it takes a seat, and what it sees of each step."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from games.adapters.live import LiveGame
from games.compilation import compiled as compiled  # for users' own agents
from games.model.dynamics import Dynamics
from games.model.game import Game
from games.model.outline import Outline
from games.play.streams import Stream, spawn_streams
from games.storage import validation
from games.storage.flat import Layout
from games.storage.space import Space
from solvers.stage.kernels.certificate import smallest_size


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
    space: Space
    discount: float
    stream: Stream
    """This seat's own random numbers."""
    signal: Stream
    """This seat's copy of random numbers that all seats see. Drawing one a step keeps them in time."""
    n_outcomes: int
    """How many different transitions to make room for."""
    reveal_dynamics: Callable[[], Dynamics]
    """For model-based agents: the rewards and next states."""
    reward_unit: float = 1.0
    """The size of the smallest reward. A far smaller difference between values is only rounding."""

    def __post_init__(self) -> None:
        validation.player_number(self.player, self.space.n_players)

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


def seats(problem: Game | Dynamics | Outline | LiveGame, *, seed: int = 0) -> list[Seat]:
    """A seat for each player, with the streams that `train` gives them for this seed."""
    space, seed = problem.space, validation.whole_number("seed", seed)
    _, *streams, signal = spawn_streams(seed, space.n_players + 2)

    def reveal_dynamics() -> Dynamics:
        if not isinstance(problem, Game | Dynamics):
            raise ValueError(
                f"this needs the rewards and next states, which {problem!r} does not know"
            )
        return problem.dynamics

    if isinstance(problem, Game | Dynamics):
        rewards = (problem.outcomes if isinstance(problem, Game) else problem).rewards
        n_outcomes, unit = len(rewards), smallest_size(rewards)
    else:
        n_outcomes, unit = max(4 * int(space.layout.joint_start[-1]), 2**22), 1.0
    return [
        Seat(
            player,
            space,
            problem.discount,
            stream,
            deepcopy(signal),
            n_outcomes,
            reveal_dynamics,
            unit,
        )
        for player, stream in enumerate(streams)
    ]
