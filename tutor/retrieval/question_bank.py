"""Study cards or gaps, matched against a question by meaning and by words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from tutor.records import Card, Gap
from tutor.retrieval.keywords import KeywordIndex, term_weights
from tutor.retrieval.terms import terms
from tutor.retrieval.vectors import cosines


def phrasings(entry: Card | Gap) -> list[str]:
    return [entry.question, *entry.asks] if isinstance(entry, Card) else entry.asks


class QuestionBank:
    def __init__(self, entries: Sequence[Card | Gap], vectors: np.ndarray) -> None:
        """`vectors` has a row for each phrasing of each entry."""
        asks = [[terms(ask) for ask in phrasings(entry)] for entry in entries]
        self._asks = [[set(ask) for ask in own] for own in asks]
        self.terms = [list(chain.from_iterable(own)) for own in asks]
        self.term_counts = Counter(chain.from_iterable(self.terms))
        self.keywords = KeywordIndex(term_weights(self.terms))
        self._vectors = vectors
        self._starts = np.cumsum([0, *map(len, asks)])[:-1]
        centres = np.add.reduceat(vectors, self._starts)
        self._centres = centres / np.linalg.norm(centres, axis=1, keepdims=True)

    def similarity(self, vector: np.ndarray) -> np.ndarray:
        """For each entry: half its closest phrasing, half the gist of them all."""
        closest = np.maximum.reduceat(cosines(self._vectors, vector), self._starts)
        return (closest + cosines(self._centres, vector)) / 2

    def same_words(self, wanted: list[str], entries: Iterable[int]) -> float:
        """The best overlap (Jaccard) between the terms and any one phrasing of these entries."""
        own = set(wanted)
        return max(len(own & ask) / (len(own | ask) or 1) for entry in entries for ask in self._asks[entry])
