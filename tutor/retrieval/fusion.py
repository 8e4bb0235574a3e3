"""Reciprocal Rank Fusion, as S7 gives it: score = Σ 1/(60 + rank)."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

K = 60
Item = TypeVar("Item", bound=Hashable)


def rrf(rankings: Iterable[Iterable[Item]]) -> dict[Item, float]:
    """Each item with its score, best first."""
    score: dict[Item, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item in enumerate(ranking, start=1):
            score[item] += 1 / (K + rank)
    return dict(sorted(score.items(), key=lambda pair: -pair[1]))
