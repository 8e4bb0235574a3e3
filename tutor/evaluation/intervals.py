"""Averages with 95% confidence intervals."""

import math
from collections.abc import Callable, Iterable
from typing import Any, TypedDict

import numpy as np

_Z = 1.96
_RESAMPLES = 2000


class Estimate(TypedDict):
    value: float
    low: float
    high: float
    n: int


def share(outcomes: Iterable[bool]) -> Estimate | None:
    """Wilson's interval, which is still honest at 0 or 100% and for a handful of questions."""
    counted = list(outcomes)
    if not (n := len(counted)):
        return None
    p = sum(counted) / n
    centre, spread = p + _Z**2 / (2 * n), _Z * math.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2))
    return _estimate(p, max(0, centre - spread) / (1 + _Z**2 / n), (centre + spread) / (1 + _Z**2 / n), n)


def bootstrap(values: Iterable[Any], statistic: Callable[[np.ndarray], Any] = np.mean) -> Estimate | None:
    """The middle 95% of the statistic over seeded resamples of the values."""
    sample = np.array(list(values), dtype=float)
    if not (n := len(sample)):
        return None
    random = np.random.default_rng(0)
    resampled = [statistic(sample[random.integers(n, size=n)]) for _ in range(_RESAMPLES)]
    low, high = np.nanpercentile(resampled, [2.5, 97.5])
    return _estimate(statistic(sample), low, high, n)


def _estimate(value: float, low: float, high: float, n: int) -> Estimate:
    return Estimate(value=round(float(value), 4), low=round(float(low), 4), high=round(float(high), 4), n=n)
