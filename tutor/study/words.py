"""Reduces a text to the forms of its words: stems, with one form for a set of synonyms or a word and its sign."""

import re
from functools import cache, lru_cache

from tutor.retrieval.terms import terms

# The words on one side of a bar mean the same here, and the opposite of those on the other side.
_OPPOSITES = """
more higher high larger large bigger big greater increase raise rise grow up above over maximum max most highest \
upper largest biggest huge lots many longer long | less fewer few lower low smaller small tiny little decrease \
reduce drop fall shrink down below under minimum least lowest smallest shorter short
first early earlier start begin beginning | last late final end
before | after afterwards
fast faster quick quicker quickly | slow slower slowly
easy easiest simplest | hard hardest toughest
better best improve | worse worst hurt
same identical equal | different
together jointly | separately separate apart
freeze frozen fixed | unfreeze unfrozen
true | false
add plus | subtract minus
multiply times | divide
row | column
future | past
positive | negative
frequent common | rare
sparse | dense
stable | unstable
correlated | uncorrelated
right correct | wrong incorrect
vanish | explode
sequential sequentially | parallel
random | zero zeros
keep retain | discard
"""
NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|without|nothing|neither|nor|none|except|anything but)\b|n't\b", re.IGNORECASE
)
_SIGNS = {
    "Q": "query",
    "K": "key",
    "V": "value",
    "-": "subtract",
    "+": "add",
    "*": "multiply",
    "@": "multiply",
    "×": "multiply",
    "/": "divide",
    ">": "more",
    "<": "less",
}
_TOKEN = re.compile(
    r"""\d+(?:[.,]\d{3})+ | \d*\.\d+ | \de-\d+  # 5,050 and 0.5 and 1e-3
    | [^\W_]+ | [+*@×>] | <(?!/)
    | (?<![a-z]{2})/ | (?<![a-zA-Z]{2})(?<!\d)-  # x/2 and p - y, but not train/test or fine-tune
    """,
    re.VERBOSE,
)
_ARTICLE = re.compile(r"A [a-z](?!s\b|nd\b|ses\b)")
"""As in "A model", but not "A is", "A and" or "A uses", where it names an option or a matrix."""
_CLAUSE_BREAK = re.compile(r"[,;.](?: |$)|\b(?:and|but|while|whereas|vs|than|so|because)\b")


@cache
def _sides() -> dict[str, tuple[str, str]]:
    """For each stem: the first word of its side, and of the other."""
    sides: dict[str, tuple[str, str]] = {}
    for line in _OPPOSITES.strip().split("\n"):
        left, right = (terms(side) for side in line.split("|"))
        sides |= dict.fromkeys(left, (left[0], right[0])) | dict.fromkeys(right, (right[0], left[0]))
    return sides


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[tuple[str, str], ...]:
    """Each word that carries meaning, with the form that it shares with its synonyms. Signs count as words."""
    found = []
    for match in _TOKEN.finditer(re.sub(r"n't|(?<=can)not", " not", text.replace("'s ", " "))):
        word = _SIGNS.get(match[0], match[0])
        is_letter = word in ("A", "D", "T") and not _ARTICLE.match(match.string, match.start())
        matters_here = is_letter or word == "mean"  # search takes these for stop words
        if stems := [word.lower()] if matters_here else terms(word.lower()):
            found.append((word.lower(), _sides().get(stems[0], (stems[0],))[0]))
    return tuple(found)


@lru_cache(maxsize=4096)
def forms(text: str) -> tuple[str, ...]:
    return tuple(form for _, form in words(text))


def opposite(form: str) -> str:
    return _sides().get(form, ("", ""))[1]


def clauses(text: str) -> list[tuple[str, ...]]:
    return [own for own in map(forms, _CLAUSE_BREAK.split(text)) if own]


def overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)
