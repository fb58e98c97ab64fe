"""Identical-interest games given by a payoff function, and sampled fictitious play on them."""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from games.model.game import Game, require_game
from games.precision import NOISE
from games.storage import validation
from games.storage.flat import Floats
from solvers.bellman.rows import joint_model
from solvers.bellman.selection import chain_of
from solvers.criteria import criterion_of
from solvers.errors import SolverError
from solvers.values import job_for

type Joint = tuple[Hashable, ...]


@dataclass(frozen=True, eq=False)
class IdenticalInterestGame:
    """Each player picks one of `actions[player]`, and all earn `payoff(joint_action)`."""

    actions: Sequence[Sequence[Hashable]]
    payoff: Callable[[Joint], float]


@dataclass(frozen=True, eq=False)
class FictitiousPlay:
    """What `sampled_fictitious_play` returns."""

    joint_action: Joint
    """A pure equilibrium, at least as good as any joint action met on the way."""
    payoff: float
    frequencies: tuple[dict[Hashable, float], ...]
    """How often each player's actions were its best reply."""


def states_as_players(
    game: Game, *, weights: validation.Chances | None = None
) -> IdenticalInterestGame:
    """An MDP as a game among its states, whose pure equilibria are its optimal policies.

    A joint action is a deterministic policy. It pays its values averaged with `weights`, which are
    positive in every state and uniform by default. Nothing is tabulated.
    """
    require_game(game)
    if game.n_players != 1:
        raise ValueError(f"states_as_players needs an MDP, but {game!r} has several players")
    shares = validation.initial(game.space, weights, "weights")
    if not shares.all():
        raise ValueError(
            f"weights must be positive, but state {game.states[int(shares.argmin())]!r} has 0"
        )
    model, space = joint_model(game, 0), game.space

    def payoff(joint_action: Joint) -> float:
        if len(joint_action) != game.n_states:
            raise ValueError(f"a joint action needs an action for each of {game.n_states} states")
        positions = [space.position(0, state, action) for state, action in enumerate(joint_action)]
        chain = chain_of(model, model.row_start[:-1] + positions)
        return float(shares @ criterion_of(game.discount).values(chain, job_for(game)).values)

    return IdenticalInterestGame([space.legal_actions(0, s) for s in range(game.n_states)], payoff)


def sampled_fictitious_play(
    game: IdenticalInterestGame,
    *,
    iterations: int = 50,
    sample_size: int | Callable[[int], int] = lambda iteration: math.ceil(iteration**0.6),
    seed: int = 0,
) -> FictitiousPlay:
    """Each player best-replies to a sample of the others' past replies (Lambert, Epelman and Smith).

    The frequencies approach an equilibrium if the sample grows faster than the square root of the
    iteration, as it does by default. At the end the best joint action met is improved, one player at
    a time, until nobody gains. That certifies an equilibrium, which need not be the best one.

    >>> meet = IdenticalInterestGame([range(5)] * 3, lambda spots: -max(spots) + min(spots))
    >>> sampled_fictitious_play(meet).payoff
    0.0
    """
    actions = [validation.distinct("each of actions", tuple(own)) for own in game.actions]
    if not actions or () in actions:
        raise ValueError("actions must list at least one action for each player")
    rng, search = np.random.default_rng(validation.whole_number("seed", seed)), _Search(game.payoff)
    histories = [[own[rng.integers(len(own))]] for own in actions]
    for iteration in range(1, validation.whole_number("iterations", iterations, least=1) + 1):
        size = sample_size(iteration) if callable(sample_size) else sample_size
        shape = validation.whole_number("sample_size", size, least=1), len(actions)
        draws = rng.integers(iteration, size=shape).tolist()
        sample = Counter(tuple(past[i] for past, i in zip(histories, draw)) for draw in draws)
        for player, own in enumerate(actions):
            totals = sum(
                times * search.replies(joint, player, own) for joint, times in sample.items()
            )
            histories[player].append(own[rng.choice(np.flatnonzero(totals == np.max(totals)))])

    settled = None
    while settled != search.best:
        settled = search.best
        for player, own in enumerate(actions):
            search.replies(search.best, player, own)
    if not math.isfinite(search.best_payoff):
        raise SolverError(f"the best payoff that was found is {search.best_payoff}")
    counts = (Counter(past[1:]).most_common() for past in histories)
    frequencies = tuple({action: n / iterations for action, n in own} for own in counts)
    return FictitiousPlay(search.best, search.best_payoff, frequencies)


class _Search:
    """Evaluates joint actions, remembering the recent ones and the best."""

    def __init__(self, payoff: Callable[[Joint], float]) -> None:
        self._payoff = lru_cache(maxsize=2**16)(payoff)
        self.best: Joint = ()
        self.best_payoff = -math.inf

    def replies(self, joint: Joint, player: int, actions: Iterable[Hashable]) -> Floats:
        """The payoff of each of a player's actions, while the others keep to `joint`."""
        before, after = joint[:player], joint[player + 1 :]
        return np.array([self._try((*before, one, *after)) for one in actions])

    def _try(self, joint: Joint) -> float:
        payoff = float(self._payoff(joint))
        if math.isnan(payoff) or payoff == math.inf:
            raise ValueError(f"the payoff of {joint!r} is {payoff}")
        if not self.best or payoff - NOISE * abs(payoff) > self.best_payoff:
            self.best, self.best_payoff = joint, payoff
        return payoff
