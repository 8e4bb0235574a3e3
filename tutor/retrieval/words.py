"""What keyword search and spelling know of the passages' words. Counting a shelf of books takes seconds."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from tutor.retrieval.cache import Arrays, cached_arrays, pack, unpack
from tutor.retrieval.keywords import KeywordIndex, term_weights
from tutor.retrieval.spelling import count_words
from tutor.retrieval.terms import TERMS_VERSION, terms
from tutor.storage import fingerprint


def index_words(texts: Sequence[str], cache: Path | None) -> tuple[KeywordIndex, dict[str, int]]:
    """The keyword index, and how often each plain word is used."""
    count = partial(_count, texts)
    arrays = cached_arrays(f"words-{fingerprint(TERMS_VERSION, texts)}.npz", cache, count) if cache else count()
    return KeywordIndex(arrays), dict(zip(unpack(arrays["words"]), arrays["uses"].tolist(), strict=True))


def _count(texts: Sequence[str]) -> Arrays:
    uses = count_words(texts)
    words = {"words": pack(list(uses)), "uses": np.array(list(uses.values()))}
    return term_weights([terms(text) for text in texts]) | words
