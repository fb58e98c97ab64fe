"""Play in which the players' actions depend on each other, as when all follow one signal."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from games.model.policy import Policy, strategies_of
from games.storage import validation
from games.storage.flat import Floats, owners, read_only
from games.storage.space import Space


class _Correlated(Protocol):
    @property
    def distribution(self) -> Floats: ...


class JointPolicy(Mapping[Hashable, dict[tuple[Hashable, ...], float]]):
    """The probability of each joint action in each state. `policy[state]` reads by label.

    `probabilities` is flat, or `[state, a0, a1, ...]` if every action is always legal. For a game of
    one state it may also be what `solvers.correlated` returns, or the `distribution` of that.
    """

    def __init__(self, space: Space, probabilities: ArrayLike | _Correlated) -> None:
        self.space = space
        given = getattr(probabilities, "distribution", probabilities)
        table = validation.numbers("probabilities", given)
        shape = space.n_states, *map(len, space.actions)
        flat = table.ravel() if shape in (table.shape, (1, *table.shape)) else table
        n_joints = int(space.layout.joint_start[-1])
        validation.shaped("probabilities, one for each joint action,", flat, (n_joints,))
        self.probabilities = validation.distributions(
            flat.copy(),
            space.layout.joint_start,
            lambda state: f"the joint policy in state {space.states[state]!r}",
        )
        """Flat: state by state, one entry for each legal joint action."""
        read_only(self.probabilities)

    def __getitem__(self, state: Hashable) -> dict[tuple[Hashable, ...], float]:
        number = self.space.index(state)
        joints = range(*self.space.layout.joint_start[number : number + 2])
        return {
            self.space.state_and_joint_action(joint)[1]: float(self.probabilities[joint])
            for joint in joints
            if self.probabilities[joint] > 0
        }

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.space.states)

    def __len__(self) -> int:
        return self.space.n_states

    def __repr__(self) -> str:
        return f"JointPolicy(players={self.space.n_players}, states={len(self):,})"


def joint_play(policies: Sequence[Policy], recommendations: Mapping[int, Floats]) -> JointPolicy:
    """What comes of these policies, when some players instead take their part in a recommendation.

    Each of those has its own distribution over joint actions, and all draw from it with one number.
    """
    space = policies[0].space
    strategies, starts = strategies_of(policies), space.layout.joint_start
    if not recommendations:
        return JointPolicy(space, space.joint_weights(strategies))
    # State s takes up the line from s to s + 1, which the thresholds of all players cut into pieces.
    states = owners(starts)
    thresholds = {player: _thresholds(own, starts) for player, own in recommendations.items()}
    edges = np.unique(np.concatenate([[0], *thresholds.values()]))
    piece_keys, joint_keys = starts[edges[:-1].astype(int)], starts[states]
    for player, own in thresholds.items():
        offset = space.joint_offsets(player)
        piece_keys = piece_keys + offset[own.searchsorted(edges[1:])]
        joint_keys = joint_keys + offset
        strategies[slice(*space.layout.choice_start[player, [0, -1]])] = 1
    signalled = np.bincount(piece_keys, np.diff(edges), len(states))[joint_keys]
    return JointPolicy(space, signalled * space.joint_weights(strategies))


def _thresholds(distributions: Floats, starts: np.ndarray) -> Floats:
    states, running = owners(starts), distributions.cumsum()
    within = running - np.append(0, running)[starts[states]]
    return states + within / within[starts[states + 1] - 1]
