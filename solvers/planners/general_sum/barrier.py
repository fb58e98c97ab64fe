"""The equations of a stationary equilibrium, smoothed by a barrier, and Newton steps on them.

Each legal choice has a probability and a slack, which is how far it falls short of the best reply.
At an equilibrium their product is zero; here it is `t * prior`. Both follow from one unknown `x`,
their difference. Play follows the prior at t = 1, and from almost any prior a smooth path of
solutions leads to an equilibrium at t = 0, where a Newton step is one on the support.

    (1 - t) * advantage + slack - level = 0     for each choice
    sum of probabilities - 1 = 0                for each player and state
    sum of probability * advantage = 0          for each player and state, which fixes the value
"""

import itertools
from typing import NamedTuple

import numpy as np

from games.model.game import Game
from games.precision import TINY, TOLERANCE
from games.storage.flat import Floats
from solvers.planners.general_sum.coupling import Coupling

# The least slope of a probability or a slack. It keeps each state's block invertible where ties
# leave a continuum of solutions, or where only the values make a player indifferent.
_LEAST_SLOPE = TOLERANCE


class Linearised(NamedTuple):
    error: float  # the largest in any equation
    correction: Floats  # Newton's step at this t
    slope: Floats  # how the solution moves as `-log(t)` grows


class _Blocks(NamedTuple):
    """Each state's equations, linearised with the values held still.

    A block has a place for each of the state's choices, then for each player's level, and is padded
    to a common width. The last axis of a side holds the residual, then its slope in `-log(t)`.
    """

    stage: Floats  # [state, place, place]: the first two kinds of equation
    stage_sides: Floats  # [state, place, 2]
    value: Floats  # [state, player, place]: the third kind
    value_sides: Floats  # [state, player, 2]
    chances: Floats  # [player, joint]


class Barrier:
    """A point is one vector: `x` by choice, then levels and values, each by state and player.

    Each player's rewards are scaled to a range of one.
    """

    def __init__(self, game: Game) -> None:
        rewards, players = game.expected_rewards, range(game.n_players)
        self._units = np.array([np.ptp(own) or abs(own[0]) or 1 for own in rewards])
        self._rewards, self._coupling = rewards / self._units[:, None], Coupling(game)
        self._choices = game.space.joint_choices.astype(np.intp)

        sizes = np.diff(game.space.layout.choice_start)
        self.n_choices, width = int(sizes.sum()), int(sizes.sum(axis=0).max()) + game.n_players
        self._shape = game.n_states, game.n_players, width
        player, state = np.indices(sizes.shape).reshape(2, -1).repeat(sizes.ravel(), axis=1)
        shifts = np.cumsum(sizes, axis=0) - sizes - game.space.layout.choice_start[:, :-1]
        place = shifts[player, state] + np.arange(self.n_choices)
        self._player, self._state, self._place = player, state, place
        self._level_place = width - game.n_players + player
        self.owner = state * game.n_players + player
        """For each choice, a number for its player and state."""

        self._constant = np.tile(np.eye(width), (game.n_states, 1, 1))
        self._constant[state, self._level_place, self._level_place] = 0
        self._constant[state, place, self._level_place] = -1
        rows, columns = (state * width + place)[self._choices], place[self._choices]
        pairs = itertools.permutations(players, 2)
        self._cells = {(p, q): rows[p] * width + columns[q] for p, q in pairs}

    def start(self, prior: Floats, values: Floats) -> Floats:
        """The solution at t = 1, given the prior's values `[player, state]`."""
        return np.concatenate([prior - 1, np.ones(values.size), (values.T / self._units).ravel()])

    def point_of(self, strategies: Floats, values: Floats) -> Floats:
        """The point at t = 0 that these strategies and their values come closest to."""
        scaled = values.T / self._units
        by_joint = self._rewards + self._coupling.changes(scaled)
        advantages = self._by_choice(strategies[self._choices], by_joint)
        levels = np.full(values.size, -np.inf)
        np.maximum.at(levels, self.owner, advantages)
        slacks = levels[self.owner] - advantages
        return np.concatenate([strategies - slacks, levels, scaled.ravel()])

    def strategies(self, point: Floats, prior: Floats, t: float) -> Floats:
        weights, _ = _split(point[: self.n_choices], t * prior)
        totals = np.bincount(self.owner, weights)[self.owner]
        return np.divide(weights, totals, out=prior.copy(), where=totals > 0)

    def linearise(self, point: Floats, prior: Floats, t: float) -> Linearised:
        """Eliminate each state's block, solve for the values, and substitute back."""
        stage, stage_sides, value, value_sides, chances = self._blocks(point, prior, t)
        error = max(np.abs(stage_sides[..., 0]).max(), np.abs(value_sides[..., 0]).max())
        inverses, players = np.linalg.inv(stage), range(len(chances))
        through = value @ inverses

        at_joint = through[self._coupling.joint_state, :, self._place[self._choices]]
        weights = (t - 1) * _without_each(chances) * at_joint.transpose(2, 0, 1)
        weights[players, players] += chances.prod(axis=0)
        value_steps = self._coupling.solve(weights, through @ stage_sides - value_sides)

        for side in range(2):
            moved = self._by_choice(chances, self._coupling.changes(value_steps[..., side]))
            stage_sides[self._state, self._place, side] += (1 - t) * moved
        steps = -inverses @ stage_sides
        parts = steps[self._state, self._place], steps[:, -len(players) :], value_steps
        return Linearised(error, *np.concatenate([part.reshape(-1, 2) for part in parts]).T)

    def _blocks(self, point: Floats, prior: Floats, t: float) -> _Blocks:
        (n_states, n_players, width), state, place = self._shape, self._state, self._place
        x, levels, values = np.split(point, [self.n_choices, self.n_choices + n_states * n_players])
        chance, slack = _split(x, t * prior)
        chances = chance[self._choices]
        by_joint = self._rewards + self._coupling.changes(values.reshape(n_states, n_players))
        advantages = self._by_choice(chances, by_joint)

        # First, how the equations respond to each probability.
        mixing, stage = np.zeros(self._shape), self._responses(chances, by_joint)
        mixing[state, self._player, place] = chance
        value = mixing @ stage
        value[state, self._player, place] = advantages
        stage *= 1 - t
        stage[state, self._level_place, place] = 1

        # Then, how a probability and its slack respond to x and to -log(t).
        radius = chance + slack + TINY
        by_x, by_t = np.zeros((n_states, 1, width)), np.zeros((n_states, width, 1))
        by_x[state, 0, place] = np.maximum(chance / radius, _LEAST_SLOPE)
        by_t[state, place, 0] = -t * prior / radius
        jacobian = stage * by_x + self._constant
        jacobian[state, place, place] = -np.maximum(slack / radius, _LEAST_SLOPE)

        stage_sides = np.concatenate([np.zeros_like(by_t), stage @ by_t + by_t], axis=2)
        stage_sides[state, place, 0] = (1 - t) * advantages + slack - levels[self.owner]
        stage_sides[state, place, 1] += t * advantages
        stage_sides[:, -n_players:, 0] = mixing.sum(axis=2) - 1
        expected = np.bincount(self.owner, chance * advantages).reshape(n_states, n_players, 1)
        value_sides = np.concatenate([expected, value @ by_t], axis=2)
        return _Blocks(jacobian, stage_sides, value * by_x, value_sides, chances)

    def _responses(self, chances: Floats, by_joint: Floats) -> Floats:
        """`[state, place, place]`: how a choice's advantage grows with another player's probability."""
        responses = np.zeros(self._constant.size)
        for (p, q), cells in self._cells.items():
            rest = np.prod([own for r, own in enumerate(chances) if r not in (p, q)], axis=0)
            responses += np.bincount(cells, rest * by_joint[p], len(responses))
        return responses.reshape(self._constant.shape)

    def _by_choice(self, chances: Floats, by_joint: Floats) -> Floats:
        """What each choice makes of its player's `by_joint`, while the others play their chances."""
        weighted = _without_each(chances) * by_joint
        return np.bincount(self._choices.ravel(), weighted.ravel(), self.n_choices)


def _split(x: Floats, product: Floats) -> tuple[Floats, Floats]:
    """The two numbers, at least zero, with this difference and this product."""
    larger = (np.abs(x) + np.sqrt(x * x + 4 * product)) / 2
    smaller = product / (larger + TINY)
    return np.where(x > 0, larger, smaller), np.where(x > 0, smaller, larger)


def _without_each(chances: Floats) -> Floats:
    """`[player, joint]`: the chance that all the other players do their part."""
    players = range(len(chances))
    return np.array([np.prod([chances[q] for q in players if q != p], axis=0) for p in players])
