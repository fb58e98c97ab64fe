"""Which entrant is better: paired tests over seeds, and a ranking from the cross-table."""

import itertools
import warnings
from typing import TYPE_CHECKING

import numpy as np

import solvers
from marl.reporting.intervals import interval

if TYPE_CHECKING:
    import pandas as pd

_TIED_DECIMALS = 8  # of the payoffs' range: ratings that agree so far are ranked by weight


def paired_differences(by_seed: pd.DataFrame) -> pd.DataFrame:
    """For each two columns of a frame with a row a seed, the first minus the second."""
    import pandas as pd

    rows = [
        (first, second, *_paired_test((by_seed[first] - by_seed[second]).dropna()))
        for first, second in itertools.combinations(by_seed, 2)
    ]
    frame = pd.DataFrame(rows, columns=["entrant", "other", "difference", "margin", "p_value"])
    ascending = frame["p_value"].dropna().sort_values()
    holm = (ascending * np.arange(len(ascending), 0, -1)).cummax().clip(upper=1)
    return frame.assign(p_holm=holm)


def _paired_test(differences: pd.Series[float]) -> tuple[float, float, float]:
    """Their mean, its margin, and the p-value."""
    from scipy import stats

    mean, margin = interval(differences)
    if np.isnan(margin):
        return mean, margin, np.nan
    if margin == 0:
        return mean, margin, 0.0 if mean else 1.0
    # Exact payoffs often differ between seeds by rounding alone, which scipy warns of.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return mean, margin, float(stats.ttest_1samp(differences.to_numpy(), 0).pvalue)


def maximin_ranking(table: pd.DataFrame) -> pd.DataFrame:
    import pandas as pd

    payoffs = table.to_numpy()
    if not np.isfinite(payoffs).all():
        raise ValueError("there is no ranking: some of the cross-table is missing or infinite")
    weights, hardest = solvers.minimax(payoffs).strategies
    ratings = payoffs @ hardest
    shortfall = (ratings.max() - ratings) / (np.ptp(payoffs) or 1)
    frame = pd.DataFrame({"weight": weights, "rating": ratings}, table.index)
    return frame.iloc[np.lexsort((-weights, shortfall.round(_TIED_DECIMALS)))]
