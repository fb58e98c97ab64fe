"""Stationary policies, shared by planners, learners and evaluation."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from games.model.display import SHOWN_STATES, html_table
from games.storage import validation
from games.storage.flat import Floats, read_only
from games.storage.space import Space

type Choice = Hashable | Mapping[Hashable, float]
"""An action, or `{action: probability}`."""
type PolicyLike = Policy | ArrayLike | Mapping[Hashable, Choice] | Callable[..., Choice]
type Profile = Sequence[PolicyLike | None] | PolicyLike
"""A policy for each player, or the only one that is needed."""


class Policy(Mapping[Hashable, dict[Hashable, float]]):
    """One player's probability of each legal action in each state. `game.policy` makes one.

    `policy[state]` reads by label and leaves out what is never played. `np.asarray(policy)` is
    `[state, action]` over `game.actions[player]`, with zero where an action is illegal.

    >>> import games
    >>> policy = games.rock_paper_scissors().policy(0, [0.5, 0.5, 0])
    >>> policy[0]
    {'rock': 0.5, 'paper': 0.5}
    >>> np.asarray(policy)
    array([[0.5, 0.5, 0. ]])
    """

    def __init__(self, space: Space, player: int, probabilities: Floats) -> None:
        self.space = space
        self.player = validation.player_number(player, space.n_players)
        self._start = space.choice_start(player)
        flat = validation.numbers("probabilities", probabilities)
        n_choices = int(self._start[-1])
        validation.shaped("probabilities, one for each legal action,", flat, (n_choices,))
        self.probabilities = validation.distributions(
            flat.copy(),
            self._start,
            lambda state: f"player {player}'s policy in state {space.states[state]!r}",
        )
        """Flat: state by state, one entry for each legal action."""
        read_only(self.probabilities)

    def __getitem__(self, state: Hashable) -> dict[Hashable, float]:
        number = self.space.index(state)
        chances = self.strategy(number).tolist()
        legal = self.space.legal_actions(self.player, number)
        return {action: chance for action, chance in zip(legal, chances) if chance > 0}

    def strategy(self, state: int) -> Floats:
        """The probability of each legal action, in the state with this number."""
        return self.probabilities[self._start[state] : self._start[state + 1]]

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.space.states)

    def __len__(self) -> int:
        return self.space.n_states

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Floats:
        if copy is False:
            raise ValueError("a policy is stored flat, so its array is always a copy")
        table = np.zeros((len(self), len(self.space.actions[self.player])), dtype=dtype)
        table[self.space.choices(self.player)] = self.probabilities
        return table

    def __repr__(self) -> str:
        shown = [
            f"{state!r}: { ({action: round(p, 4) for action, p in choice.items()}) }"
            for state, choice in islice(self.items(), 2)
        ]
        if len(self) > len(shown):
            shown.append(f"... {len(self):,} states")
        return f"Policy(player={self.player}, {{{', '.join(shown)}}})"

    def _repr_html_(self) -> str:
        rows = ((state, describe_choice(self[state])) for state in islice(self, SHOWN_STATES))
        caption = f"Policy of player {self.player}"
        return html_table(caption, ("state", "plays"), *rows, n_states=len(self))


def describe_choice(choice: Mapping[Hashable, float]) -> str:
    """One state's actions, with their probabilities if there are several."""
    return ", ".join(
        f"{action}" + f": {chance:.4g}" * (len(choice) > 1) for action, chance in choice.items()
    )


def strategies_of(policies: Iterable[Policy]) -> Floats:
    """All players' probabilities, aligned with `layout.choice_action`."""
    return np.concatenate([policy.probabilities for policy in policies])


def policies_of(space: Space, strategies: Floats) -> tuple[Policy, ...]:
    """The inverse of `strategies_of`."""
    by_player = enumerate(space.layout.choice_start)
    return tuple(Policy(space, player, strategies[own[0] : own[-1]]) for player, own in by_player)


def uniform_policy(space: Space, player: int) -> Policy:
    sizes = np.diff(space.choice_start(player))
    return Policy(space, player, np.repeat(1 / sizes, sizes))


def as_policy(space: Space, player: int, choices: PolicyLike) -> Policy:
    """A checked policy from any of the forms that `Game.policy` lists."""
    if isinstance(choices, Policy):
        if choices.player != player:
            raise ValueError(
                f"this is player {choices.player}'s policy, given for player {player}; "
                "each seat needs its own: pass marl.fixed(*policies), with a policy for each seat"
            )
        if space.same_choices(choices.space, player):
            return choices
    if isinstance(choices, Mapping):
        if missing := [state for state in space.states if state not in choices]:
            raise ValueError(f"player {player}'s policy says nothing about state {missing[0]!r}")
        return Policy(space, player, _from_labels(space, player, choices.__getitem__))
    if callable(choices):
        return Policy(space, player, _from_labels(space, player, choices))
    return Policy(space, player, _from_array(space, player, choices))


def _from_labels(space: Space, player: int, choose: Callable[[Hashable], Choice]) -> Floats:
    start = space.choice_start(player)
    probabilities = np.zeros(start[-1])
    for state, label in enumerate(space.states):
        choice = choose(label)
        if not isinstance(choice, Mapping | Hashable):
            raise ValueError(
                f"player {player}'s policy in state {label!r} must be an action "
                f"or {{action: probability}}, not {choice!r}"
            )
        for action, chance in choice.items() if isinstance(choice, Mapping) else [(choice, 1)]:
            if chance != 0:
                probabilities[start[state] + space.position(player, state, action)] = chance
    return probabilities


def _from_array(space: Space, player: int, choices: ArrayLike) -> Floats:
    table = validation.numbers(f"player {player}'s policy", choices)
    legal = space.choices(player)
    if table.shape == legal[0].shape:
        return table
    shape = (space.n_states, len(space.actions[player]))
    if table.shape != shape:
        raise ValueError(
            f"player {player}'s policy must have shape [state, action] = {shape}, not {table.shape}"
        )
    on_illegal = table != 0
    on_illegal[legal] = False
    if on_illegal.any():
        state, action = np.argwhere(on_illegal)[0]
        raise ValueError(
            f"player {player}'s policy plays the illegal action {space.actions[player][action]!r} "
            f"in state {space.states[state]!r}"
        )
    return table[legal]
