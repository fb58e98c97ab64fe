"""One agent outside the loop, driven under the user's own labels: by a live system, or by a log."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Protocol, Unpack, cast

import numpy as np

from games.formats.archive import container, contents
from games.formats.files import PathLike, naming
from games.formats.tables.sheets import Reading, is_frame
from games.model.policy import Policy, PolicyLike, as_policy
from games.play.errors import PlayError
from games.storage import validation
from games.storage.flat import END, Floats
from marl.agent import Problem, Step, seats
from marl.learners import memory
from marl.online.logs import Log, logged_steps
from marl.online.translation import Reward, Translation
from marl.training.entrants import Entrant, new_agent
from marl.training.stepping import Stepper


class _Measurable(Protocol):
    def policy(self) -> PolicyLike: ...

    def values(self) -> Floats: ...


class Learner:
    """The agent that `algorithm` makes for one seat of a `Game`, a `Dynamics` or an `Outline`.

    >>> import games, marl
    >>> shop = games.Outline(["open"], [["cheap", "dear"]], discount=0)
    >>> learner = Learner(shop, marl.q_learning())
    >>> learner.observe("open", "dear", 5.0, "open")
    >>> learner.policy["open"]
    {'dear': 1.0}
    """

    def __init__(
        self, problem: Problem, algorithm: Entrant, *, player: int = 0, seed: int = 0
    ) -> None:
        if not hasattr(problem, "outline"):
            raise ValueError(f"problem must be a games.Game, Dynamics or Outline, not {problem!r}")
        self.problem, self.space = problem, problem.outline.space
        self.player = validation.player_number(player, self.space.n_players)
        seat = seats(problem, seed=seed)[self.player]
        self._numbers = Translation(problem.outline, seat.reveal_dynamics)
        self.agent = new_agent(algorithm, replace(seat, reveal_dynamics=self._numbers.dynamics))
        self._kind = getattr(algorithm, "name", None)
        self._stepper = Stepper(self.agent, self.player, self.space)
        self._is_new = True  # it has neither acted nor seen anything

    def act(self, state: Hashable) -> Hashable:
        """The action to play now, which may be an exploring one."""
        self._is_new = False
        try:
            return self.space.actions[self.player][self._stepper.act(self._numbers.state(state))]
        except PlayError as error:
            raise error.labelled(self.space) from None

    def observe(
        self,
        state: Hashable,
        action: object,
        reward: Reward,
        next_state: Hashable,
        *,
        disturbance: Hashable = None,
        truncated: bool = False,
    ) -> None:
        """Learn from one step. With several players, `action` and `reward` hold an entry for each.

        A `next_state` of None ends the episode. SFPL needs the `disturbance`, unless the rest shows it.
        """
        step = self._numbers.step(
            state, action, reward, next_state, disturbance=disturbance, truncated=truncated
        )
        if self._is_new:  # someone else chose this action, so these steps are a log
            self._keep_to_log()
        self._learn(step)

    def feed(self, log: Log, *, decimal: str | None = None, **reading: Unpack[Reading]) -> Learner:
        """Learn from a file or DataFrame of steps, or from tuples or dicts of `observe`'s arguments.

        If any row is faulty, all such rows are reported and nothing is learned. `decimal`,
        `encoding`, `sheet` and `max_bytes` are those of `games.load`.
        """
        steps = logged_steps(log, self._numbers, decimal, **reading)
        self._keep_to_log()
        for step in steps:
            self._learn(step)
        return self

    def replay(self, disturbances: Iterable[Hashable]) -> Learner:
        """Play from the likeliest start, with these observed disturbances in the place of chance.

        That suits a disturbance, such as demand, whose law is the same whatever the state.
        """
        if self.space.n_players != 1:
            raise ValueError(f"replay needs a problem of one player, not {self.problem!r}")
        if isinstance(disturbances, str | Path) or is_frame(disturbances):
            raise ValueError("disturbances must be one column of values, such as frame['demand']")
        observed, known = list(disturbances), self._numbers.dynamics()
        if known.shared_laws is None or np.ptp(known.shared_laws):
            raise ValueError(
                "replay needs a problem whose states are all declared to share one law"
            )
        numbers = [
            self._numbers.disturbance(0, one, f"disturbance number {n}")
            for n, one in enumerate(observed)
        ]
        state = start = int(known.initial.argmax())
        for number in numbers:
            label = self.space.states[state]
            _, actions, joint = self._numbers.joint(label, self.act(label))
            outcome = known.outcome_start[joint] + number
            following = int(known.next_state[outcome])
            rewards = (float(known.rewards[outcome, 0]),)
            self._learn(Step(state, actions, rewards, following, number, following == END))
            state = start if following == END else following
        return self

    @property
    def policy(self) -> Policy:
        """Without exploration."""
        return as_policy(self.space, self.player, cast(_Measurable, self.agent).policy())

    @property
    def values(self) -> Floats:
        """The agent's estimate for each state, in their order."""
        return np.where(self.problem.outline.ends, 0.0, cast(_Measurable, self.agent).values())

    def save(self, path: PathLike) -> None:
        """Write what it has learned to an .npz archive, for `restore`."""
        memory.save(self.agent, path, "learner", contents.space_contents(self.space), self._facts())

    def restore(self, path: PathLike, *, max_bytes: int = container.MAX_BYTES) -> Learner:
        """Go on from where a learner with the same problem and algorithm was saved."""
        with naming(path), container.read_archive(path, max_bytes, "learner") as archive:
            for name, own in self._facts().items():
                if archive.facts.get(name) != own:
                    raise ValueError(f"its {name} is {archive.facts.get(name)!r}, not {own!r}")
            if not self.space.same_game(contents.read_space(archive)):
                raise ValueError("its learner has other states or actions")
            memory.restore(self.agent, archive)
        self._is_new = False
        return self

    def _facts(self) -> dict[str, object]:
        discount = self.problem.outline.discount
        return {"player": self.player, "discount": discount, "algorithm": self._kind}

    def _keep_to_log(self) -> None:
        self._is_new = False
        if hasattr(self.agent, "keep_to_log"):
            self.agent.keep_to_log()

    def _learn(self, step: Step) -> None:
        try:
            self._stepper.observe(step)
        except PlayError as error:
            raise error.labelled(self.space) from None

    def __repr__(self) -> str:
        return f"Learner({self.problem!r}, player={self.player})"
