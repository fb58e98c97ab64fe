"""A match: agents seated at a game, who can be trained further at any time."""

import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

import numpy as np

from games.adapters.live import LiveGame
from games.compilation import fastest, is_compilable
from games.compilation.interrupts import deferred_interrupt
from games.model.game import Game
from games.model.joint_policy import JointPolicy, joint_play
from games.model.policy import Policy, as_policy
from games.play.errors import PlayError
from games.play.streams import spawn_streams
from games.precision import TINY
from games.storage import validation
from games.storage.flat import END, Floats
from marl.agent import Agent, seats
from marl.learners.fixed import FixedPlayer
from marl.learners.memory import Within
from marl.training.entrants import Entrant, new_agent, one_for_each_seat, recipe_of
from marl.training.loop import EPISODES, STATE, STEPS, Steppable, line_up, play
from marl.training.stability import Watch
from marl.training.stepping import Stepper
from marl.training.worlds import world_of

# Play goes in slices of about this long, between which Ctrl-C and progress reports get through.
_SLICE_SECONDS = 0.02

STABILITY_TOLERANCE = 0.01


class Match:
    """`train` makes one and runs it. A run in pieces equals one run."""

    def __init__(
        self,
        game: Game | LiveGame,
        players: Entrant | Sequence[Entrant],
        *,
        seed: int = 0,
        episode_length: int | None = None,
    ) -> None:
        self._world = world_of(game)
        entrants = one_for_each_seat(players, game.n_players)
        if episode_length is not None:
            episode_length = validation.whole_number("episode_length", episode_length, least=1)
        self.game = game
        self.recipes, self.episode_length = list(map(recipe_of, entrants)), episode_length
        self.agents = tuple(map(new_agent, entrants, seats(game, seed=seed)))
        self.is_compiled = self._world.is_compilable and all(map(is_compilable, self.agents))
        """False if an agent, its rule or the environment is plain Python: the loop is interpreted."""

        self._counters = np.array([END, 0, 0, 0], np.int64)
        self._totals = np.zeros(game.n_players)
        (self._chance,) = spawn_streams(int(seed), 1)
        self._slice = 1
        self.watch: Watch | None = None
        self._play: Callable[[int], None] | None = None  # bound when first needed, as that compiles

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_play": None}

    def run(
        self,
        steps: int,
        *,
        until_stable: int | None = None,
        tolerance: float = STABILITY_TOLERANCE,
        progress: Callable[[int, int], object] | None = None,
    ) -> Match:
        """Play this many more steps. `progress` is told now and then how many it has, and `steps`.

        With `until_stable`, play stops once no probability of any policy has moved by more than
        `tolerance` for that many steps. Ctrl-C stops between two steps, and the match can go on.
        """
        left = steps = validation.whole_number("steps", steps)
        self._keep_watch(until_stable, validation.fraction("tolerance", tolerance))
        if not self._world.resumes():
            self._counters[STATE] = END
        with deferred_interrupt() as interrupted, self._labelled_errors():
            while left and not (interrupted or self.is_stable):
                left -= self._play_slice(left)
                if progress is not None:
                    progress(steps - left, steps)
        return self

    @property
    def policies(self) -> tuple[Policy | None, ...]:
        """Each agent's present `Policy`, without exploration; None if it has no `policy()`."""
        return tuple(one and self._world.seen_policy(one) for one in self.own_policies())

    @property
    def is_signalled(self) -> bool:
        return any(hasattr(agent, "recommendations") for agent in self.agents)

    @property
    def joint_policy(self) -> JointPolicy:
        """How the agents play together, without exploration, but with the signal that they share."""
        policies = self.own_policies()
        if None in policies:
            raise ValueError(f"player {policies.index(None)}'s agent has no policy() method")
        asked = enumerate(self._ask("recommendations"))
        signalled = {player: own for player, own in asked if own is not None}
        return joint_play(list(filter(None, policies)), signalled)

    @property
    def values(self) -> tuple[Floats | None, ...]:
        """Each agent's estimate of its own value, by state; None if it has no `values()`."""
        ends = self.game.outline.ends
        return tuple(
            None if found is None else np.where(ends, 0.0, found)[: len(self.states)]
            for found in self._ask("values")
        )

    @property
    def steps(self) -> int:
        return int(self._counters[STEPS])

    @property
    def state(self) -> Hashable:
        """Where play goes on, or None if an episode has yet to start."""
        return None if self._counters[STATE] == END else self.states[self._counters[STATE]]

    @property
    def states(self) -> Sequence[Hashable]:
        """The game's states, or those that a live environment has shown."""
        return self._world.states

    @property
    def is_stable(self) -> bool:
        """Whether the last run ended because of `until_stable`."""
        return self.watch is not None and not self.watch.steps_to_go()

    @property
    def episodes(self) -> int:
        """How many have ended or been cut short."""
        return int(self._counters[EPISODES])

    @property
    def total_rewards(self) -> Floats:
        """What each player has earned so far, undiscounted."""
        return self._totals.copy()

    def learned(self) -> dict[str, object]:
        highest = [self.game.space.n_states - 1, 2**62, 2**62, 2**62]
        progress = Within(self._counters, [END, 0, 0, 0], highest)
        agents = {f"agent{player}": agent for player, agent in enumerate(self.agents)}
        return agents | {
            "progress": progress,
            "totals": self._totals,
            "chance": self._chance,
            "watch": self.watch,
        }

    def __repr__(self) -> str:
        return f"Match({self.game.name!r}, steps={self.steps:_}, episodes={self.episodes:_})"

    def _play_slice(self, most: int) -> int:
        self._play = self._play or self._bound_loop()
        watch, started = self.watch, time.perf_counter()
        size = min(most, self._slice, watch.steps_to_go() if watch else most)
        self._play(size)
        fitting = size * _SLICE_SECONDS / (time.perf_counter() - started + TINY)
        self._slice = max(1, min(int(fitting), 4 * size, 1 << 18))
        if watch:
            watch.count(size)
            if not watch.steps_to_go():
                watch.compare(self.own_policies())
        return size

    def _keep_watch(self, length: int | None, tolerance: float) -> None:
        """Start or stop watching for stability, or go on if the last run watched for the same."""
        if length is not None:
            length = validation.whole_number("until_stable", length, least=1)
        watch = self.watch
        if (watch and (watch.length, watch.tolerance)) != (length and (length, tolerance)):
            self.watch = Watch(self.own_policies(), length, tolerance) if length else None
            self._play = None

    def _bound_loop(self) -> Callable[[int], None]:
        agents: Sequence[Agent] = self.agents
        if self.watch:
            starts = map(self.game.space.choice_start, range(len(agents)))
            agents = list(map(self.watch.around, agents, range(len(agents)), starts))
        tallies: tuple[object, object] = self._counters, self._totals
        if not self.is_compiled:
            agents = [Stepper(one, player, self.game.space) for player, one in enumerate(agents)]
            tallies = self._counters.data, self._totals.data  # Python indexes these faster
        world, length = self._simulator(), self.episode_length or 0
        arguments = world, line_up(agents), self._chance, *tallies, length
        return partial(fastest(play, *arguments, 0), *arguments)

    def _simulator(self) -> Steppable:
        """It restarts play by itself only for a learner's sake, and if the user has set no length."""
        seated = (one for one in self.agents if isinstance(one, FixedPlayer))
        fixed = {one.player: one.probabilities for one in seated}
        restarts = self.episode_length is None and len(fixed) < len(self.agents)
        return self._world.simulator(restarts, fixed)

    def own_policies(self) -> list[Policy | None]:
        """Over `game.space`, which for a live environment also has states and actions never seen."""
        found = enumerate(self._ask("policy"))
        space = self.game.space
        return [None if own is None else as_policy(space, player, own) for player, own in found]

    def _ask(self, method: str) -> list[Floats | None]:
        with self._labelled_errors():
            found = [getattr(agent, method, None) for agent in self.agents]
            return [one() if callable(one) else one for one in found]

    @contextmanager
    def _labelled_errors(self) -> Iterator[None]:
        try:
            yield
        except PlayError as error:
            raise error.labelled(self.game.space) from None


def train(
    game: Game | LiveGame,
    players: Entrant | Sequence[Entrant],
    *,
    steps: int,
    seed: int = 0,
    episode_length: int | None = None,
    until_stable: int | None = None,
    tolerance: float = STABILITY_TOLERANCE,
) -> Match:
    """Seat `players` at `game` and play this many steps. One algorithm alone plays itself.

    A player is an algorithm, any function from a `Seat` to an agent, or a policy to follow. With
    `episode_length`, play restarts from `game.initial` after that many steps. Without, it restarts
    now and then once it has left some states for good. `until_stable` and `tolerance` may stop it
    early, as in `Match.run`. If Ctrl-C ends the run, the `KeyboardInterrupt`
    carries the match as its `match`.

    >>> import games, marl
    >>> match = train(games.prisoners_dilemma(), marl.q_learning(), steps=1000)
    >>> match.policies[0][0]
    {'defect': 1.0}
    """
    steps = validation.whole_number("steps", steps)
    match = Match(game, players, seed=seed, episode_length=episode_length)
    try:
        return match.run(steps, until_stable=until_stable, tolerance=tolerance)
    except KeyboardInterrupt as interrupt:
        interrupt.match = match  # type: ignore[attr-defined]
        raise
