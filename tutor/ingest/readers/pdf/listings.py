"""Rebuilds a listing's spaces and blank lines, which a PDF seldom draws, from the places of its words."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from tutor.ingest.blocks import Block
from tutor.ingest.readers.content import listing
from tutor.ingest.readers.pdf.lines import Line

_MAX_INDENT = 100
_MAX_CARRIED_INDENT = 17
"""In letters: four levels. Text that starts further right is in another column."""


def without_line_numbers(lines: list[Line]) -> Iterator[Line]:
    """Small numbers to the left of code would spoil its indentation, and anyone's copy of it."""
    code: Line | None = None
    for line in lines:
        number, *others = line.words
        rest = Line(others, line.page) if others else code
        if rest and rest.is_code and number.text.isdecimal() and number.size < rest.size and not line.is_footnote:
            if others:
                yield rest
            code = rest
        else:
            yield line
            code = line if line.is_code else None


def listings(lines: list[Line], margins: tuple[float, float]) -> Iterator[Block]:
    """One for each page or column that the lines run over."""
    width = max(median((word.right - word.left) / len(word.text) for line in lines for word in line.words), 0.1)
    columns = [[lines[0]]]
    for above, line in pairwise(lines):
        if line.page != above.page or line.y < above.y - line.size:
            columns.append([])
        columns[-1].append(line)
    edge = min(line.left for line in columns[0]) - margins[lines[0].page % 2]
    for column in columns:
        # A page may start inside a function, so that none of its lines shows the listing's left edge.
        own_edge, carried = min(line.left for line in column), edge + margins[column[0].page % 2]
        left = carried if 0 < own_edge - carried < _MAX_CARRIED_INDENT * width else own_edge
        drop = min((line.y - above.y for above, line in pairwise(column) if line.y - above.y > line.size), default=0)
        rows = [_code_line(column[0], left, width)]
        for above, line in pairwise(column):
            if line.y - above.y > min(1.6 * drop, 2.1 * line.size):
                rows.append("")
            rows.append(_code_line(line, left, width))
        yield listing("\n".join(rows), column[0].page)


def _code_line(line: Line, left: float, width: float) -> str:
    text = ""
    for word in line.words:
        spaces = max(round((word.left - left) / width), 1 if text else 0)
        text += " " * min(spaces, _MAX_INDENT) + word.text
        left = word.right
    return text
