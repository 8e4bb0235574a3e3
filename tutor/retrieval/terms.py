"""The words that keyword search matches on."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

TERMS_VERSION = 1
"""Raise it when `terms` changes, so that cached keyword indexes are built afresh."""

_FUNCTION_WORDS = """
a about all also am an and any anything are as at be because been being but by can could d did didn do does
doesn doing don for from get got had has have he her here hey him his how i if im in into is isn it its just
ll m me mine my myself of ok okay on or our please pls re s she should so some something such t than that thats
the their them then there these they thing this those to too u um umm us ve very was we were what whats when
where which while who why will with would you your yours
"""
_ASKING_WORDS = """
basically briefly describe eli5 exactly explain give intuition know like lol mean really show supposed teach tell tho
walk want
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split() + _ASKING_WORDS.split())

WORD = re.compile(r"\d+(?:[.,]\d+)+|\de-\d+|\w+")
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LABEL = re.compile(r"\b(?:(step|day|project)\s*(\d+(?:\.\d+)?)|(option)s?[\s_:]*([a-d])|(s)(\d+))\b", re.I)


def labels(text: str) -> list[str]:
    """The names of numbered parts, as single terms: "Step 8" gives "step8"."""
    return ["".join(groups).lower() for groups in _LABEL.findall(text)]


def terms(text: str) -> list[str]:
    """Stems. An identifier gives itself and its parts, so `l1_ratio` matches exactly and "ratio" finds it."""
    text = unicodedata.normalize("NFKC", text)
    return labels(text) + [term for word in WORD.findall(text) for term in _word_terms(word)]


@lru_cache(maxsize=100_000)
def _word_terms(word: str) -> tuple[str, ...]:
    whole = word.lower().strip("_")
    parts = _PART.findall(word) if word.isascii() and not word[0].isdigit() else []
    words = dict.fromkeys([whole, *(part.lower() for part in parts if len(part) > 2)])
    # The book spells both ways ("normalize", "organise"), and so do learners.
    kept = [re.sub(r"(?<=\w{3})is(?=(e[ds]?|ers?|ing|ations?)$)", "iz", w) for w in words if w and w not in STOP_WORDS]
    return tuple(Stemmer.Stemmer("english", 0).stemWords(kept))
