"""Words into lines, and lines into reading order."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

from tutor.ingest.readers.pdf.words import RAISED, Font, Word

MARKER = re.compile(r"[•◦▪■●○‣∙·*–\x7f\x88\uf0a7\uf0b7-]|\(?\d{1,2}[.)]")
"""What opens an item of a list."""
CELL_GAP = 0.85
"""A space this wide, in font sizes, may part two cells or columns."""

_SUPERSCRIPT = re.compile(f"(?:{RAISED}.)+")
_RAISED_DIGITS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Line:
    words: list[Word]
    page: int

    @cached_property
    def text(self) -> str:
        return " ".join(map(spelt, self.words))

    @cached_property
    def marked_text(self) -> str:
        """With code between backticks."""
        runs = groupby(self.words, key=lambda word: word.font.is_monospaced)
        return " ".join(
            _as_code(" ".join(map(spelt, run))) if is_code else " ".join(map(spelt, run)) for is_code, run in runs
        )

    @cached_property
    def left(self) -> float:
        return min(word.left for word in self.words)

    @cached_property
    def right(self) -> float:
        return max(word.right for word in self.words)

    @cached_property
    def y(self) -> float:
        return next(word.y for word in self.words if word.size == self.size)

    @cached_property
    def size(self) -> float:
        return commonest((word.size, len(word.text)) for word in self.words)

    @cached_property
    def font(self) -> Font:
        return commonest((word.font, len(word.text)) for word in self.words)

    @cached_property
    def is_code(self) -> bool:
        others = sum(letter.isalpha() for word in self.words if not word.font.is_monospaced for letter in word.text)
        return self.font.is_monospaced and others < 2

    @cached_property
    def cells(self) -> list["Line"]:
        """Its parts between wide spaces."""
        cells = [[self.words[0]]]
        for position, (before, word) in enumerate(pairwise(self.words)):
            follows_marker = position == 0 and MARKER.fullmatch(before.text)
            if not follows_marker and not -word.size < word.left - before.right < CELL_GAP * self.size:
                cells.append([])
            cells[-1].append(word)
        return [Line(cell, self.page) for cell in cells]


def commonest(weighted: Iterable[tuple[Value, int]]) -> Value:
    counts: Counter[Value] = Counter()
    for value, weight in weighted:
        counts[value] += weight
    return counts.most_common(1)[0][0]


def page_lines(words: list[Word], page: int) -> list[Line]:
    rows: list[list[Word]] = []
    anchor = None  # the row's largest word, as the others may be raised or lowered
    for word in words:
        if anchor and abs(word.y - anchor.y) < 0.55 * max(word.size, anchor.size) and word.left > rows[-1][-1].left - 1:
            rows[-1].append(word)
            anchor = word if word.size > anchor.size else anchor
        else:
            rows.append([word])
            anchor = word
    return [Line(row, page) for row in rows]


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Nearly every file draws its text in that order. This mends those that draw a column before the one to its left."""
    flows: list[list[Line]] = []
    for flow in _flows(lines):
        is_left_column = flows and len(flow) > 2 and len(flows[-1]) > 2 and _is_left_of(flow, flows[-1])
        flows.insert(len(flows) - bool(is_left_column), flow)
    return [line for flow in flows for line in flow]


def _flows(lines: list[Line]) -> Iterator[list[Line]]:
    starts = [at for at, line in enumerate(lines) if not at or line.y < lines[at - 1].y - line.size]
    return (lines[start:end] for start, end in pairwise([*starts, len(lines)]))


def _is_left_of(flow: list[Line], other: list[Line]) -> bool:
    return max(line.right for line in flow) < min(line.left for line in other) and flow[-1].y > other[0].y


def spelt(word: Word) -> str:
    return _SUPERSCRIPT.sub(_superscript, word.text) if RAISED in word.text else word.text


def _superscript(found: re.Match[str]) -> str:
    """A footnote's mark is dropped. An exponent stays one, so that 10³ does not become 103."""
    raised, before = found[0].replace(RAISED, ""), found.string[: found.start()]
    if found.string[found.end() :][:1].isupper() or raised in ("st", "nd", "rd", "th"):  # as in the LaTeX logo
        return raised
    if re.search(r"([^\W\d]{3}\)?|[.,;:?!”]|\d\.\d+\.\d+|\d{4}\))$", before[-12:]):
        return ""
    return raised.translate(_RAISED_DIGITS) if re.fullmatch(r"[\d+−-]+", raised) else f"^{raised}"


def _as_code(text: str) -> str:
    code = text.rstrip(".,;:")
    return f"`{code}`{text[len(code) :]}" if code and "`" not in code and "://" not in code else text
