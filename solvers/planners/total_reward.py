"""Total reward without a discount, which is finite only where play ends or stops paying."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from games.model.game import Game
from games.storage.flat import Booleans, Floats, Integers, owners, read_only
from games.storage.transitions import Backward
from solvers.bellman.chains import factor_chain, solve_chain
from solvers.bellman.rows import Model, joint_model
from solvers.bellman.sweeps import Sweeps, chain_of
from solvers.errors import SolverError, UnboundedError
from solvers.planners.budget import OUTLIER, Budget, Plan, ordinary_size

# An action replaces another only if it is better by this share of the values. Were rounding
# allowed to decide, a tie could close a loop that never reaches the end.
_MARGIN = 1e-11


def total_rewards(chain: Model, states: Sequence[Hashable]) -> Floats:
    """The values of a chain: infinite wherever it may go on paying for ever."""
    moves, reward = chain.matrix(), chain.reward
    endless = endless_states(moves)
    gains, losses = (reaching(moves, endless & paying) for paying in (reward > 0, reward < 0))
    if (gains & losses).any():
        raise UnboundedError(
            f"from state {states[int(np.argmax(gains & losses))]!r} play may never end, with both "
            "gains and losses, so its total reward is undefined; use a discount below 1"
        )
    values, rows = chain.zero_values(), np.arange(len(reward))
    rows[endless | gains | losses] = len(rows)
    solve_chain(chain_of(_with_stop(chain), rows), values)
    return np.select([gains, losses], [np.inf, -np.inf], values)


def solve_episodic(model: Model, states: Sequence[Hashable], run: Budget, sweeps: int) -> Plan:
    """Policy iteration among the policies that end or come to rest, starting from one that does.

    Strict improvements can leave them only for a loop that gains on average. Up to `sweeps` Bellman
    sweeps come between two evaluations.
    """
    stop, stopping, resting = len(model.reward), _with_stop(model), _resting_rows(model)
    start = np.where(resting >= 0, stop, _rows_toward_the_end(model, resting >= 0, states))
    greedy = Sweeps(stopping, start)
    rows, chain, ordinary = greedy.rows, greedy.chain, ordinary_size(model.reward)
    while True:
        evaluated, (values, margins) = (
            rows.copy(),
            _values_and_margins(chain, greedy.values, ordinary),
        )
        greedy.move_to(values)
        strategy = model.strategy(np.where(rows == stop, resting, rows))
        greedy.sweep(margins)
        if np.array_equal(rows, evaluated):
            break
        run.offer(Plan(values, strategy, np.inf))
        run.tick()
        for _ in range(sweeps - 1):
            if greedy.sweep(margins)[0] <= margins.max():
                break
        looping = endless_states(chain.matrix()) & (rows != stop)
        if looping.any():
            if chain.reward[looping].max() <= 0:
                raise SolverError("play lasts so long that rounding decides between its policies")
            raise UnboundedError(
                f"from state {states[int(looping.argmax())]!r} play can go on gaining for ever, "
                "so its total reward is unbounded; use a discount below 1"
            )

    steps = model.zero_values()
    solve_chain(chain.paying(np.ones(len(rows))), steps)
    gain = greedy.sweep()[0] + np.finfo(float).eps * np.abs(values).max()
    plan = Plan(values, strategy, float(gain * steps.max()))
    run.offer(plan)
    if run.tolerance is not None and plan.gap > run.tolerance:
        raise run.failure("the tolerance is finer than rounding allows")
    return plan


def _values_and_margins(chain: Model, guess: Floats, ordinary: float) -> tuple[Floats, Floats]:
    """A chain's values, and by state how much of a gain could be rounding."""
    values, sizes = guess.copy(), chain.zero_values()
    if np.abs(chain.reward).max() <= OUTLIER * ordinary:
        solve_chain(chain, values)
        sizes += np.abs(values).max()
    else:  # a huge penalty must not drown the gains of states that never incur it
        factor_chain(chain, values)
        factor_chain(chain.paying(np.abs(chain.reward)), sizes)
    return values, _MARGIN * np.maximum(sizes, ordinary)


def require_ends(game: Game) -> None:
    """`require_an_end` for each player's rewards."""
    for player in range(game.n_players):
        require_an_end(joint_model(game, player), game.states)


def require_an_end(model: Model, states: Sequence[Hashable]) -> None:
    """Raise unless some way of playing ends or stops paying, from every state."""
    _rows_toward_the_end(model, _resting_rows(model) >= 0, states)


def _resting_rows(model: Model) -> Integers:
    """For each state, a row from which nothing need ever be paid again, or -1."""
    safe = model.reward == 0
    if safe.any():
        risky: set[int] = set()
        list(
            Backward(model.row_start, model.matrix()).forced(np.flatnonzero(~safe).tolist(), risky)
        )
        safe[list(risky)] = False
    return np.maximum.reduceat(np.where(safe, np.arange(len(safe)), -1), model.row_start[:-1])


def _rows_toward_the_end(model: Model, at_rest: Booleans, states: Sequence[Hashable]) -> Integers:
    """For each other state, the first row on its likeliest way to the end or to a state at rest."""
    from scipy import sparse
    from scipy.sparse import csgraph

    moves, n_states, n_rows = model.matrix(), len(at_rest), len(model.reward)
    moves.data = 1e-3 - np.log(moves.data)
    choices = sparse.csr_array(
        (np.full(n_rows, 1e-3), (owners(model.row_start), np.arange(n_rows))),
        (n_states + 1, n_rows),
    )
    backward = sparse.block_array([[None, choices], [moves, None]]).T
    ends = np.flatnonzero(np.append(at_rest, True))
    distance, way, _ = csgraph.dijkstra(
        backward, indices=ends, return_predecessors=True, min_only=True
    )
    if np.isinf(distance[:n_states]).any():
        raise UnboundedError(
            f"from state {states[int(distance[:n_states].argmax())]!r} play can neither end nor "
            "stop paying, so its total reward is unbounded; use a discount below 1"
        )
    return way[:n_states].astype(np.int64) - (n_states + 1)


def _with_stop(model: Model) -> Model:
    """The model with one more row, which pays nothing and leads nowhere."""
    start = np.append(model.outcome_start, model.outcome_start[-1])
    return model._replace(outcome_start=read_only(start)).paying(np.append(model.reward, 0))


def endless_states(moves: Any) -> Booleans:
    """The states of a chain's closed classes, from which the episode never ends."""
    from scipy.sparse import csgraph

    _, classes = csgraph.connected_components(moves[:, :-1], connection="strong")
    sources, targets = moves.nonzero()
    leaving = classes[sources] != np.append(classes, -1)[targets]
    return ~np.isin(classes, classes[sources[leaving]])


def reaching(moves: Any, targets: Booleans) -> Booleans:
    from scipy.sparse import csgraph

    if not targets.any():
        return targets
    backward = moves[:, :-1].T
    return np.isfinite(csgraph.dijkstra(backward, indices=np.flatnonzero(targets), min_only=True))
