"""Drops running headers, footers and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from tutor.ingest.readers.pdf.lines import Line

# Such as "12", "- xiv -" or "Page 3 of 9".
_PAGE_NUMBER = re.compile(r"[-–— ]*(page )?(\d{1,4}|(?=[ivx])x{0,3}(ix|iv|v?i{0,3}))( ?(of|/) ?\d+)?[-–— ]*", re.I)
_MAX_WORDS = 25
_EDGE_LINES = 3
_MARGIN = 0.18
"""As a share of the page's height."""


def without_margins(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """A height on the page is a margin if most of what stands there, on any page, repeats or is the page's number."""
    edges = {line for lines in pages for line in _edge_lines(lines)}
    heights: dict[int, list[Line]] = defaultdict(list)
    for line in (line for lines in pages for line in lines):
        heights[_height(line)].append(line)
    marks = Counter(mark for line in edges for mark in _marks(line, body_size))
    needed = 2 if len(pages) < 6 else 3
    dropped = set()
    for lines in heights.values():
        running = [
            line
            for line in lines
            if line in edges
            and (_is_page_number(line, body_size) or any(marks[mark] >= needed for mark in _marks(line, body_size)))
        ]
        is_banner = all(line.size > 1.3 * body_size for line in running) and len(running) < 0.9 * len(pages)
        if len(running) > len(lines) / 2 and not is_banner:
            sizes = {line.size for line in running}
            dropped |= {line for line in lines if line in edges and line.size in sizes}
    return [[line for line in lines if line not in dropped] for lines in pages]


def _edge_lines(lines: list[Line]) -> Iterator[Line]:
    """The few short lines at the top and at the bottom that white space sets apart from the rest."""
    downward = sorted(lines, key=lambda line: line.y)
    for ordered in (downward, downward[::-1]):
        apart = 0
        for count, line in enumerate(ordered[:_EDGE_LINES], start=1):
            if len(line.words) > _MAX_WORDS or line.words[0].from_edge > _MARGIN:
                break
            if count == len(ordered) or abs(ordered[count].y - line.y) > 1.6 * line.size:
                apart = count
        yield from ordered[:apart]


def _marks(line: Line, body_size: float) -> set[tuple[int, str | int]]:
    """What a running line shares with its fellows: its wording, or how far its number is from the page's."""
    height = _height(line)
    is_sentence = line.size >= body_size and line.text.endswith(".")
    if is_sentence or line.size > 1.1 * body_size:  # “Chapter 1” and “Chapter 2” are headings
        return {(height, line.text)}
    ends = {line.cells[0].text, line.cells[-1].text}
    offsets = {(height, int(end) - line.page) for end in ends if re.fullmatch(r"[0-9]{1,5}", end)}
    return {(height, re.sub(r"\d+", "", line.text)), *offsets}


def _height(line: Line) -> int:
    """In steps of three points, since a header does not sit at quite one height on every page."""
    return round(line.y / 3)


def _is_page_number(line: Line, body_size: float) -> bool:
    return line.size < 1.3 * body_size and bool(_PAGE_NUMBER.fullmatch(line.text))
