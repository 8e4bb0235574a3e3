"""BM25 keyword search."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from rank_bm25 import BM25Okapi
from scipy.sparse import csr_array


def idf(holding: int, total: int) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


class Bm25(BM25Okapi):
    """The stock weight of a term is zero or less once half of the passages hold it; this one never is."""

    def _calc_idf(self, passages_holding: dict[str, int]) -> None:
        self.idf = {term: idf(count, self.corpus_size) for term, count in passages_holding.items()}


class KeywordIndex:
    """rank-bm25's term weights in a sparse matrix, so that a query reads only its own terms' rows."""

    def __init__(self, documents: Sequence[list[str]]) -> None:
        bm25 = Bm25(documents or [[]])  # it cannot take an empty corpus
        self.size = len(documents)
        self._rows = {term: row for row, term in enumerate(bm25.idf)}
        self._idf: dict[str, float] = bm25.idf
        rows = np.array([self._rows[term] for counts in bm25.doc_freqs for term in counts], dtype=int)
        columns = np.repeat(np.arange(bm25.corpus_size), [len(counts) for counts in bm25.doc_freqs])
        count = np.array([count for counts in bm25.doc_freqs for count in counts.values()], dtype=float)
        length = np.array(bm25.doc_len)[columns] / (bm25.avgdl or 1)
        saturated = count * (bm25.k1 + 1) / (count + bm25.k1 * (1 - bm25.b + bm25.b * length))
        weights = np.array(list(bm25.idf.values()))[rows] * saturated
        self._weights = csr_array((weights, (rows, columns)), shape=(len(self._rows), self.size))

    def __contains__(self, term: str) -> bool:
        return term in self._rows

    def scores(self, query: Iterable[str]) -> np.ndarray:
        return self._weights[[self._rows[term] for term in query if term in self._rows]].sum(axis=0)

    def rarity(self, term: str) -> float:
        """From near 0 for a term in every passage to 1 for a term in none."""
        return self._idf.get(term, idf(0, self.size)) / idf(0, self.size)

    def share_found(self, query: Iterable[str], among: set[str]) -> float:
        """How much of the query is `among` those terms, with rare terms counting for more."""
        weights = {term: self.rarity(term) for term in query}
        return sum(weight for term, weight in weights.items() if term in among) / (sum(weights.values()) or 1)
