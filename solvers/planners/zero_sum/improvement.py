"""Strategy iteration (Hoffman and Karp 1966), on precise values.

The second player replies exactly, and the first improves on that wherever it can. Unlike Newton's
method this never goes back, and in a game of turns it ends at the optimum.
"""

import itertools

import numpy as np

from games.storage.flat import Floats, owners
from solvers.bellman.advantages import Precise
from solvers.core.job import Job
from solvers.core.refinement import PolicyIteration
from solvers.planners.zero_sum.duel import Duel

_MIXED_ROUNDS = 8  # where both choose at once, it may only approach the optimum


def improved(duel: Duel, strategies: Floats, job: Job) -> tuple[Floats, Floats]:
    """Better strategies for a discounted duel, and the values that the first player's secures."""
    strategies, model, first, second = (
        strategies.copy(),
        duel.model,
        duel.choices(0),
        duel.choices(1),
    )
    own_states, other_states = (owners(duel.space.choice_start(side)) for side in (0, 1))
    is_left_alone = np.bincount(own_states)[other_states] == 1
    costs, rows, seen = Precise.of(model.zero_values()), None, set[int]()
    for number in itertools.count(1):
        reply = duel.against(strategies, 1)
        rows = reply.best_rows(strategies[second]) if rows is None else rows
        costs, rows, *_ = PolicyIteration(reply, job.aside()).optimum(costs, rows)
        gain, noise = Precise(-costs.high, -costs.low).advantages(model)
        stages = duel.on(model.paying(gain - 4 * noise)).sweep(model.zero_values())
        # Where the second chooses alone, its reply has told apart rows that tie in a stage game.
        strategies[second] = np.where(
            is_left_alone, reply.strategy(rows), stages.strategies[second]
        )
        better = np.where(
            stages.floors[own_states] > 0, stages.strategies[first], strategies[first]
        )
        seen.add(hash(strategies[first].tobytes()))
        if hash(better.tobytes()) in seen or (number == _MIXED_ROUNDS and not duel.takes_turns):
            break
        strategies[first] = better
        job.budget.tick()
    return strategies, 0 - costs.high
