"""The work of one run, which is the same in any process: training, and measuring frozen policies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from games.adapters.live import LiveGame
from games.model.game import Game
from games.model.joint_policy import JointPolicy
from games.model.policy import Policy, strategies_of
from games.storage.flat import Floats
from marl.experiments.design import Run, Terms, all_seatings
from marl.experiments.measures import MEASURES, Meeting
from marl.experiments.rows import KEYS, Rows
from marl.experiments.sampling import sampled_payoffs
from marl.training.entrants import Entrant
from marl.training.match import Match
from solvers.measures.evaluation import start_payoffs

STRATEGIES = "strategies"

type Snapshot = dict[str, Floats]
"""All players' `STRATEGIES` at one checkpoint, and by name what measures have prepared of them."""

type Frozen = dict[str, Floats]
"""A run's snapshots, stacked: the first axis of each array is the checkpoint."""


class Record(NamedTuple):
    rows: Rows
    frozen: Frozen


def train(run: Run, terms: Terms, seed: int, game: Game | LiveGame, *players: Entrant) -> Record:
    match = Match(game.own_copy(), players, seed=seed, episode_length=terms.episode_length)
    sheet, snapshots = _Scoresheet(run, terms, seed, game), []
    for stop in terms.stops:
        found = match.run(stop - match.steps).own_policies()
        policies = [policy for policy in found if policy is not None]
        if len(policies) < game.n_players:
            raise ValueError("it cannot be frozen: its agent has no policy() method")
        snapshots.append(sheet.snapshot(policies))
        joint_policy = match.joint_policy if match.is_signalled else None
        sheet.add_meeting(stop, run.seating, [snapshots[-1]] * game.n_players, joint_policy)
    frozen = {name: np.array([one[name] for one in snapshots]) for name in snapshots[0]}
    return Record(sheet.rows(), frozen)


def meet(
    run: Run, terms: Terms, seed: int, game: Game | LiveGame, frozen: Mapping[int, Frozen]
) -> Record:
    """Entrants that trained apart share no signal, so each plays its own policy."""
    sheet = _Scoresheet(run, terms, seed, game)
    for seating in all_seatings(frozen, game.n_players):
        if len(set(seating)) > 1:
            for checkpoint, stop in enumerate(terms.stops):
                seated = [_snapshot_at(checkpoint, frozen[entrant]) for entrant in seating]
                sheet.add_meeting(stop, seating, seated, joint=None)
    return Record(sheet.rows(), {})


def _snapshot_at(checkpoint: int, frozen: Frozen) -> Snapshot:
    return {name: stacked[checkpoint] for name, stacked in frozen.items()}


class _Scoresheet:
    """The rows of one run, with a column for each measure that applies to its game."""

    def __init__(self, run: Run, terms: Terms, seed: int, game: Game | LiveGame) -> None:
        self._run, self._episodes, self._seed, self._game = run, terms.episodes, seed, game
        self._measures = [measure for measure in MEASURES if measure.applies(game)]
        self._rows: list[tuple[float, ...]] = []

    def snapshot(self, policies: Sequence[Policy]) -> Snapshot:
        snapshot = {STRATEGIES: strategies_of(policies)}
        for measure in self._measures:
            if measure.prepare is not None:
                snapshot[measure.name] = np.asarray(measure.prepare(self._game, policies), float)
        return snapshot

    def add_meeting(
        self, stop: int, seating: tuple[int, ...], seated: list[Snapshot], joint: JointPolicy | None
    ) -> None:
        """It gives a row to each seat that has the same opponent in all the others."""
        weights = self._independent(seated) if joint is None else joint.probabilities
        meeting = Meeting(self._game, *self._payoffs(weights, stop), seated, joint)
        by_seat = np.transpose([measure.compute(meeting) for measure in self._measures])
        for seat, entrant in enumerate(seating):
            opponent, *more = set(seating[:seat] + seating[seat + 1 :]) or {entrant}
            if not more:
                keys = self._run.game, self._run.seed, stop, entrant, opponent, seat
                self._rows.append((*keys, *by_seat[seat]))

    def rows(self) -> Rows:
        columns = KEYS + [measure.column for measure in self._measures]
        return Rows(columns, np.reshape(self._rows, (-1, len(columns))))

    def _independent(self, seated: Sequence[Snapshot]) -> Floats:
        """The probability of each joint action, when each seat plays its own strategy."""
        space = self._game.space
        choices = zip(seated, space.layout.choice_start)
        own = [snapshot[STRATEGIES][starts[0] : starts[-1]] for snapshot, starts in choices]
        return space.joint_weights(np.concatenate(own))

    def _payoffs(self, weights: Floats, stop: int) -> tuple[Floats, Floats]:
        """Those that count, and the exact ones."""
        game, model = self._game, self._game.model
        exact = np.full(game.n_players, np.nan) if model is None else start_payoffs(model, weights)
        if not self._episodes:
            return exact, exact
        apart_from_training = np.random.SeedSequence([self._seed, stop, 1])
        seed = int(apart_from_training.generate_state(1, np.uint64)[0])
        return sampled_payoffs(game.own_copy(), weights, self._episodes, seed), exact
