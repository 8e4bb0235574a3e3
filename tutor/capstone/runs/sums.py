"""Tells a question that wants a worked example computed from one that only mentions a number."""

import re
from contextlib import suppress

from tutor.capstone.runs.listings import Listing
from tutor.capstone.runs.phrases import Typed, other_words, take_values
from tutor.capstone.runs.values import defaults, read_changes
from tutor.errors import TutorError

_ASKS_FOR_A_FIGURE = re.compile(
    r"how (many|much|big|large)|what('?s| is| are| would| will| does| about| do i get)|comput|calcul|work out|"
    r"\b(size|count|give|show|find|redo|apply|fuse|merge|normali[sz]e|compare)\b",
    re.I,
)
# The examples compute none of these.
_ASKS_FOR_MORE = re.compile(
    r"\b(why|should|good|bad|best|better|worse|enough|too|wrong|correct|true|mean(s|ing)|does .* mean|errors?|"
    r"memory|v?ram|[gmk]i?b|bytes?|seconds?|long|slow(er)?|prompt|gain|gini|nats?|ln|natural|"
    r"llama|gpt|bert|mistral|whole model|layers|alpha|accuracy|quality|gpu|layer ?norm|eps(ilon)?)\b",
    re.I,
)
_PLACE_OR_RANGE = re.compile(r"\b(between|from|days?|pages?|steps?) \d", re.I)
_BOOKS_SPLITS = ([0.5, 0.5], [0.1, 0.9], [0, 1], [50, 50], [10, 90], [0, 100])


def values_to_compute(text: str, example: Listing) -> list[Typed]:
    """Nothing, unless every number in the question has a place in the example."""
    if example.name == "s8" and not re.search(r"\bs8\b|comput|calcul", text, re.I):
        return []  # "gradient descent" is a wider subject than S8's line
    variants, rest = take_values(re.sub(rf"\b(?:{example.called})(?!\w)", " ", text, flags=re.I), example)
    if re.search(r"(?<![A-Za-z\d])\d", rest) or _ASKS_FOR_MORE.search(rest) or _PLACE_OR_RANGE.search(text):
        return []
    wants_a_figure = _ASKS_FOR_A_FIGURE.search(text) or len(other_words(rest)) <= 2
    return variants if wants_a_figure and has_own_numbers(example, variants) else []


def has_own_numbers(example: Listing, variants: list[Typed]) -> bool:
    """The book's text already answers for the book's numbers."""
    usual = defaults(example.code)
    for typed in variants:
        with suppress(TutorError, TypeError):  # a value that cannot be used is the learner's, and gets an explanation
            changes = read_changes(example.code, typed)
            if usual | changes == usual or sorted(changes.get("p", [])) in _BOOKS_SPLITS:
                continue
        return True
    return False
