"""A live environment in the place of the simulator."""

import math
import operator
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Self
from weakref import WeakKeyDictionary

import numpy as np

from games.adapters.environments import Sight
from games.adapters.live import LiveGame
from games.model.policy import Policy
from games.play.streams import Stream
from games.storage.flat import END, Floats, ragged_layout
from games.storage.space import Space

_last_users: WeakKeyDictionary[LiveGame, object] = WeakKeyDictionary()

_FIRST_PATIENCE = 100  # steps


class LiveWorld:
    """Agents size their tables before any mask is seen, so they have every action everywhere. To them
    a masked one means "a random legal action", which is never better than the best legal one."""

    is_compilable = False

    def __init__(self, game: LiveGame) -> None:
        self._game, self._is_seeded, self._token = game, False, object()
        self.states: list[Hashable] = list(game.space.states) if game.states_are_listed else []
        self._numbers = {state: number for number, state in enumerate(self.states)}
        self._legal: dict[int, list[int]] = {}  # now, for each player that has a mask
        self._ever_legal: dict[tuple[int, int], set[int]] = defaultdict(set)  # by player and state
        self._restarts = False
        self._in_episode: set[int] = set()
        self._idle_steps, self._patience = 0, _FIRST_PATIENCE

    def simulator(self, restarts: bool, fixed: Mapping[int, Floats]) -> Self:
        """It takes play for stuck if an episode has long shown no state that is new to it."""
        self._restarts = restarts and not self._game.environment.has_time_limit
        return self

    def resumes(self) -> bool:
        """Return whether its episode is still under way: no other match has used the environment."""
        was_last, _last_users[self._game] = _last_users.get(self._game) == self._token, self._token
        return was_last

    def start(self, chance: Stream) -> int:
        seed, self._is_seeded = None if self._is_seeded else chance.below(2**31), True
        self._in_episode, self._idle_steps = set(), 0
        return self._number(self._game.environment.reset(seed))

    def step(
        self, state: int, actions: tuple[int, ...], chance: Stream
    ) -> tuple[int, tuple[float, ...], int, bool]:
        labels = self._game.space.actions
        played = list(map(operator.getitem, labels, actions))
        for player, legal in self._legal.items():
            if legal and actions[player] not in legal:
                played[player] = labels[player][legal[chance.below(len(legal))]]
        sight, rewards, truncated = self._game.environment.step(played)
        if not all(map(math.isfinite, rewards)):
            raise ValueError(f"the environment paid {rewards} in state {self.states[state]!r}")
        if sight is None:
            return END, rewards, 0, False
        number = self._number(sight)
        return number, rewards, 0, truncated or (self._restarts and self._may_be_stuck(number))

    def _may_be_stuck(self, state: int) -> bool:
        """Without a model there is no telling, so each cut makes the next one come later."""
        self._idle_steps = self._idle_steps + 1 if state in self._in_episode else 0
        self._in_episode.add(state)
        if is_stuck := self._idle_steps > self._patience:
            self._patience += 1
        return is_stuck

    def seen_policy(self, policy: Policy) -> Policy:
        """An agent's policy over the states and the legal actions that have been seen."""
        if not self.states:
            raise ValueError("no state has been seen yet, so there is no policy")
        legal = [np.zeros((len(self.states), len(own)), bool) for own in policy.space.actions]
        for (player, state), actions in self._ever_legal.items():
            legal[player][state, list(actions)] = True
        legal = [own | ~own.any(axis=1, keepdims=True) for own in legal]
        layout = ragged_layout(
            np.array([own.sum(axis=1) for own in legal]),
            np.concatenate([own.nonzero()[1] for own in legal]),
        )
        own, table = legal[policy.player], np.asarray(policy)[: len(self.states)]
        table += (table * ~own).sum(axis=1, keepdims=True) / own.sum(axis=1, keepdims=True)
        seen = Space(tuple(self.states), policy.space.actions, layout)
        return Policy(seen, policy.player, table[own])

    def _number(self, sight: Sight) -> int:
        try:
            number = self._numbers[sight.state]
        except KeyError:
            number = self._new_number(sight.state)
        except TypeError:
            raise ValueError(
                f"a state must be hashable, such as a tuple, unlike {sight.state!r}"
            ) from None
        self._legal = {}
        for player, mask in enumerate(sight.masks):
            if mask is not None:
                self._legal[player] = legal = self._allowed_by(np.asarray(mask), player)
                self._ever_legal[player, number].update(legal)
        return number

    def _allowed_by(self, mask: np.ndarray, player: int) -> list[int]:
        size = len(self._game.space.actions[player])
        if mask.shape != (size,):
            raise ValueError(
                f"player {player} has {size} actions, but an action_mask of shape {mask.shape}"
            )
        return mask.nonzero()[0].tolist()

    def _new_number(self, state: Hashable) -> int:
        if self._game.states_are_listed:
            raise ValueError(f"the environment reached {state!r}, which is not among its states")
        if len(self.states) == self._game.space.n_states:
            raise ValueError(
                f"the environment has more than max_states={len(self.states):,} states, the latest "
                f"being {state!r}; give a coarser state function, or raise max_states"
            )
        self._numbers[state] = len(self.states)
        self.states.append(state)
        return len(self.states) - 1
