"""The work of one run, which is the same in any process: training, and measuring frozen policies."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

import solvers
from games.model.policy import Policy, policies_of, strategies_of
from games.storage.flat import Floats
from marl.experiments.design import Run, Terms, all_seatings
from marl.experiments.sampling import sampled_payoffs
from marl.training.entrants import Entrant
from marl.training.match import Match
from solvers.measures.evaluation import start_payoffs
from solvers.measures.regret import has_value, regrets

COLUMNS = (
    "game",
    "seed",
    "steps",
    "entrant",
    "opponent",
    "player",
    "payoff",
    "exploitability",
    "welfare",
    "regret",
)


class Outcome(NamedTuple):
    rows: Floats  # [row, COLUMNS], with places in the design's lists for names and seeds
    frozen: Floats  # [checkpoint, all players' strategies and then their yardsticks]


def train(run: Run, terms: Terms, seed: int, game: Any, *players: Entrant) -> Outcome:
    match = Match(game.own_copy(), players, seed=seed, episode_length=terms.episode_length)
    referee, rows, frozen = Referee(game, run, terms, seed), [], []
    for stop in terms.stops:
        policies = match.run(stop - match.steps).own_policies()
        if any(policy is None for policy in policies):
            raise ValueError("it cannot be frozen: its agent has no policy() method")
        yardsticks = referee.yardsticks(policies)
        frozen.append(np.append(strategies_of(policies), yardsticks))
        joint = match.joint_policy if match.is_signalled else None
        weights = (
            joint.probabilities if joint else game.space.joint_weights(strategies_of(policies))
        )
        if joint and referee.measures_regret:  # a deviator then knows its own recommendation
            yardsticks = start_payoffs(game, weights) + regrets(game, joint)
        rows += referee.rows(stop, run.seating, weights, yardsticks)
    return Outcome(np.array(rows), np.array(frozen))


def meet(run: Run, terms: Terms, seed: int, game: Any, frozen: Mapping[int, Floats]) -> Outcome:
    """Entrants that trained apart share no signal, so each plays its own policy."""
    referee, rows, n_players = Referee(game, run, terms, seed), [], game.n_players
    seats = np.repeat(np.arange(n_players), np.ptp(game.space.layout.choice_start, axis=1))
    for seating in all_seatings(frozen, n_players):
        if len(set(seating)) == 1:
            continue
        seated = np.array([frozen[entrant] for entrant in seating])
        # Exploitability is the entrant's own, and the best response is to its opponent.
        whose = (np.arange(n_players) + referee.measures_regret) % n_players
        for checkpoint, stop in enumerate(terms.stops):
            weights = game.space.joint_weights(seated[seats, checkpoint, np.arange(len(seats))])
            rows += referee.rows(
                stop, seating, weights, seated[whose, checkpoint, np.arange(-n_players, 0)]
            )
    return Outcome(np.reshape(rows, (-1, len(COLUMNS))), np.empty((0, 0)))


def last_policies(game: Any, frozen: Floats) -> tuple[Policy, ...]:
    return policies_of(game.space, frozen[-1, : -game.n_players])


class Referee:
    def __init__(self, game: Any, run: Run, terms: Terms, seed: int) -> None:
        self._game, self._run, self._episodes, self._seed = game, run, terms.episodes, seed
        self._has_model = game.model is not None
        self._has_value = self._has_model and has_value(game)
        self.measures_regret = self._has_model and not self._has_value

    def yardsticks(self, policies: Sequence[Policy]) -> Any:
        """For each seat, its policy's exploitability, or else what a best response earns in its place."""
        game, seats = self._game, range(len(policies))
        if self._has_value:
            return [solvers.exploitability(game, policy) for policy in policies]
        return [
            solvers.best_response(game, policies, seat).start_value if self._has_model else np.nan
            for seat in seats
        ]

    def rows(
        self, stop: int, seating: tuple[int, ...], weights: Floats, yardsticks: Any
    ) -> list[Any]:
        """One for each seat that has the same opponent in all the others."""
        game, rows = self._game, []
        payoffs = exact = (
            start_payoffs(game, weights) if self._has_model else np.full(len(seating), np.nan)
        )
        if self._episodes:  # with random numbers apart from those of training
            seed = int(
                np.random.SeedSequence([self._seed, stop, 1]).generate_state(1, np.uint64)[0]
            )
            payoffs = sampled_payoffs(game.own_copy(), weights, self._episodes, seed)
        for seat, entrant in enumerate(seating):
            opponent, *more = set(seating[:seat] + seating[seat + 1 :]) or {entrant}
            if self._has_value:
                measures = yardsticks[seat], np.nan, np.nan
            else:
                measures = np.nan, payoffs.sum(), np.maximum(yardsticks[seat] - exact[seat], 0)
            if not more:
                rows.append(
                    (
                        self._run.game,
                        self._run.seed,
                        stop,
                        entrant,
                        opponent,
                        seat,
                        payoffs[seat],
                        *measures,
                    )
                )
        return rows
