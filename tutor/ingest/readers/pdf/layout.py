"""Measures a document's ordinary text. Headings, margins and paragraphs are found by how they differ from it."""

from dataclasses import dataclass
from itertools import pairwise

from tutor.ingest.readers.pdf.lines import Line, commonest

_USUAL_LEADING = 1.2


@dataclass(frozen=True)
class Layout:
    size: float
    depth: int
    """How many embedded drawings the text is inside. Some files wrap each page in one."""
    leading: float
    """The drop from line to line, in font sizes."""
    margins: tuple[float, float]
    """The left margins of even and odd pages."""


def layout_of(lines: list[Line]) -> Layout:
    prose = [line for line in lines if not line.is_code]
    size, depth = commonest(((line.size, line.depth), len(line.text)) for line in prose or lines)
    return Layout(size, depth, _leading(lines, size), _left_margins(prose))


def _leading(lines: list[Line], size: float) -> float:
    drops = ((line.y - above.y) / size for above, line in pairwise(lines) if line.size == above.size == size)
    plausible = [(round(drop, 1), 1) for drop in drops if 0.9 < drop < 2.5]
    return commonest(plausible) if plausible else _USUAL_LEADING


def _left_margins(prose: list[Line]) -> tuple[float, float]:
    even, odd = ([(round(line.left), len(line.text)) for line in prose if line.page % 2 == side] for side in (0, 1))
    return (commonest(even), commonest(odd)) if even and odd else (0, 0)
