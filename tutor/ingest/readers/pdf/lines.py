"""Words into lines, and lines into reading order."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise
from typing import TypeVar

from tutor.ingest.readers.pdf.letters import Font
from tutor.ingest.readers.pdf.words import Word

# A bullet, as various fonts encode it, or an item's number.
_MARKER = re.compile(r"[•◦▪■●○‣∙·*–\x7f\x88\uf0a7\uf0b7-]|\(?\d{1,2}[.)]")
CELL_GAP = 0.85
"""A space this wide, in font sizes, may part two cells or columns."""
TIGHT_CELL_GAP = 0.36
"""And this one may, where the lines around it start a cell."""
Value = TypeVar("Value")


@dataclass(frozen=True, eq=False)
class Line:
    words: list[Word]
    page: int
    cell_edges: frozenset[int] = frozenset()
    """Where cells start in the lines around it. There, a narrower space is enough to start one here."""

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def marked_text(self) -> str:
        """With code between backticks."""
        runs = groupby(self.words, key=lambda word: word.font.is_monospaced and "://" not in word.text)
        texts = ((is_code, " ".join(word.text for word in run)) for is_code, run in runs)
        return " ".join(_as_code(text) if is_code else text for is_code, text in texts)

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

    @property
    def depth(self) -> int:
        return self.words[0].depth

    @cached_property
    def font(self) -> Font:
        return commonest((word.font, len(word.text)) for word in self.words)

    @cached_property
    def is_code(self) -> bool:
        others = sum(letter.isalpha() for word in self.words if not word.font.is_monospaced for letter in word.text)
        is_address = (
            len(self.words) < 3 and self.words[-1].text.startswith(("http:", "https:")) and not self.text[0].isalpha()
        )
        return self.font.is_monospaced and others < 2 and not is_address

    @cached_property
    def is_item(self) -> bool:
        first = self.words[0]
        return len(self.words) > 1 and bool(_MARKER.fullmatch(first.text)) and not first.font.is_monospaced

    @cached_property
    def is_footnote(self) -> bool:
        """It opens with a raised mark."""
        return self.words[0].size < self.size and self.words[0].y < self.y - 1 and len(self.words[0].text) < 3

    @cached_property
    def cells(self) -> list["Line"]:
        """Its parts between wide spaces."""
        spaces = [(word.left - before.right) / self.size for before, word in pairwise(self.words)]
        is_stretched = len(spaces) > 2 and min(spaces) > TIGHT_CELL_GAP  # justified prose
        edges = frozenset() if is_stretched else self.cell_edges
        cells = [[self.words[0]]]
        for position, (space, word) in enumerate(zip(spaces, self.words[1:], strict=True)):
            follows_marker = position == 0 and self.is_item
            gap = TIGHT_CELL_GAP if round(word.left) in edges else CELL_GAP
            if not follows_marker and not -1 < space < gap:
                cells.append([])
            cells[-1].append(word)
        return [Line(cell, self.page) for cell in cells]


def commonest(weighted: Iterable[tuple[Value, int]]) -> Value:
    """The value whose weights add up to the most."""
    counts: Counter[Value] = Counter()
    for value, weight in weighted:
        counts[value] += weight
    return counts.most_common(1)[0][0]


def page_lines(words: list[Word], page: int) -> list[Line]:
    rows: list[list[Word]] = []
    anchor = None  # the row's largest word, as the others may be raised or lowered
    for word in words:
        if anchor and _is_level(word, anchor) and word.left > rows[-1][-1].left - 1:
            rows[-1].append(word)
            anchor = word if word.size > anchor.size else anchor
        else:
            rows.append([word])
            anchor = word
    return [Line(row, page) for row in rows]


def _is_level(word: Word, other: Word) -> bool:
    small, large = sorted([word.size, other.size])
    return abs(word.y - other.y) < 0.55 * large and large < 2.1 * small


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Nearly every file draws its text in that order. This mends those that draw the right column first."""
    flows: list[list[Line]] = []
    for flow in _flows(lines):
        if flows and len(flow) > 2 and len(flows[-1]) > 2 and _is_left_of(flow, flows[-1]):
            flows.insert(-1, flow)
        else:
            flows.append(flow)
    return [line for flow in flows for line in flow]


def _flows(lines: list[Line]) -> Iterator[list[Line]]:
    """Runs of lines that go down the page. A jump back up starts the next."""
    starts = [at for at, line in enumerate(lines) if not at or line.y < lines[at - 1].y - line.size]
    return (lines[start:end] for start, end in pairwise([*starts, len(lines)]))


def _is_left_of(flow: list[Line], other: list[Line]) -> bool:
    return max(line.right for line in flow) < min(line.left for line in other) and flow[-1].y > other[0].y


def _as_code(text: str) -> str:
    code = text.rstrip(".,:") or text
    return text if "`" in code else f"`{code}`{text[len(code) :]}"
