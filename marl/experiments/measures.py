"""What entrants are scored on. To add a measure, add a record to `MEASURES`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import solvers
from games.adapters.live import LiveGame
from games.model.game import Game, require_game
from games.model.joint_policy import JointPolicy
from games.model.policy import Policy
from games.storage.flat import Floats
from solvers.measures.regret import has_value, regrets

if TYPE_CHECKING:
    import pandas as pd
    from pandas.api.typing import DataFrameGroupBy

SCORED_BY = ["entrant", "seed", "steps"]


class Meeting(NamedTuple):
    """Frozen policies that play each other. All that is listed here is by seat."""

    game: Game | LiveGame
    payoffs: Floats
    """Sampled, if the tournament asks for episodes."""
    exact_payoffs: Floats
    prepared: Sequence[Mapping[str, Floats]]
    """By measure, what `prepare` found in the run where this seat's entrant trained."""
    joint_policy: JointPolicy | None
    """If they share a signal."""


@dataclass(frozen=True, kw_only=True)
class Measure:
    name: str
    meaning: str
    column: str
    """Its name in the rows, where it is about one seat in one meeting."""
    compute: Callable[[Meeting], ArrayLike]
    """The column's entry for each seat."""
    summarise: Callable[[pd.DataFrame], pd.Series[float] | None]
    """From one game's rows, the scores by `SCORED_BY`; None if they would tell nothing."""
    prepare: Callable[[Game | LiveGame, Sequence[Policy]], ArrayLike] | None = None
    """Costly work on a run's own policies, which is done once and serves all their meetings."""
    applies: Callable[[Game | LiveGame], bool] = lambda game: True
    lower_is_better: bool = False
    can_rank: Callable[[pd.DataFrame, str], bool] = lambda rows, protocol: True
    """The first measure that can ranks the entrants."""


def have_met(rows: pd.DataFrame) -> bool:
    return bool((rows["entrant"] != rows["opponent"]).any())


def _by_score(rows: pd.DataFrame, *, self_play: bool = False) -> DataFrameGroupBy:
    counted = rows[rows["entrant"] == rows["opponent"]] if self_play else rows
    return counted.groupby(SCORED_BY, sort=False)


def _has_value(game: Game | LiveGame) -> bool:
    return game.model is not None and has_value(game.model)


def _mean_payoff(rows: pd.DataFrame) -> pd.Series[float] | None:
    means = _by_score(rows)["payoff"].mean()
    if "exploitability" in rows and rows["player"].any():
        # In a zero-sum game, an entrant always breaks even against itself from both seats.
        means = rows[rows["entrant"] != rows["opponent"]].groupby(SCORED_BY)["payoff"].mean()
    if have_met(rows):  # where a run has failed, the others' mean would be over other opponents
        sizes = rows["seed"].value_counts()
        means = means.drop(sizes.index[sizes < sizes.max()], level="seed", errors="ignore")
    return None if means.empty else means


def _mean_welfare(rows: pd.DataFrame) -> pd.Series[float] | None:
    return _by_score(rows, self_play=True)["welfare"].mean() if rows["player"].any() else None


def _exploitabilities(game: Game | LiveGame, policies: Sequence[Policy]) -> list[float]:
    return [solvers.exploitability(require_game(game), policy) for policy in policies]


def _own_exploitabilities(meeting: Meeting) -> list[float]:
    return [own["exploitability"][seat] for seat, own in enumerate(meeting.prepared)]


def _best_response_values(game: Game | LiveGame, policies: Sequence[Policy]) -> list[float]:
    model, seats = require_game(game), range(game.n_players)
    return [solvers.best_response(model, policies, seat).start_value for seat in seats]


def _regrets(meeting: Meeting) -> Floats:
    earned = meeting.exact_payoffs
    if meeting.joint_policy is not None:  # a deviator then knows its own recommendation
        best = earned + regrets(require_game(meeting.game), meeting.joint_policy)
    else:  # the best response is to the opponent, who has the next seat as it has all the others
        opponents = [*meeting.prepared[1:], meeting.prepared[0]]
        best = np.array([other["nash_conv"][seat] for seat, other in enumerate(opponents)])
    return np.maximum(best - earned, 0)


MEASURES = [
    Measure(
        name="payoff",
        meaning="expected discounted reward, averaged over seats and opponents",
        column="payoff",
        compute=lambda meeting: meeting.payoffs,
        summarise=_mean_payoff,
        # Among general-sum strangers it would rank luck: they often settle on different equilibria.
        can_rank=lambda rows, protocol: protocol == "together" or "regret" not in rows,
    ),
    Measure(
        name="exploitability",
        meaning="how far its worst case falls below the game's value (0 is optimal)",
        column="exploitability",
        applies=_has_value,
        prepare=_exploitabilities,
        compute=_own_exploitabilities,
        summarise=lambda rows: _by_score(rows)["exploitability"].mean(),
        lower_is_better=True,
    ),
    Measure(
        name="self_play_welfare",
        meaning="all players' payoffs, added up, when it plays itself",
        column="welfare",
        applies=lambda game: not _has_value(game),
        compute=lambda meeting: np.full_like(meeting.payoffs, meeting.payoffs.sum()),
        summarise=_mean_welfare,
    ),
    Measure(
        name="nash_conv",
        meaning="what players gain by deviating from its self-play (0 is an equilibrium)",
        column="regret",
        applies=lambda game: game.model is not None and not _has_value(game),
        prepare=_best_response_values,
        compute=_regrets,
        summarise=lambda rows: _by_score(rows, self_play=True)["regret"].sum(),
        lower_is_better=True,
    ),
]


def measure_named(name: str) -> Measure:
    return next(measure for measure in MEASURES if measure.name == name)


def scores_of(rows: pd.DataFrame, protocol: str) -> pd.DataFrame:
    """One game's rows, summarised by each measure that they hold. The one that ranks comes first."""
    scores = rows[SCORED_BY].drop_duplicates().set_index(SCORED_BY)
    for measure in sorted(MEASURES, key=lambda one: not one.can_rank(rows, protocol)):
        if measure.column in rows and (summary := measure.summarise(rows)) is not None:
            scores[measure.name] = summary
    return scores.reset_index()
