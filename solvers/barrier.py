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
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from games.backward import transition_matrix
from games.game import Game
from games.storage import Floats, owners

# The least slope of a probability or a slack. It keeps each state's block invertible where ties
# leave a continuum of solutions, or where only the values make a player indifferent.
_LEAST_SLOPE = 1e-9
_ALWAYS_DENSE = 60  # states
_DENSE_SYSTEM = 1200  # unknown values, up to which sparse factors seldom pay


class Linearised(NamedTuple):
    error: float  # the largest in any equation
    correction: Floats  # Newton's step at this t
    slope: Floats  # how the solution moves as `-log(t)` grows


class Barrier:
    """A point is one vector: `x` by choice, then levels and values, each by state and player.

    Each player's rewards are scaled to a range of one.
    """

    def __init__(self, game: Game) -> None:
        layout, self.discount = game.space.layout, game.discount
        self.n_states, self.n_players = n_states, n_players = game.n_states, game.n_players
        rewards = game.expected_rewards
        self.units = np.where(
            np.ptp(rewards, axis=1) > 0, np.ptp(rewards, axis=1), np.abs(rewards).max(axis=1)
        )
        self.units[self.units == 0] = 1
        self._rewards = rewards / self.units[:, None]
        start, probability, _, _ = game.outcomes
        moves = transition_matrix(start, probability, game.episodic_next_state, n_states)[:, :-1]
        dense = n_states <= _ALWAYS_DENSE or 4 * moves.nnz > np.prod(moves.shape)
        self._moves = self.discount * (moves.toarray() if dense else moves)

        # A state's block has a place for each of its choices, then for each player's level. Blocks
        # are padded to one width, with ones on the diagonal.
        sizes = np.diff(layout.choice_start)
        self.n_choices, self._width = int(sizes.sum()), int(sizes.sum(axis=0).max()) + n_players
        self._player, self._state = np.divmod(
            owners(np.append(layout.choice_start[:, :-1], self.n_choices)), n_states
        )
        first_place = (np.cumsum(sizes, axis=0) - sizes - layout.choice_start[:, :-1])[
            self._player, self._state
        ]
        self._place = first_place + np.arange(self.n_choices)
        self._level_place = self._width - n_players + self._player
        self.owner = self._state * n_players + self._player
        self._choices = game.space.joint_choices.astype(np.intp)
        self._joint_start, self._joint_state = layout.joint_start, owners(layout.joint_start)
        self._blank = np.tile(np.eye(self._width), (n_states, 1, 1))
        self._blank[self._state, self._level_place, self._level_place] = 0
        self._blank[self._state, self._place, self._level_place] = -1
        self._pairs = {
            (p, q): (self._joint_state * self._width + self._place[self._choices[p]]) * self._width
            + self._place[self._choices[q]]
            for p, q in itertools.permutations(range(n_players), 2)
        }

    def point(self, strategies: Floats, slacks: Floats, levels: Floats, values: Floats) -> Floats:
        """`levels` is by state and player, and `values` is `[player, state]` in the game's units."""
        return np.concatenate([strategies - slacks, levels, (values.T / self.units).ravel()])

    def point_of(self, strategies: Floats, values: Floats) -> Floats:
        """The point at t = 0 that these strategies and their values come closest to."""
        chances = strategies[self._choices]
        advantages = self._by_choice(
            _without_each(chances) * self._advantages(values.T / self.units)
        )
        levels = np.full(values.size, -np.inf)
        np.maximum.at(levels, self.owner, advantages)
        return self.point(strategies, levels[self.owner] - advantages, levels, values)

    def strategies(self, point: Floats, prior: Floats, t: float) -> Floats:
        weights = _split(point[: self.n_choices], t * prior)[0] + 1e-300 * (
            point[: self.n_choices] > 0
        )
        totals = np.bincount(self.owner, weights)[self.owner]
        return np.divide(weights, totals, out=prior.copy(), where=totals > 0)

    def linearise(self, point: Floats, prior: Floats, t: float) -> Linearised:
        """Eliminate each state's block, solve for the values, and substitute back."""
        n_states, n_players, width, state, place = (
            self.n_states,
            self.n_players,
            self._width,
            self._state,
            self._place,
        )
        x, levels, values = np.split(point, [self.n_choices, self.n_choices + n_states * n_players])
        chance, slack = _split(x, t * prior)
        radius = chance + slack + 1e-300
        chance_slope, slack_slope = (
            np.maximum(one / radius, _LEAST_SLOPE) for one in (chance, slack)
        )
        shrinking = -t * prior / radius  # of both, as -log(t) grows

        chances, joint_advantages = (
            chance[self._choices],
            self._advantages(values.reshape(n_states, -1)),
        )
        others = _without_each(chances)
        advantages = self._by_choice(others * joint_advantages)
        # How each choice's advantage, and each player's expected one, respond to each probability.
        cross: Any = np.zeros(n_states * width * width)
        for (p, q), cells in self._pairs.items():
            rest = np.prod([chances[r] for r in range(n_players) if r not in (p, q)], axis=0)
            cross += np.bincount(cells, rest * joint_advantages[p], len(cross))
        cross = cross.reshape(n_states, width, width)
        mixing = np.zeros((n_states, n_players, width))
        mixing[state, self._player, place] = chance
        expected = mixing @ cross
        expected[state, self._player, place] = advantages
        cross *= 1 - t
        cross[state, self._level_place, place] = 1

        # The last axis of a right-hand side holds the residual, then its slope in -log(t).
        slopes = np.zeros((2, n_states, width))
        slopes[:, state, place] = chance_slope, shrinking
        blocks = cross * slopes[0, :, None] + self._blank
        blocks[state, place, place] = -slack_slope
        local = np.zeros((n_states, width, 2))
        local[state, place, 0] = (1 - t) * advantages + slack - levels[self.owner]
        local[state, place, 1] = t * advantages + shrinking
        local[:, -n_players:, 0] = mixing.sum(axis=2) - 1
        local[..., 1:] += cross @ slopes[1, ..., None]
        valued = np.bincount(self.owner, chance * advantages).reshape(n_states, n_players, 1)
        valued = np.concatenate([valued, expected @ slopes[1, ..., None]], axis=2)
        error = max(np.abs(local[..., 0]).max(), np.abs(valued[..., 0]).max())

        inverses = np.linalg.inv(blocks)
        through = (expected * slopes[0, :, None]) @ inverses  # [state, player, place]
        weights = (
            (t - 1)
            * others
            * through[self._joint_state, :, place[self._choices]].transpose(2, 0, 1)
        )
        weights[range(n_players), range(n_players)] += others[0] * chances[0]
        value_steps = self._solve_for_values(weights, through @ local - valued)

        for side in range(2):
            moved = others * self._changes(value_steps[..., side])
            local[state, place, side] += (1 - t) * self._by_choice(moved)
        local_steps = -inverses @ local
        steps = (
            local_steps[state, place],
            local_steps[:, -n_players:].reshape(-1, 2),
            value_steps.reshape(-1, 2),
        )
        return Linearised(error, *np.concatenate(steps).T)

    def _solve_for_values(self, weights: Floats, sides: Floats) -> Any:
        """`weights[p, q, joint]` is how much player q's advantage there counts in p's equation."""
        n_states, n_players, n_joint = self.n_states, self.n_players, weights.shape[2]
        starts = np.append(
            np.arange(n_players**2)[:, None] * n_joint + self._joint_start[:-1], weights.size
        )
        joints = np.tile(np.arange(n_joint), n_players**2)
        summed = sparse.csr_array((weights.ravel(), joints, starts)) @ self._moves
        own = np.add.reduceat(weights.ravel(), starts[:-1])
        right = sides.transpose(1, 0, 2).reshape(-1, 2)
        if not isinstance(summed, np.ndarray) and len(right) <= _DENSE_SYSTEM:
            summed = summed.toarray()
        if isinstance(summed, np.ndarray):
            summed[np.arange(len(own)), np.arange(len(own)) % n_states] -= own
            system = summed.reshape(n_players, n_players, n_states, n_states).transpose(0, 2, 1, 3)
            steps = np.linalg.solve(system.reshape(len(right), -1), right)
        else:
            summed -= sparse.csr_array(
                (own, np.arange(len(own)) % n_states, np.arange(len(own) + 1))
            )
            pieces: Any = [summed[k * n_states : (k + 1) * n_states] for k in range(n_players**2)]
            grid = [pieces[p * n_players : (p + 1) * n_players] for p in range(n_players)]
            try:
                steps = linalg.splu(sparse.block_array(grid, format="csc")).solve(right)
            except RuntimeError as error:
                raise np.linalg.LinAlgError(error) from None
        return steps.reshape(n_players, n_states, 2).transpose(1, 0, 2)

    def _changes(self, values: Floats) -> Floats:
        """`[player, joint]`: the discounted next value less the present one, from `[state, player]`."""
        return (self._moves @ values - values[self._joint_state]).T

    def _advantages(self, values: Floats) -> Floats:
        return self._rewards + self._changes(values)

    def _by_choice(self, by_joint: Floats) -> Any:
        return np.bincount(self._choices.ravel(), by_joint.ravel(), self.n_choices)


def _split(x: Floats, product: Floats) -> tuple[Floats, Floats]:
    """The two numbers, at least zero, with this difference and this product."""
    larger = (np.abs(x) + np.sqrt(x * x + 4 * product)) / 2
    smaller = product / (larger + 1e-300)
    return np.where(x > 0, larger, smaller), np.where(x > 0, smaller, larger)


def _without_each(chances: Floats) -> Floats:
    """`[player, joint]`: the chance that all the other players do their part."""
    players = range(len(chances))
    return np.array([np.prod([chances[q] for q in players if q != p], axis=0) for p in players])
