"""Summaries over seeds."""

from typing import Any

CONFIDENCE = 0.95


def mean_and_margin(frame: Any, measure: str, by: list[str]) -> Any:
    """For each group, the mean of a column with a row a seed, and half the width of its t interval.

    The margin of a single seed is NaN.
    """
    from scipy.special import stdtrit

    summary = frame.groupby(by, sort=False)[measure].agg(["mean", "sem", "count"])
    summary["margin"] = summary["sem"] * stdtrit(summary["count"] - 1, (1 + CONFIDENCE) / 2)
    return summary[["mean", "margin"]]
