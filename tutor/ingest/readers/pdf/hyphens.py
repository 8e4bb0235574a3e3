"""Joins lines, deciding whether a hyphen at the end of one belongs to the word."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from spellchecker import SpellChecker

_NEEDS_NO_SPACE = re.compile(r"\S[-/]$|\w[–—]$")
_HEAD = re.compile(r"(\w{1,40})-$")
_TAIL = re.compile(r"\w+")


class Joiner:
    """The document's own spelling decides. Where it has none, an English dictionary does."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._uses: Counter[str] = Counter()
        for line in map(str.lower, lines):
            self._uses.update(re.findall(r"\w+", line) + re.findall(r"\b(?=(\w+-\w+))", line))

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in lines:
            if parts and not _NEEDS_NO_SPACE.search(parts[-1][-2:]):
                parts.append(" ")
            elif parts and self._splits_word(parts[-1], line):
                parts[-1] = parts[-1][:-1]
            parts.append(line)
        return "".join(parts)

    def _splits_word(self, line: str, following: str) -> bool:
        head, tail = _HEAD.search(line[-41:]), _TAIL.match(following)
        if not head or not tail:
            return False
        first, second = head[1].lower(), tail[0].lower()
        whole, hyphenated = self._uses[first + second], self._uses[f"{first}-{second}"]
        if whole or hyphenated:
            return whole >= hyphenated
        if not (first + second).isalpha() or tail[0][0].isupper() != head[1][-1].isupper():
            return False
        return first + second in _english() or not all(len(part) > 2 and part in _english() for part in (first, second))


@cache
def _english() -> SpellChecker:
    return SpellChecker()
