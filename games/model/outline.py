"""All that a model-free learner needs to know of a system that it meets only step by step."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from games.building import from_rules
from games.storage import validation


class Outline:
    """States, legal actions and a discount, with no rewards or transitions.

    `actions` is a list for each player, or a function from the state to that.

    >>> Outline(["low", "high"], [["wait", "order"]], discount=0.9)
    Outline(players=1, states=2, discount=0.9)
    """

    def __init__(
        self,
        states: Iterable[Hashable],
        actions: Sequence[Iterable[Hashable]] | Callable[[Any], Sequence[Iterable[Hashable]]],
        *,
        discount: float,
    ) -> None:
        self.discount = validation.fraction("discount", discount)
        listed = validation.distinct(
            "states", tuple(states.tolist() if isinstance(states, np.ndarray) else states)
        )
        if not listed or None in listed:
            raise ValueError(
                "states must list at least one state, and None stands for an episode's end"
            )
        rule = actions if callable(actions) else lambda _: actions
        self.space = from_rules.Tabulation(rule, lambda *_: (), **from_rules.UNLIMITED).survey(
            listed
        )
        self.ends = np.zeros(len(listed), bool)  # without rewards, no state is known to be one

    def __repr__(self) -> str:
        return (
            f"Outline(players={self.space.n_players}, states={self.space.n_states}, "
            f"discount={self.discount})"
        )
