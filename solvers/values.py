"""What strategies earn, and the best reply to them, under any criterion.

Play is given for each step, or just once if it never changes.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from games.model.game import Game
from games.precision import EPSILON, ROUNDING
from games.storage.flat import Floats
from solvers.bellman.folding import NOBODY, fold
from solvers.bellman.rows import Model
from solvers.bellman.selection import chain_of
from solvers.budget import Plan
from solvers.core.job import Job
from solvers.criteria import Average, Criterion, Horizon, criterion_of
from solvers.errors import UnboundedError


def job_for(game: Game) -> Job:
    return Job(game.states.__getitem__)


def profile_values(game: Game, strategies: Floats) -> Floats:
    """`[player, state]`, by the game's own discount."""
    weights = [game.space.joint_weights(strategies)]
    return np.array(
        [own.values for own in joint_values(game, criterion_of(game.discount), weights)]
    )


def joint_values(game: Game, criterion: Criterion, weights: Sequence[Floats]) -> list[Plan]:
    """Each player's values at the first step, when the joint actions have these probabilities."""
    if not is_zero_sum(game, criterion):
        return [_first_values(game, criterion, weights, player) for player in range(game.n_players)]
    plan = _first_values(game, criterion, weights, 0)
    return [
        plan,
        plan._replace(values=0 - plan.values, bias=None if plan.bias is None else 0 - plan.bias),
    ]


def _first_values(game: Game, criterion: Criterion, weights: Sequence[Floats], player: int) -> Plan:
    chains = _left_at_each_step(game, criterion, weights, player, NOBODY)
    if not isinstance(criterion, Horizon):
        return criterion.values(next(chains), job_for(game))
    plan = criterion.end(player)
    for chain in chains:
        plan = criterion.step_before(chain, plan)
    return plan


def best_replies(
    game: Game, criterion: Criterion, strategies: Sequence[Floats], player: int
) -> list[Plan]:
    """For each step, or the only one."""
    weights = [game.space.joint_weights(one, player) for one in strategies]
    models = _left_at_each_step(game, criterion, weights, player, player)
    if not isinstance(criterion, Horizon):
        return [criterion.best(next(models), job_for(game))]
    criterion.require_room(game)
    plans = [criterion.end(player)]
    for model in models:
        plans.append(criterion.step_before(model, plans[-1]))
    return plans[:0:-1]


def _left_at_each_step(
    game: Game, criterion: Criterion, weights: Sequence[Floats], paid: int, free_player: int
) -> Iterator[Model]:
    """From the last step to the first."""
    steps = criterion.steps if isinstance(criterion, Horizon) else 1
    for own in reversed(weights):
        model = fold(game.space.layout, criterion.model(game, paid), own, free_player)
        yield from itertools.repeat(model, steps // len(weights))


def is_zero_sum(game: Game, criterion: Criterion) -> bool:
    return game.is_zero_sum and not (
        isinstance(criterion, Horizon) and criterion.terminal.sum(axis=0).any()
    )


def constant_sum(game: Game, criterion: Criterion) -> Floats | None:
    """By state, the sum of two players' values, if nothing that they do can change it."""
    sums, starts = game.reward_sums, game.space.layout.joint_start
    if sums is None or is_zero_sum(game, criterion):
        return sums
    both = criterion.model(game, 0).paying(np.repeat(sums, np.diff(starts)))
    rounding = 4 * EPSILON * np.abs(sums).max()

    def is_fixed(earned: Floats, totals: Floats) -> bool:
        spread = np.abs(earned - np.repeat(totals, np.diff(starts))).max()
        return bool(spread <= rounding + 5 * ROUNDING * np.abs(totals).max())

    if isinstance(criterion, Average):
        return sums if np.ptp(sums) <= rounding and not both.ends() else None
    if isinstance(criterion, Horizon):
        totals = criterion.terminal.sum(axis=0)
        for _ in range(criterion.steps):
            earned = both.backups(totals)
            if not is_fixed(earned, totals := earned[starts[:-1]]):
                return None
        return totals
    try:
        totals = criterion.values(chain_of(both, starts[:-1]), job_for(game)).values
    except UnboundedError:
        return None
    return totals if np.isfinite(totals).all() and is_fixed(both.backups(totals), totals) else None
