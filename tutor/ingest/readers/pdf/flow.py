"""Lines into paragraphs and listings, which may run on over columns, footnotes and pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from tutor.ingest.blocks import Block
from tutor.ingest.readers.content import literal, table
from tutor.ingest.readers.pdf.headings import CAPTION
from tutor.ingest.readers.pdf.hyphens import Joiner
from tutor.ingest.readers.pdf.layout import Layout
from tutor.ingest.readers.pdf.lines import Line
from tutor.ingest.readers.pdf.listings import listings
from tutor.ingest.readers.pdf.tables import Table

_ENDS_SENTENCE = re.compile(r"[.?!:][)\]”\"’]*$")
# The end of a sentence in mid-line, but not "et al." or "e.g.".
_END_INSIDE = re.compile(r"(?<!\bal)(?<!\.\w)[.?!][)”]? (?=[A-Z`(])")
_BEFORE_A_REFERENCE = ("in", "of", "see", "See", "and", "to", "from")
"""After one of these, "Table 2." goes on with a sentence and is no caption."""
_LOOK_BACK = 12
_LISTING_GAP = 3.2
"""In lines: a listing goes on past two blank ones."""
_PARAGRAPH_GAP = 1.22


@dataclass
class Run:
    """The lines of one paragraph or listing."""

    is_code: bool
    lines: list[Line] = field(default_factory=list)


def flow(items: list[Line | Table | Block], joiner: Joiner, layout: Layout) -> Iterator[Block]:
    for part in _in_runs(items, layout.leading):
        if isinstance(part, Run):
            yield from listings(part.lines, layout.margins) if part.is_code else _paragraphs(part.lines, joiner)
        elif isinstance(part, Table):
            rows = [[joiner.join(line.marked_text for line in cell) for cell in row] for row in part.rows]
            yield table(rows if part.has_header else [[""] * len(rows[0]), *rows], part.page)
        else:
            yield part


def _in_runs(items: list[Line | Table | Block], leading: float) -> list[Run | Table | Block]:
    parts: list[Run | Table | Block] = []
    run = None
    for item, following in zip(items, [*items[1:], None], strict=False):
        if not isinstance(item, Line):
            parts.append(item)
            run = None
            continue
        if not (run and _continues(run, item, following, leading)):
            run = _interrupted(parts, item, following)
        if not run:
            run = Run(item.is_code)
            parts.append(run)
        run.lines.append(item)
    return parts


def _continues(run: Run, line: Line, following: object, leading: float) -> bool:
    above = run.lines[-1]
    if run.is_code:
        return line.is_code and (line.page != above.page or line.y - above.y < _LISTING_GAP * leading * line.size)
    if not _is_next_line(above, line, leading) or line.is_footnote:
        return False
    has_more_code = isinstance(following, Line) and following.is_code and _is_next_line(line, following, leading)
    opens_listing = line.is_code and (above.text.endswith(":") or has_more_code)
    return not opens_listing and not _opens_paragraph(line, run.lines)


def _is_next_line(above: Line, line: Line, leading: float) -> bool:
    drop = (line.y - above.y) / line.size
    return line.page == above.page and 0 <= drop < _PARAGRAPH_GAP * leading and abs(line.size - above.size) < 0.6


def _opens_paragraph(line: Line, lines: list[Line]) -> bool:
    """Where no space parts paragraphs, the signs are a bullet, an indent, and a line above that ends early."""
    above = lines[-1]
    if line.is_item:
        return bool(_ENDS_SENTENCE.search(above.text)) or lines[0].is_item or not line.text[0].isalnum()
    if lines[0].is_item and line.left < lines[0].left - line.size / 2 and line.text[0].isupper():
        return True
    room = max(other.right for other in [*lines[-3:], line] if other.left <= above.right) - above.right
    ends_early = room > line.words[0].right - line.left + 2 * line.size
    is_indented = len(lines) > 1 and abs(line.left - above.left) > 0.7 * line.size
    if _ENDS_SENTENCE.search(above.text):
        return ends_early or is_indented
    return ends_early and line.text[0].isupper()


def _interrupted(parts: list[Run | Table | Block], line: Line, following: object) -> Run | None:
    """The paragraph that broke off in mid-sentence, at the foot of a column or before a figure."""
    is_indented = isinstance(following, Line) and 0.7 < (line.left - following.left) / line.size < 4
    if line.is_code or line.is_item or line.is_footnote or (is_indented and line.text[0].isupper()):
        return None
    for part in reversed(parts[-_LOOK_BACK:]):
        if isinstance(part, Block):
            return None
        if isinstance(part, Table) or abs(part.lines[-1].size - line.size) > 0.3 or CAPTION.match(part.lines[0].text):
            continue
        end = part.lines[-1]
        if CAPTION.match(line.text) and (":" in line.text[:16] or end.words[-1].text not in _BEFORE_A_REFERENCE):
            return None
        is_open = len(end.words) > 3 and not part.is_code and not _ENDS_SENTENCE.search(end.text)
        is_elsewhere = line.page == end.page + 1 or (line.y < end.y and line.left > end.right)
        return part if is_open and line.page - end.page < 2 and (is_elsewhere or line.text[0].islower()) else None
    return None


def _paragraphs(lines: list[Line], joiner: Joiner) -> Iterator[Block]:
    """One for each page. A sentence belongs to the page that it starts on."""
    (page, text), *others = (
        (page, joiner.join(line.marked_text for line in own)) for page, own in groupby(lines, lambda line: line.page)
    )
    is_item = lines[0].is_item
    for next_page, more in others:
        end = found.end() if (found := _END_INSIDE.search(more)) else len(more)
        yield _paragraph(joiner.join([text, more[:end]]), page, is_item)
        page, text, is_item = next_page, more[end:], False
    yield _paragraph(text, page, is_item)


def _paragraph(text: str, page: int, is_item: bool) -> Block:
    if not is_item:
        return Block("paragraph", literal(text), page=page)
    marker, _, body = text.partition(" ")
    return Block("item", literal(body), f"{marker.lstrip('(')} " if marker[-1] in ".)" else "- ", page)
