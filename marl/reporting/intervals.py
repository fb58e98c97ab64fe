"""A mean over seeds with its 95% interval, as numbers and as text."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from games.model.display import Frame
from games.precision import NOISE

CONFIDENCE = 0.95
_SMALLEST_IN_DECIMALS, _LARGEST_IN_DECIMALS = 0.001, 10**9


def interval(by_seed: ArrayLike) -> tuple[float, float]:
    """The mean, and half the width of its t interval; NaN for one seed, or an infinite mean."""
    samples = np.asarray(by_seed, dtype=float)
    samples = samples[~np.isnan(samples)]
    mean = float(samples.mean()) if len(samples) else np.nan
    if len(samples) < 2 or not np.isfinite(mean):
        return mean, np.nan
    error = samples.std(ddof=1) / len(samples) ** 0.5
    return mean, float(error * _margin_in_errors(len(samples)))


@cache  # a plot asks at each of its points, and a call to scipy.stats is slow
def _margin_in_errors(n_samples: int) -> float:
    from scipy import stats

    return float(stats.t.interval(CONFIDENCE, n_samples - 1)[1])


def mean_and_margin(frame: Frame, measure: str, by: list[str]) -> Frame:
    """The `interval` of each group of a frame that has a row a seed."""
    import pandas as pd

    intervals = frame.groupby(by, sort=False)[measure].apply(interval)
    return pd.DataFrame(intervals.tolist(), intervals.index, ["mean", "margin"])


def with_margin(mean: float, margin: float) -> str:
    """Three decimals, or as many as it takes to show a small number."""
    size = np.nanmax([abs(mean), margin, 0])
    form = "z.2e" if NOISE < size < _SMALLEST_IN_DECIMALS or size > _LARGEST_IN_DECIMALS else "z.3f"
    return f"{mean:{form}}" if np.isnan(margin) else f"{mean:{form}} ± {margin:{form}}"
