"""The one loop. It runs compiled if every agent can, and otherwise interpreted from this source."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from games.compilation import compiled, kernel
from games.play.streams import Stream
from games.storage.flat import END, Floats, Integers
from marl.agent import Agent, Step

# The places in the loop's counters.
STATE, STEPS, EPISODES, EPISODE_STEPS = range(4)

type Rewards = Floats | Sequence[float]


class Steppable(Protocol):
    def start(self, chance: Stream) -> int: ...

    def step(
        self, state: int, actions: tuple[int, ...], chance: Stream
    ) -> tuple[int, Rewards, int, bool]:
        """The next state, the rewards, the disturbance, and whether the episode is cut short."""


@compiled
class Lineup(NamedTuple):
    """The agents as a linked list, so that compiled code knows the class in each seat."""

    agent: Agent
    others: Lineup | Nobody

    def act(self, state: int) -> tuple[int, ...]:
        # Unlike int(), `| 0` refuses to compile for an action that is no whole number.
        return (self.agent.act(state) | 0,) + self.others.act(state)

    def observe(self, step: Step) -> None:
        self.agent.observe(step)
        self.others.observe(step)

    def collect(self, rewards: Rewards, player: int) -> tuple[float, ...]:
        """The rewards as a tuple, which an agent can keep but not change."""
        return (float(rewards[player]),) + self.others.collect(rewards, player + 1)


@compiled
class Nobody(NamedTuple):
    def act(self, state: int) -> tuple[()]:
        return ()

    def observe(self, step: Step) -> None:
        pass

    def collect(self, rewards: Rewards, player: int) -> tuple[()]:
        return ()


def line_up(agents: Sequence[Agent]) -> Lineup | Nobody:
    return Lineup(agents[0], line_up(agents[1:])) if agents else Nobody()


@kernel
def play(
    world: Steppable,
    lineup: Lineup,
    chance: Stream,
    counters: Integers,
    totals: Floats,
    episode_length: int,
    steps: int,
) -> None:
    """Play this many more steps. An `episode_length` of 0 never cuts an episode short."""
    for _ in range(steps):
        if counters[STATE] == END:
            counters[STATE] = world.start(chance)
        state = int(counters[STATE])
        actions = lineup.act(state)
        next_state, paid, disturbance, cut = world.step(state, actions, chance)
        rewards, terminated = lineup.collect(paid, 0), next_state == END
        truncated = not terminated and (cut or bool(counters[EPISODE_STEPS] + 1 == episode_length))
        step = Step(state, actions, rewards, next_state, disturbance, terminated, truncated)
        lineup.observe(step)

        over = terminated or truncated
        counters[STATE] = END if over else next_state
        counters[EPISODE_STEPS] = 0 if over else counters[EPISODE_STEPS] + 1
        counters[EPISODES] += over
        counters[STEPS] += 1
        for player in range(len(rewards)):
            totals[player] += rewards[player]
