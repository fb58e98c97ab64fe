"""Summaries over seeds."""

from typing import Any

import numpy as np

CONFIDENCE = 0.95


def interval(by_seed: Any) -> tuple[float, float]:
    """The mean, and half the width of its t interval; NaN for one seed, or an infinite mean."""
    from scipy.special import stdtrit

    samples = np.asarray(by_seed, dtype=float)
    samples = samples[~np.isnan(samples)]
    mean = float(samples.mean()) if len(samples) else np.nan
    if len(samples) < 2 or not np.isfinite(mean):
        return mean, np.nan
    error = samples.std(ddof=1) / len(samples) ** 0.5
    return mean, float(error * stdtrit(len(samples) - 1, (1 + CONFIDENCE) / 2))


def mean_and_margin(frame: Any, measure: str, by: list[str]) -> Any:
    """The `interval` of each group of a frame that has a row a seed."""
    import pandas as pd

    intervals = frame.groupby(by, sort=False)[measure].apply(interval)
    return pd.DataFrame(intervals.tolist(), intervals.index, ["mean", "margin"])
