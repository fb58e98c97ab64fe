"""The least that can be known of a problem, which is all that a model-free learner needs."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Never, Self

import numpy as np

from games.building.from_rules import UNLIMITED, Tabulation
from games.storage import validation
from games.storage.flat import Booleans, Floats, smallest_size
from games.storage.space import Space


class Outline:
    """States, legal actions and a discount, with no rewards or transitions.

    `actions` is a list for each player, or a function from the state to that.

    >>> Outline(["low", "high"], [["wait", "order"]], discount=0.9)
    Outline(players=1, states=2, discount=0.9)
    """

    space: Space
    discount: float
    players: Sequence[Hashable]
    ends: Booleans
    """`[state]`: whether it is known to pay nothing and never to be left."""
    disturbances: Sequence[Sequence[Hashable]]
    """`[state]`: the labels of its outcomes, if it was defined with any."""
    n_outcomes: int
    """How many different transitions to make room for."""
    reward_unit: float
    """The size of the smallest reward. A far smaller difference between values is only rounding."""

    def __init__[State: Hashable](
        self,
        states: Iterable[State],
        actions: Sequence[Iterable[Hashable]] | Callable[[State], Sequence[Iterable[Hashable]]],
        *,
        discount: float,
    ) -> None:
        discount = validation.fraction("discount", discount)
        listed = validation.listed("states", states)
        if not listed or None in listed:
            raise ValueError(
                "states must list at least one state, and None stands for an episode's end"
            )
        rule = actions if callable(actions) else lambda _: actions
        space = Tabulation(rule, lambda *_: (), **UNLIMITED).survey(listed)
        vars(self).update(vars(self.of(space, discount)))

    @classmethod
    def of(
        cls,
        space: Space,
        discount: float,
        *,
        players: Sequence[Hashable] = (),
        ends: Booleans | None = None,
        disturbances: Sequence[Sequence[Hashable]] = (),
        rewards: Floats | None = None,
    ) -> Self:
        """The outline of a larger problem, with what it keeps of that problem's outcomes."""
        self = cls.__new__(cls)
        self.space, self.discount, self.disturbances = space, discount, disturbances
        self.players = players or range(space.n_players)
        self.ends = np.zeros(space.n_states, bool) if ends is None else ends
        self.n_outcomes = max(4 * space.n_joints, 2**22) if rewards is None else len(rewards)
        self.reward_unit = 1.0 if rewards is None else smallest_size(rewards)
        return self

    @property
    def outline(self) -> Self:
        return self

    def reveal_dynamics(self) -> Never:
        raise ValueError(f"this needs the rewards and next states, which {self!r} does not know")

    def __repr__(self) -> str:
        return (
            f"Outline(players={self.space.n_players}, states={self.space.n_states}, "
            f"discount={self.discount})"
        )
