"""Stationary equilibria of any game: cheap iterations first, and a homotopy where they cycle."""

import itertools
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from games.compilation import block, kernel
from games.model.game import Game
from games.precision import EPSILON, OUTLIER, ROUNDING, TOLERANCE
from games.storage.flat import Floats, Layout
from solvers.bellman.rows import stage_payoffs
from solvers.budget import Budget, Plan
from solvers.criteria import criterion_of
from solvers.errors import LimitError, UnboundedError, require_finite
from solvers.planners.general_sum.settling import Settling, workspace_for
from solvers.stage.kernels.lemke_howson import ANY_LABEL, solve_nash, transpose
from solvers.stage.kernels.pivoting import Workspace
from solvers.values import best_replies, profile_values

METHODS = ("hybrid", "homotopy")
HYBRID = METHODS[0]

_PATHS = 30
_USUAL_LENGTH = 100  # of play without a discount, over which rounding adds up


def solve_general_sum(game: Game, budget: Budget, method: str = HYBRID) -> Plan:
    criterion_of(game.discount).require_bounded(game, range(game.n_players))
    search = _Search(game, budget)
    for strategies in search.proposals(cheap=method == HYBRID and game.n_players == 2):
        if strategies is not None and search.judge(strategies):
            return search.latest
        budget.tick(search.latest.gap)
    raise LimitError(f"none of {_PATHS} paths led to an equilibrium within the tolerance")


def _without_outliers(game: Game) -> Game | None:
    """The game with huge rewards cut down, if it has any: on their scale a path sees nothing else.

    A penalty that forbids an action still does, so its equilibria are likely to be the true game's.
    """
    rewards = game.outcomes.rewards
    limits = np.array([OUTLIER * _ordinary_size(own) for own in rewards.T])
    if (np.abs(rewards) <= 10 * limits).all():
        return None
    return replace(game, outcomes=game.outcomes._replace(rewards=rewards.clip(-limits, limits)))


def _ordinary_size(rewards: Floats) -> float:
    """The size of the smaller rewards, which a few huge penalties leave as it is."""
    sizes = np.abs(rewards[rewards != 0])
    return float(np.quantile(sizes, 0.1, method="lower")) if len(sizes) else 0.0


class _Search:
    """Proposes strategies, and judges them."""

    def __init__(self, game: Game, budget: Budget) -> None:
        self.game, self.budget, self._criterion = game, budget, criterion_of(game.discount)
        sizes = np.diff(game.space.layout.choice_start).ravel()
        self._uniform = np.repeat(1 / sizes, sizes)
        self.latest = Plan(
            np.zeros((game.n_players, game.n_states)), self._uniform, np.full(game.n_states, np.inf)
        )
        self._stage_payoffs = game.expected_rewards.copy()

    def judge(self, strategies: Floats) -> bool:
        """Evaluate exactly, and say whether no player can gain more than is allowed."""
        game = self.game
        try:
            values = profile_values(game, strategies)
            if not np.isfinite(values).all():
                return False
            self._stage_payoffs = stage_payoffs(game, values)
            gains = np.array([self._gain(strategies, p, own) for p, own in enumerate(values)])
        except UnboundedError:
            return False
        self.latest = Plan(values, strategies, gains.max(axis=0))
        self.budget.offer(self.latest)
        # A huge penalty that nobody incurs should not excuse a large gain, beyond its rounding.
        spans, weights = np.ptp(game.expected_rewards, axis=1), game.space.joint_weights(strategies)
        rewards_met = np.abs(game.expected_rewards * weights).max(axis=1)
        sizes = np.maximum(np.abs(values).max(axis=1), rewards_met)
        steps = self._criterion.reach if self._criterion.contracts else _USUAL_LENGTH
        rounding = (20 * ROUNDING * sizes + EPSILON * spans) * steps
        by_default = np.maximum(TOLERANCE * np.minimum(sizes, spans), rounding)
        allowed = self.budget.tolerance or by_default
        return bool((gains.max(axis=1) <= allowed).all())

    def _gain(self, strategies: Floats, player: int, values: Floats) -> Floats:
        game, space = self.game, self.game.space
        if not self._criterion.contracts:
            (reply,) = best_replies(game, self._criterion, [strategies], player)
            return np.maximum(reply.values - values, 0) + reply.gaps
        weighted = space.joint_weights(strategies, player) * self._stage_payoffs[player]
        earnings = np.bincount(space.joint_choices[player], weighted)
        best = np.maximum.reduceat(earnings, space.layout.choice_start[player, :-1])
        residual = (
            max(float((best - values).max()), 0) + (ROUNDING + 2 * EPSILON) * np.abs(values).max()
        )
        require_finite(residual)
        return np.full(len(values), residual * self._criterion.reach)

    def proposals(self, cheap: bool) -> Iterator[Floats | None]:
        """One item for each iteration, from the cheapest way to the surest."""
        if cheap:
            yield from self._iterate_stages()
        if (tamed := _without_outliers(self.game)) is not None:
            yield from self._follow_paths(tamed, 4, warm=cheap)
        yield from self._follow_paths(self.game, _PATHS, warm=cheap)

    def _iterate_stages(self) -> Iterator[Floats]:
        """Stage equilibria under the latest values, for as long as that keeps making headway."""
        layout = self.game.space.layout
        workspace = workspace_for(self.game)
        patience = min(3 + self.game.n_states // 100, 30)
        least, idle = np.inf, 0
        while idle < patience:
            strategies = np.empty(len(layout.choice_action))
            _solve_stages(layout, self._stage_payoffs, workspace, strategies)
            yield strategies
            least, idle = (self.latest.gap, 0) if self.latest.gap < least / 2 else (least, idle + 1)

    def _follow_paths(self, game: Game, paths: int, warm: bool) -> Iterator[Floats | None]:
        """Ever longer and more careful tries. `warm` ones start where a local search came to rest."""
        # These bring in scipy's sparse solvers, which most games never need.
        from solvers.planners.general_sum.barrier import Barrier
        from solvers.planners.general_sum.homotopy import finish, follow

        barrier, rng = Barrier(game), np.random.default_rng(0)
        settling = Settling(game, self.latest.values, self.latest.strategies) if warm else None
        for path in range(paths):
            # The noise breaks ties, at which paths would cross.
            prior = self._uniform * rng.uniform(0.5, 1.5, len(self._uniform))
            steps = (1000 + 30 * barrier.n_choices) * (1 + path)
            if settling is not None and path % 4 < 3:
                for _ in range(game.n_states * (1 + path)):
                    if settling.run(damping=0.2)[1] <= 3 + game.n_states / 100:
                        break
                    yield None
                rest, _ = settling.run(damping=0.05)
                values = profile_values(game, (rest + TOLERANCE * self._uniform) / (1 + TOLERANCE))
                yield finish(barrier, barrier.point_of(rest, values), self._uniform)
                prior, steps = prior + 300 * rest, 150 * (1 + path)
            prior /= np.bincount(barrier.owner, prior)[barrier.owner]
            found = follow(barrier, prior, profile_values(game, prior), care=1 + path / 4)
            yield from itertools.islice(found, steps)


@kernel
def _solve_stages(
    layout: Layout, payoffs: Floats, workspace: Workspace, strategies: Floats
) -> None:
    for state in range(len(layout.joint_start) - 1):
        first, shape = layout.joint_start[state], (layout.size(0, state), layout.size(1, state))
        transposed = block(workspace.spare, 0, (shape[1], shape[0]))
        transpose(block(payoffs[1], first, shape), transposed)
        rows = block(strategies, layout.choice_start[0, state], shape[:1])
        columns = block(strategies, layout.choice_start[1, state], shape[1:])
        solve_nash(block(payoffs[0], first, shape), transposed, ANY_LABEL, workspace, rows, columns)
