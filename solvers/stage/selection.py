"""Choosing among a bimatrix game's outcomes: the best Nash equilibrium, and the best commitment."""

from typing import Any

import numpy as np

from games import validation
from games.storage import Floats
from solvers.errors import SolverError
from solvers.stage.certificate import scaled
from solvers.stage.enumeration import all_nash, can_list
from solvers.stage.matrix_games import NashSolution, bimatrix, checked_equilibrium
from solvers.stage.programs import Program, probabilities


def best_nash(
    A: Any, B: Any = None, *, objective: str | int = "welfare", solver: Any = None
) -> NashSolution:
    """The Nash equilibrium with the highest sum of payoffs, or for `objective=0` or `1`, that player's.

    A mixed-integer program picks the supports (Sandholm, Gilpin and Conitzer 2005), on `solver` from
    pulp or else on HiGHS. Where near ties defeat it, a small game's equilibria are listed exactly.

    >>> best_nash([[3, 0], [0, 2]], [[2, 0], [0, 3]], objective=1).values
    (2.0, 3.0)
    """
    A, B = bimatrix(A, B)
    if objective not in ("welfare", 0, 1):
        raise ValueError(f'objective must be "welfare", 0 or 1, not {objective!r}')
    spans = np.array([one.max() / 2 - one.min() / 2 for one in (A, B)])
    weights = spans / (spans.max() or 1) if objective == "welfare" else np.eye(2)[int(objective)]
    try:
        return _best_by_program(A, B, weights, solver)
    except SolverError:
        if not can_list(*A.shape):
            raise
    worth = weights[0] * scaled(A) + weights[1] * scaled(B)
    return max(all_nash(A, B), key=lambda one: one.strategies[0] @ worth @ one.strategies[1])


def _best_by_program(A: Floats, B: Floats, weights: Floats, solver: Any) -> NashSolution:
    own_first, choice, polish = (scaled(A), scaled(B).T), Program(solver), Program(solver)
    played = [[choice.variable(0, 1, "Integer") for _ in payoffs] for payoffs in own_first]
    if choice.maximise(_equilibrium_on(choice, own_first, played, weights)[1]):
        # Integers are only nearly whole, so the strategies come from a second program without them.
        supports = [[round(flag.value()) for flag in own] for own in played]
        (x, y), worth = _equilibrium_on(polish, own_first, supports, weights)
        if polish.maximise(worth):
            solution = checked_equilibrium(A, B, probabilities(x), probabilities(y))
            if solution is not None:
                return solution
    raise SolverError("near ties kept the solver from finding a certified equilibrium")


def stackelberg(A: Any, B: Any = None, *, leader: int = 0, solver: Any = None) -> NashSolution:
    """The best mixed strategy for `leader` to commit to, when the follower breaks ties in its favour.

    One linear program is solved for each reply (Conitzer and Sandholm 2006). `regret` is the
    follower's.

    >>> [round(value, 9) for value in stackelberg([[2, 4], [1, 3]], [[1, 0], [0, 1]]).values]
    [3.5, 0.5]
    """
    A, B = bimatrix(A, B)
    leader = validation.player_number(leader, 2)
    leading, following = (scaled(A), scaled(B)) if leader == 0 else (scaled(B).T, scaled(A).T)
    candidates = []
    for reply in range(leading.shape[1]):
        program = Program(solver)
        strategy = program.distribution(len(leading))
        leads = following[:, [reply]] - following
        program.require(*(program.dot(lead, strategy) >= 0 for lead in leads.T if lead.min() < 0))
        if program.maximise(program.dot(leading[:, reply], strategy)):
            found = probabilities(strategy)
            candidates.append((found @ leading[:, reply], reply, found))
    if not candidates:
        raise SolverError("the solver found no commitment that the follower has a reply to")
    _, reply, commitment = max(candidates, key=lambda candidate: candidate[0])
    answer = np.eye(leading.shape[1])[reply]
    x, y = (commitment, answer) if leader == 0 else (answer, commitment)
    solution = checked_equilibrium(A, B, x, y, replying=(1 - leader,))
    if solution is None:
        raise SolverError(
            "the solver's commitment is too coarse to make the follower's reply a best one"
        )
    return solution


def _equilibrium_on(
    program: Program, own_first: Any, played: Any, weights: Floats
) -> tuple[Any, Any]:
    """Only actions flagged in `played` are used, and those are best replies. Flags may be variables."""
    strategies = [program.distribution(len(payoffs)) for payoffs in own_first]
    values = [program.variable(0, 1) for _ in own_first]
    for player, payoffs in enumerate(own_first):
        for row, chance, flag in zip(payoffs, strategies[player], played[player]):
            shortfall = values[player] - program.dot(row, strategies[1 - player])
            program.require(shortfall >= 0, shortfall + flag <= 1, chance - flag <= 0)
    return strategies, program.dot(weights, values)
