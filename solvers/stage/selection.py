"""Choosing among a bimatrix game's outcomes: the best Nash equilibrium, and the best commitment."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from games.storage import validation
from games.storage.flat import Floats
from solvers.deadline import Deadline
from solvers.errors import LimitError, SolverError
from solvers.stage.enumeration import can_list, extreme_equilibria, vertices_of
from solvers.stage.kernels.certificate import scaled
from solvers.stage.kernels.windows import best_through_windows
from solvers.stage.matrix_games import NashSolution, checked_equilibrium
from solvers.stage.modelling import Expression, Program, Solver, Variable, probabilities
from solvers.stage.payoffs import Payoffs, bimatrix


def best_nash(
    A: Payoffs,
    B: ArrayLike | None = None,
    *,
    objective: str | int = "welfare",
    solver: Solver | None = None,
    time_limit: float | None = None,
) -> NashSolution:
    """The Nash equilibrium with the highest sum of payoffs, or for `objective=0` or `1`, that player's.

    A mixed-integer program picks the supports (Sandholm, Gilpin and Conitzer 2005), on `solver` from
    pulp or else on HiGHS. Where near ties defeat it, a small game's equilibria are listed exactly.
    After `time_limit` seconds this raises a `LimitError`.

    >>> best_nash([[3, 0], [0, 2]], [[2, 0], [0, 3]], objective=1).values
    (2.0, 3.0)
    """
    payoffs, deadline = bimatrix(A, B), Deadline(time_limit)
    if objective not in ("welfare", 0, 1):
        raise ValueError(f'objective must be "welfare", 0 or 1, not {objective!r}')
    weights = np.full(2, 0.5) if objective == "welfare" else np.eye(2)[int(objective)]
    found = _best_of(
        payoffs, weights, (0, 1), lambda window: _best_by_program(window, weights, solver, deadline)
    )
    if found is None and can_list(*payoffs.shape[1:]):
        listed = extreme_equilibria(payoffs[0], payoffs[1], deadline)
        return max(listed, key=lambda one: weights @ one.values)
    if found is None:
        raise SolverError("near ties kept the solver from finding a certified equilibrium")
    return found


def stackelberg(
    A: Payoffs, B: ArrayLike | None = None, *, leader: int = 0, solver: Solver | None = None
) -> NashSolution:
    """The best mixed strategy for `leader` to commit to, when the follower breaks ties in its favour.

    One linear program is solved for each reply (Conitzer and Sandholm 2006). `regret` is the
    follower's.

    >>> [round(value, 9) for value in stackelberg([[2, 4], [1, 3]], [[1, 0], [0, 1]]).values]
    [3.5, 0.5]
    """
    payoffs = bimatrix(A, B)
    if validation.player_number(leader, 2) == 1:
        swapped = stackelberg(payoffs[1].T, payoffs[0].T, solver=solver)
        return NashSolution(swapped.values[::-1], swapped.strategies[::-1], swapped.regret)
    found = _best_of(payoffs, np.eye(2)[0], (1,), lambda window: _best_commitment(window, solver))
    if found is None and can_list(*payoffs.shape[1:]):
        found = max(_extreme_commitments(*payoffs), key=lambda one: one.values[0], default=None)
    if found is None:
        raise SolverError(
            "the solver's commitment is too coarse to make the follower's reply a best one"
        )
    return found


def _best_of(
    payoffs: Floats, weights: Floats, replying: tuple[int, ...], solve: Callable[[Floats], Floats]
) -> NashSolution | None:
    """`solve` gives the chance of each cell, when the players mix independently."""

    def judge(chances: Floats) -> tuple[float, NashSolution] | None:
        strategies = chances.sum(axis=1), chances.sum(axis=0)
        found = checked_equilibrium(payoffs[0], payoffs[1], *strategies, replying)
        return None if found is None else (float(weights @ np.array(found.values)), found)

    try:
        return best_through_windows(payoffs, solve, judge)
    except SolverError as error:
        if isinstance(error, LimitError) or not can_list(*payoffs.shape[1:]):
            raise
        return None


def _best_by_program(
    payoffs: Floats, weights: Floats, solver: Solver | None, deadline: Deadline
) -> Floats:
    spans = weights * [own.max() / 2 - own.min() / 2 for own in payoffs]
    own_first, shares = (scaled(payoffs[0]), scaled(payoffs[1]).T), spans / (spans.max() or 1)
    choice, polish = Program(solver, deadline), Program(solver, deadline)
    played = [[choice.variable(0, 1, "Integer") for _ in own] for own in own_first]
    if choice.maximise(_equilibrium_on(choice, own_first, played, shares)[1]):
        # Integers are only nearly whole, so the strategies come from a second program without them.
        supports = [[round(flag.value() or 0) for flag in own] for own in played]
        (x, y), worth = _equilibrium_on(polish, own_first, supports, shares)
        if polish.maximise(worth):
            return np.outer(probabilities(x), probabilities(y))
    raise SolverError("the solver calls the program infeasible")


def _best_commitment(payoffs: Floats, solver: Solver | None) -> Floats:
    leading, following = map(scaled, payoffs)
    candidates = []
    for reply, answer in enumerate(np.eye(leading.shape[1])):
        program = Program(solver)
        strategy = program.distribution(len(leading))
        leads = following[:, [reply]] - following
        program.require(*(program.dot(lead, strategy) >= 0 for lead in leads.T if lead.min() < 0))
        if program.maximise(program.dot(leading[:, reply], strategy)):
            candidates.append((probabilities(strategy), answer))
    if not candidates:
        raise SolverError("the solver found no commitment that the follower has a reply to")
    return np.outer(*max(candidates, key=lambda pair: pair[0] @ leading @ pair[1]))


def _extreme_commitments(A: Floats, B: Floats) -> Iterator[NashSolution]:
    """The best commitment is one at which the follower's best replies change, and those are exact."""
    for x, (_, worse_columns) in vertices_of(B.T, Deadline()).items():
        for reply, y in enumerate(np.eye(A.shape[1])):
            if not worse_columns >> reply & 1 and (
                found := checked_equilibrium(A, B, np.array(x, float), y, (1,))
            ):
                yield found


def _equilibrium_on(
    program: Program,
    own_first: Sequence[Floats],
    played: Sequence[Sequence[Variable | int]],
    weights: Floats,
) -> tuple[list[list[Variable]], Expression]:
    """Only actions flagged in `played` are used, and those are best replies. Flags may be variables."""
    strategies = [program.distribution(len(payoffs)) for payoffs in own_first]
    values = [program.variable(0, 1) for _ in own_first]
    for player, payoffs in enumerate(own_first):
        for row, chance, flag in zip(payoffs, strategies[player], played[player]):
            shortfall = values[player] - program.dot(row, strategies[1 - player])
            program.require(shortfall >= 0, shortfall + flag <= 1, chance - flag <= 0)
    return strategies, program.dot(weights, values)
