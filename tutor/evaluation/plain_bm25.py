"""BM25 set up as in the BEIR paper. Matching its published figure checks the measuring code.

The tutor's own BM25 cannot do that: it reads words differently, and corrects spelling.
"""

import re
from collections.abc import Sequence

import numpy as np
import Stemmer

from tutor.records import Passage
from tutor.retrieval.keywords import Bm25

_LUCENE_STOP_WORDS = """
a an and are as at be but by for if in into is it no not of on or such that the their then there these they this to was
will with
"""


class PlainBm25:
    """Title and text are scored apart and added, with Porter stems, k1 = 0.9 and b = 0.4."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self._stemmer, self._stop_words = Stemmer.Stemmer("porter"), set(_LUCENE_STOP_WORDS.split())
        fields = [[self._words(p.section) for p in passages], [self._words(p.text) for p in passages]]
        self._fields = [Bm25(field, k1=0.9, b=0.4) for field in fields if any(field)]

    def search(self, query: str, top: int) -> list[Passage]:
        scores = np.sum([field.get_scores(self._words(query)) for field in self._fields], axis=0)
        return [self._passages[row] for row in (-scores).argsort()[:top] if scores[row] > 0]

    def _words(self, text: str) -> list[str]:
        return self._stemmer.stemWords([w for w in re.findall(r"\w+", text.lower()) if w not in self._stop_words])
