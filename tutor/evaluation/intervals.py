"""Averages with 95% confidence intervals."""

import math
from collections.abc import Callable, Iterable
from typing import Any, TypedDict

import numpy as np

_Z = 1.96  # 95% of a normal distribution lies within this many standard deviations
_RESAMPLES = 2000
_BATCH = 100  # one resample at a time is slow, and all at once can fill the memory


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


def bootstrap(values: Iterable[Any], statistic: Callable[..., np.ndarray] = np.mean) -> Estimate | None:
    """The middle 95% of the statistic over seeded resamples. It must take an `axis`, as NumPy's do."""
    sample = np.array(list(values), dtype=float)
    if not (n := len(sample)):
        return None
    random = np.random.default_rng(0)
    batches = (sample[random.integers(n, size=(_BATCH, n))] for _ in range(_RESAMPLES // _BATCH))
    low, high = np.nanpercentile([statistic(batch, axis=1) for batch in batches], [2.5, 97.5])
    [value] = statistic(sample[np.newaxis], axis=1)
    return _estimate(value, low, high, n)


def _estimate(value: float, low: float, high: float, n: int) -> Estimate:
    return Estimate(value=round(float(value), 4), low=round(float(low), 4), high=round(float(high), 4), n=n)
