"""The one model: a stochastic game. An MDP has one player, and a matrix game has one state."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from games.building.from_arrays import Labels, Transitions, tabulate_game, tabulate_mdp
from games.building.from_rules import (
    MAX_OUTCOMES,
    MAX_STATES,
    ActionRule,
    OutcomeRule,
    Tabulation,
    start_chances,
)
from games.model.board import Board
from games.model.display import SHOWN_STATES, html_table
from games.model.dynamics import Mechanics, leaders, same_law
from games.model.outline import Outline
from games.model.policy import Policy, PolicyLike, Profile, as_policy, uniform_policy
from games.precision import EPSILON, ROUNDING
from games.storage import validation
from games.storage.flat import (
    END,
    Booleans,
    Floats,
    Integers,
    Outcomes,
    absorbing_ends,
    ending_at,
    owners,
    read_only,
)
from games.storage.space import Space

if TYPE_CHECKING:
    import nashpy

type NashpyGame = nashpy.Game


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """An immutable, validated stochastic game. Build one with `from_rules` or `from_arrays`."""

    space: Space
    outcomes: Outcomes
    initial: Floats
    """The probability of starting in each state."""
    discount: float
    name: str = "game"
    shared_laws: Integers | None = None
    """`[state]`: equal numbers for states whose outcomes all have the same probabilities."""
    board: Board | None = None
    disturbances: Sequence[Sequence[Hashable]] = ()
    """`[state]`: the labels of its outcomes, if it was defined with any."""
    players: Sequence[Hashable] = ()
    """Their names, which are by default their numbers."""

    def __post_init__(self) -> None:
        checked = {
            "discount": validation.fraction("discount", self.discount),
            "outcomes": validation.checked_outcomes(self.space, self.outcomes),
            "initial": validation.initial(self.space, self.initial),
            "players": validation.labels("players", self.players or None, self.n_players),
        }
        for field, value in checked.items():
            object.__setattr__(self, field, value)
        self._lock()
        if self.shared_laws is not None:
            validation.shaped("shared_laws", self.shared_laws, (self.n_states,))
            self._check_shared_laws(self.shared_laws)

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def __setstate__(self, state: dict[str, object]) -> None:
        """A copy is locked as well, but not checked again, which could round it differently."""
        vars(self).update(state)
        self._lock()

    @classmethod
    def from_rules[State: Hashable, Action: Hashable](
        cls,
        start: State | Mapping[State, float],
        actions: ActionRule[State, Action],
        outcomes: OutcomeRule[State, Action],
        *,
        discount: float,
        name: str = "game",
        max_states: int = MAX_STATES,
        max_outcomes: int = MAX_OUTCOMES,
    ) -> Game:
        """Tabulate all that can be reached from `start`, a state or `{state: probability}`.

        `actions(state)` gives a list of labels for each player. `outcomes(state, joint_action)`
        gives `(probability, next_state, rewards)` triples; a next state of `None` ends the episode.
        States and actions are any hashables.

        >>> def outcomes(state, joint_action):
        ...     if joint_action == ("sell",):
        ...         return [(1, None, [state])]
        ...     return [(0.5, min(state + 1, 3), [0]), (0.5, 0, [0])]
        >>> Game.from_rules(0, lambda state: [["wait", "sell"]], outcomes, discount=0.9).states
        (0, 1, 2, 3)
        """
        validation.fraction("discount", discount)  # before a walk that may be long
        chances = start_chances(start)
        space, table = Tabulation(actions, outcomes, max_states, max_outcomes).walk(chances)
        return cls(space, table, validation.initial(space, chances), discount, name)

    @classmethod
    def from_arrays[State: Hashable](
        cls,
        rewards: ArrayLike,
        transitions: Transitions,
        *,
        discount: float,
        initial: validation.Chances[State] | None = None,
        states: Labels | None = None,
        actions: Sequence[Labels | None] | None = None,
        name: str = "game",
    ) -> Game:
        """A game from `rewards[player, state, a0, a1, ...]` and `transitions[state, a0, ..., next]`.

        `transitions` may be sparse, with a row for each state and joint action. `initial` is an array
        or `{state: probability}`, uniform by default. `states` and `actions[player]` are labels.
        """
        space, table = tabulate_game(rewards, transitions, states, actions)
        return cls(space, table, validation.initial(space, initial), discount, name)

    @property
    def states(self) -> Sequence[Hashable]:
        return self.space.states

    @property
    def actions(self) -> tuple[Sequence[Hashable], ...]:
        """For each player, every action that is legal somewhere."""
        return self.space.actions

    @property
    def n_states(self) -> int:
        return self.space.n_states

    @property
    def n_players(self) -> int:
        return self.space.n_players

    def index(self, state: Hashable) -> int:
        """The number of the state with this label, as arrays of values and policies use it."""
        return self.space.index(state)

    def starts_first(self, count: int) -> list[int]:
        """The numbers of this many states to show: those where play may start, and then the others."""
        return np.argsort(self.initial == 0, kind="stable")[:count].tolist()

    def legal_actions(self, state: Hashable) -> list[list[Hashable]]:
        """For each player, the actions that are legal in `state`."""
        number = self.index(state)
        return [self.space.legal_actions(player, number) for player in range(self.n_players)]

    def outcomes_of(
        self, state: Hashable, joint_action: Sequence[Hashable]
    ) -> list[tuple[float, Hashable, tuple[float, ...]]]:
        """The `(probability, next_state, rewards)` triples of one joint action, under labels."""
        if len(joint_action) != self.n_players:
            raise ValueError(f"joint_action must hold {self.n_players} actions: {joint_action!r}")
        joint = self.space.joint_number(self.index(state), joint_action)
        start, *columns = self.outcomes
        rows = zip(*(column[start[joint] : start[joint + 1]].tolist() for column in columns))
        return [(p, None if to == END else self.states[to], tuple(paid)) for p, to, paid in rows]

    def policy(self, player: int, choices: PolicyLike | None = None) -> Policy:
        """A checked policy for `player`; without `choices`, the uniform one.

        `choices` is an array `[state, action]` (or flat, with an entry for each legal action of each
        state), or a mapping or function from a state to an action or to `{action: probability}`.
        """
        player = validation.player_number(player, self.n_players)
        if choices is None:
            return uniform_policy(self.space, player)
        return as_policy(self.space, player, choices)

    def profile(self, policies: Profile, free_player: int | None = None) -> list[Policy]:
        """A checked policy for each player, with the uniform one in place of `free_player`'s.

        `policies` has an entry for each player. If only one is needed, that alone will do.
        """
        players = range(self.n_players)
        fixed = [player for player in players if player != free_player]
        is_list = isinstance(policies, list | tuple) or getattr(policies, "ndim", None) == 3
        entries = cast("Sequence[PolicyLike | None]", policies)
        if not (is_list and len(entries) == self.n_players):
            if len(fixed) > 1:
                raise ValueError(f"policies must list a policy for each of {len(players)} players")
            entries = [cast(PolicyLike, policies)] * self.n_players
        if missing := [player for player in fixed if entries[player] is None]:
            raise ValueError(f"policies has no policy for player {missing[0]}")
        return [self.policy(one, entries[one] if one in fixed else None) for one in players]

    def to_nashpy(self) -> NashpyGame:
        """The `nashpy.Game` of one round of a game with two players and one state."""
        import nashpy

        if (self.n_players, self.n_states) != (2, 1):
            raise ValueError(f"a nashpy.Game has two players and one state, unlike {self!r}")
        return nashpy.Game(*self.expected_rewards.reshape(2, *map(len, self.actions)).copy())

    @property
    def model(self) -> Self:
        """Itself. A live environment has none, and can only be played."""
        return self

    def own_copy(self) -> Self:
        """One that play elsewhere does not disturb, as it cannot disturb this one."""
        return self

    def reveal_dynamics(self) -> Dynamics:
        return self.dynamics

    @cached_property
    def outline(self) -> Outline:
        return Outline.of(
            self.space,
            self.discount,
            players=self.players,
            ends=self.ends,
            disturbances=self.disturbances,
            rewards=self.outcomes.rewards,
        )

    @cached_property
    def dynamics(self) -> Dynamics:
        """The game less its transition probabilities."""
        start, _, next_state, rewards = self.outcomes
        joint_start = self.space.layout.joint_start
        like_first = same_law(self.outcomes, joint_start[owners(joint_start)])
        action_free = np.logical_and.reduceat(like_first, joint_start[:-1])
        known = start, next_state, rewards, self.initial, self.discount, self.ends
        declared = self.shared_laws, self.name, self.board, self.disturbances
        return Dynamics(self.space, *known, action_free, *declared)

    @cached_property
    def ends(self) -> Booleans:
        """`[state]`: whether it pays nothing and is never left, and so stands for an episode's end."""
        return absorbing_ends(self.space.layout, self.outcomes)

    @cached_property
    def episodic_next_state(self) -> Integers:
        """Each outcome's next state, with END for the `ends`, where a learner would sit for ever."""
        return ending_at(self.ends, self.outcomes.next_state)

    @cached_property
    def expected_rewards(self) -> Floats:
        """`[player, joint action]`, in the order of the flat storage."""
        expected = self._expectations(self.outcomes.rewards)
        if self.discount == 1:  # a fair bet, off by its rounding, would be a way to gain for ever
            expected[np.abs(expected) <= 4 * EPSILON * self._cancelled(expected)] = 0
        return read_only(expected)

    @cached_property
    def reward_doubts(self) -> Floats:
        """The rounding that gains and losses leave in `expected_rewards` where they cancel."""
        rounding = ROUNDING + EPSILON * np.diff(self.outcomes.start)
        return read_only(rounding * self._cancelled(self.expected_rewards))

    def _expectations(self, paid: Floats) -> Floats:
        start, probability, *_ = self.outcomes
        return np.array([np.add.reduceat(probability * own, start[:-1]) for own in paid.T])

    def _cancelled(self, expected: Floats) -> Floats:
        rewards = self.outcomes.rewards
        if rewards.min() >= 0 or rewards.max() <= 0:
            return np.zeros_like(expected)
        return np.maximum(self._expectations(np.abs(rewards)) - np.abs(expected), 0)

    @cached_property
    def reward_sums(self) -> Floats | None:
        """`[state]`: what two players earn together, if but for rounding no action changes that."""
        if self.n_players != 2:
            return None
        sums, starts = self.expected_rewards.sum(axis=0), self.space.layout.joint_start[:-1]
        if not sums.any():
            return np.zeros(self.n_states)
        sizes = np.abs(self.expected_rewards).sum(axis=0)
        sizes = sizes.clip(np.median(sizes[sizes > 0]))  # which a few huge penalties do not move
        rounding = 4 * EPSILON * sizes + self.reward_doubts.sum(axis=0)
        low = np.maximum.reduceat(sums - rounding, starts)
        high = np.minimum.reduceat(sums + rounding, starts)
        if (low > high).any():
            return None
        return np.where((low <= 0) & (high >= 0), 0, (low + high) / 2)

    @cached_property
    def is_zero_sum(self) -> bool:
        """Whether there are two players, and their expected rewards cancel up to rounding."""
        return self.reward_sums is not None and not self.reward_sums.any()

    def _lock(self) -> None:
        for array in (*self.space.layout, *self.outcomes, self.initial):
            read_only(array)

    def _check_shared_laws(self, laws: Integers) -> None:
        joint_start = self.space.layout.joint_start
        leading = joint_start[leaders(laws)[owners(joint_start)]]
        agrees = same_law(self.outcomes, leading)
        if not agrees.all():
            row = int(agrees.argmin())
            one, other = map(self.space.describe_joint, (leading[row], row))
            raise ValueError(f"{one} and {other} are declared to share a law, but it differs")

    def __repr__(self) -> str:
        return (
            f"Game({self.name!r}, players={self.n_players}, states={self.n_states}, "
            f"actions={tuple(map(len, self.actions))}, discount={self.discount})"
        )

    def _repr_html_(self) -> str:
        rows = []
        for number in self.starts_first(SHOWN_STATES):
            legal = (", ".join(map(str, own)) for own in self.legal_actions(self.states[number]))
            rows.append((self.states[number], f"{self.initial[number]:.4g}", *legal))
        heading = "state", "start", *(f"actions of {player}" for player in self.players)
        return html_table(repr(self), heading, *rows, n_states=self.n_states)


class Dynamics(Mechanics):
    """A game less its transition probabilities: what a model-based learner may know of it."""

    def with_law[Chance: Hashable](
        self, law: Mapping[Chance, float] | Callable[..., Mapping[Chance, float]]
    ) -> Game:
        """The game in which `w` follows `law`: `{w: probability}`, or a function of the state."""
        if not self.disturbances:
            raise ValueError("with_law needs the labelled disturbances of Dynamics.from_costs")
        probability: list[float] = []
        n_actions = np.diff(self.space.layout.joint_start).tolist()
        for state, listed, copies in zip(self.space.states, self.disturbances, n_actions):
            chances = law(state) if callable(law) else law
            if not isinstance(chances, Mapping) or chances.keys() - set(listed):
                raise ValueError(
                    f"the law in state {state!r} must map some of {list(listed)} to probabilities, "
                    f"not be {chances!r}"
                )
            by_label = dict[Hashable, float](chances.items())
            probability += [by_label.get(w, 0) for w in listed] * copies
        return self.with_probabilities(validation.numbers("law", probability), self.shared_laws)

    def with_probabilities(self, probability: Floats, shared_laws: Integers | None = None) -> Game:
        """The game with this probability for each outcome of the flat storage."""
        outcomes = Outcomes(self.outcome_start, probability, self.destinations, self.rewards)
        known = self.initial, self.discount, self.name, shared_laws, self.board, self.disturbances
        return Game(self.space, outcomes, *known)


def require_game(game: object) -> Game:
    if not isinstance(game, Game):
        hint = "; see games.from_gymnasium and games.live" * hasattr(game, "reset")
        raise ValueError(f"game must be a Game, such as games.soccer(), not {game!r}{hint}")
    return game


def mdp[State: Hashable](
    rewards: ArrayLike,
    transitions: Transitions,
    *,
    discount: float,
    initial: validation.Chances[State] | None = None,
    states: Labels | None = None,
    actions: Labels | None = None,
    name: str = "MDP",
) -> Game:
    """A one-player game from `rewards[state, action]`, where `-inf` or a mask marks an illegal action.

    `transitions` is `[state, action, next_state]`, or sparse with a row for each
    `state * n_actions + action`. The other options are those of `Game.from_arrays`.
    """
    space, table = tabulate_mdp(rewards, transitions, states, actions)
    return Game(space, table, validation.initial(space, initial), discount, name)
