"""BM25 keyword search."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from rank_bm25 import BM25Okapi

from tutor.retrieval.cache import Arrays, pack, unpack


def idf(holding: int, total: int) -> float:
    return math.log(1 + (total - holding + 0.5) / (holding + 0.5))


class Bm25(BM25Okapi):
    """The stock weight of a term is zero or less once half of the passages hold it; this one never is."""

    def _calc_idf(self, passages_holding: dict[str, int]) -> None:
        self.idf = {term: idf(count, self.corpus_size) for term, count in passages_holding.items()}


def term_weights(documents: Sequence[list[str]]) -> Arrays:
    """An inverted index of rank-bm25's weights: term by term, the documents that hold it and its weight in each."""
    bm25 = Bm25(documents or [[]])  # it cannot take an empty corpus
    numbers = {term: number for number, term in enumerate(bm25.idf)}
    idfs = np.array(list(bm25.idf.values()))
    # These have one entry for each term of each document.
    term = np.array([numbers[term] for counts in bm25.doc_freqs for term in counts], dtype=int)
    document = np.repeat(np.arange(bm25.corpus_size, dtype=np.int32), [len(counts) for counts in bm25.doc_freqs])
    count = np.array([count for counts in bm25.doc_freqs for count in counts.values()], dtype=float)
    length = np.array(bm25.doc_len)[document] / (bm25.avgdl or 1)
    weight = idfs[term] * (count * (bm25.k1 + 1) / (count + bm25.k1 * (1 - bm25.b + bm25.b * length)))
    by_term = np.argsort(term, kind="stable")
    return {
        "size": np.array(len(documents)),
        "terms": pack(list(numbers)),
        "starts": np.searchsorted(term[by_term], np.arange(len(numbers) + 1)),
        "documents": document[by_term],
        "weights": weight[by_term],
    }


class KeywordIndex:
    """Reads only the query's own terms, where rank-bm25 would visit every document."""

    def __init__(self, weights: Arrays) -> None:
        self.size = int(weights["size"])
        self._spans = dict(zip(unpack(weights["terms"]), pairwise(weights["starts"].tolist()), strict=True))
        self._documents, self._weights = weights["documents"], weights["weights"]

    def __contains__(self, term: str) -> bool:
        return term in self._spans

    def scores(self, query: Iterable[str]) -> np.ndarray:
        scores = np.zeros(self.size)
        for start, end in filter(None, map(self._spans.get, query)):
            scores[self._documents[start:end]] += self._weights[start:end]
        return scores

    def rarity(self, term: str) -> float:
        """From near 0 for a term in every passage to 1 for a term in none."""
        start, end = self._spans.get(term, (0, 0))
        return idf(end - start, self.size) / idf(0, self.size)

    def share_found(self, query: Iterable[str], among: set[str]) -> float:
        """How much of the query is `among` those terms, with rare terms counting for more."""
        weights = {term: self.rarity(term) for term in query}
        return sum(weight for term, weight in weights.items() if term in among) / (sum(weights.values()) or 1)
