"""Corrects typos towards the material's own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain

from rapidfuzz import process
from rapidfuzz.distance import OSA

from tutor.retrieval.terms import STOP_WORDS

# Identifiers and abbreviations (GELU, Conv3d) are left as typed: one letter can make another thing.
_PLAIN_WORD = re.compile(r"(?<![\w.`])[A-Za-z][a-z]{2,}(?![\w(`'’])")


def count_words(texts: Iterable[str]) -> Counter[str]:
    return Counter(chain.from_iterable(re.findall(r"[a-z]{2,}", text.lower()) for text in texts))


class Speller:
    def __init__(self, texts: Iterable[str], already_counted: Mapping[str, int] | None = None) -> None:
        self._counts = Counter(already_counted) + count_words(texts)
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in self._counts:
            self._by_initial[word[0]].append(word)

    def correct(self, text: str) -> str:
        return _PLAIN_WORD.sub(lambda match: self._correct_word(match[0]), text)

    def _correct_word(self, typed: str) -> str:
        word = typed.lower()
        if word in self._counts or word in STOP_WORDS:
            return typed
        near = process.extract(
            word,
            self._by_initial.get(word[0], []),
            scorer=OSA.distance,
            score_cutoff=1 + (len(word) > 6),
            limit=20,
        )
        if not near or word in _english() or word.replace("is", "iz") in _english():
            return typed
        return min(near, key=lambda match: (match[1], len(match[0]) < len(word), -self._counts[match[0]]))[0]


@cache
def _english() -> dict[str, int]:
    from spellchecker import SpellChecker

    return SpellChecker().word_frequency.dictionary
