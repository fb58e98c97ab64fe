"""Players that do not learn."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from games.compilation import block, compiled
from games.model.policy import Choice, PolicyLike, as_policy, uniform_policy
from games.play.streams import Stream
from games.storage.flat import Floats, Integers, Layout
from marl.agent import Seat, Step
from marl.learners.checks import check_state
from marl.learners.memory import Within
from marl.learners.recipes import Builder, algorithm


@compiled
class FixedPlayer(NamedTuple):
    player: int
    layout: Layout
    choice_start: Integers
    probabilities: Floats
    stream: Stream

    def act(self, state: int) -> int:
        check_state(self.layout, state)
        size = self.layout.size(self.player, state)
        position = self.stream.explore(block(self.probabilities, self.choice_start[state], (size,)))
        return self.layout.action(self.player, state, position)

    def observe(self, step: Step) -> None:
        pass

    def learned(self) -> dict[str, object]:
        return {"probabilities": Within(self.probabilities, 0, 1), "stream": self.stream}

    def policy(self) -> Floats:
        return self.probabilities.copy()


@algorithm
def fixed(*policies: PolicyLike) -> Builder:
    """Follow a policy, in any form that `game.policy` takes. Give one, or one for each seat."""

    def choose(seat: Seat) -> PolicyLike:
        if len(policies) not in (1, seat.n_players):
            raise ValueError(f"fixed takes one policy, or {seat.n_players}; not {len(policies)}")
        return policies[seat.player % len(policies)]

    return _player(choose)


@algorithm
def random_play() -> Builder:
    """Choose uniformly among the legal actions."""
    return _player(lambda seat: uniform_policy(seat.space, seat.player))


@algorithm
def scripted(script: Callable[[Hashable, int], Choice]) -> Builder:
    """Play `script(state, player)`, an action or `{action: probability}`, all under labels.

    The script is asked once for each state. One that needs a memory is an agent of its own.
    """
    return _player(lambda seat: lambda state: script(state, seat.player))


@algorithm
def tit_for_tat() -> Builder:
    """In a repeated game of two, play the first action, and from then on the other's last one."""

    def choose(seat: Seat) -> PolicyLike:
        if seat.n_players != 2 or () not in seat.space.states:
            raise ValueError(
                "tit_for_tat plays a games.repeated_game of two players, with a memory"
            )
        opening = seat.space.actions[seat.player][0]
        return lambda rounds: rounds[-1][1 - seat.player] if rounds else opening

    return _player(choose)


def _player(choose: Callable[[Seat], PolicyLike]) -> Builder:
    def build(seat: Seat) -> FixedPlayer:
        probabilities = as_policy(seat.space, seat.player, choose(seat)).probabilities.copy()
        starts = seat.space.choice_start(seat.player)
        return FixedPlayer(seat.player, seat.layout, starts, probabilities, seat.stream)

    return build
