"""Checks on what a user feeds an agent by hand. The compiled loop makes only valid steps."""

import math
from numbers import Integral, Real

from games.compilation import interpreted_only
from games.storage.flat import Layout
from marl.agent import Step


@interpreted_only
def check_state(layout: Layout, state: object) -> None:
    _state("state", state, layout)


@interpreted_only
def check_step(layout: Layout, step: Step) -> None:
    """Refuse a bad step before any of it is learned."""
    _state("step.state", step.state, layout)
    if not step.terminated:
        _state("step.next_state", step.next_state, layout)
    n_players = len(layout.choice_start)
    for name, kind, found in (("actions", Integral, step.actions), ("rewards", Real, step.rewards)):
        one_each = hasattr(found, "__len__") and len(found) == n_players
        if not (one_each and all(isinstance(one, kind) and math.isfinite(one) for one in found)):
            raise ValueError(
                f"step.{name} must hold a finite number for each of {n_players} players, not {found!r}"
            )


def _state(name: str, state: object, layout: Layout) -> None:
    last = len(layout.joint_start) - 2
    if not (isinstance(state, Integral) and 0 <= int(state) <= last):
        raise ValueError(
            f"{name} must be a number from 0 to {last}, as game.index gives, not {state!r}"
        )
