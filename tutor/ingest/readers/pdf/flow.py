"""Lines into paragraphs and listings, which may run on over columns, footnotes and pages."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from tutor.ingest.blocks import Block
from tutor.ingest.readers.common import literal, table
from tutor.ingest.readers.pdf.headings import CAPTION
from tutor.ingest.readers.pdf.hyphens import Joiner
from tutor.ingest.readers.pdf.lines import MARKER, Line
from tutor.ingest.readers.pdf.listings import listings
from tutor.ingest.readers.pdf.tables import Table

_ENDS_SENTENCE = re.compile(r"[.?!:][)\]”\"’]*$")
_END_INSIDE = re.compile(r"(?<!\bal)(?<!\.\w)[.?!][)”]? (?=[A-Z`(])")
_LOOK_BACK = 12


@dataclass
class Run:
    """The lines of one paragraph or listing."""

    is_code: bool
    lines: list[Line] = field(default_factory=list)


def flow(items: list[Line | Table | Block], joiner: Joiner, leading: float, margins: list[float]) -> Iterator[Block]:
    """`leading` is the usual drop from line to line, in font sizes. `margins` are the left ones of even and odd pages."""
    parts: list[Run | Table | Block] = []
    for item, following in pairwise([*items, None]):
        if not isinstance(item, Line):
            parts += [item] if item else []
        elif run := _run_continued(parts, item, following, leading):
            run.lines.append(item)
        else:
            parts.append(Run(item.is_code, [item]))
    for part in parts:
        if isinstance(part, Run):
            yield from listings(part.lines, margins) if part.is_code else _paragraphs(part.lines, joiner)
        elif isinstance(part, Table):
            rows = [[joiner.join(line.marked_text for line in cell) for cell in row] for row in part.rows]
            yield table(rows if part.has_header else [[""] * len(rows[0]), *rows], part.page)
        else:
            yield part


def _run_continued(parts: list[Run | Table | Block], line: Line, following: object, leading: float) -> Run | None:
    last = parts[-1] if parts else None
    if isinstance(last, Run):
        above = last.lines[-1]
        drop = (line.y - above.y) / line.size if line.page == above.page else -1
        if last.is_code:
            return last if line.is_code and drop < 3.2 * leading else None
        if 0 <= drop < 1.22 * leading and abs(line.size - above.size) < 0.6:
            opens_listing = line.is_code and (above.text.endswith(":") or getattr(following, "is_code", False))
            return None if opens_listing or _opens_paragraph(line, last.lines) else last
    return None if line.is_code or _is_item(line) or CAPTION.match(line.text) else _interrupted(parts, line)


def _opens_paragraph(line: Line, lines: list[Line]) -> bool:
    above = lines[-1]
    if _is_item(line):
        return bool(_ENDS_SENTENCE.search(above.text)) or _is_item(lines[0]) or not line.text[0].isalnum()
    room = max(line.right, *(other.right for other in lines[-3:])) - above.right
    ends_early = room > line.words[0].right - line.left + 2 * line.size
    is_indented = len(lines) > 1 and abs(line.left - above.left) > 0.7 * line.size
    return (ends_early or is_indented) and (
        bool(_ENDS_SENTENCE.search(above.text)) or (ends_early and line.text[0].isupper())
    )


def _interrupted(parts: list[Run | Table | Block], line: Line) -> Run | None:
    """The paragraph that broke off in mid-sentence, at the foot of a column or before a figure."""
    for part in reversed(parts[-_LOOK_BACK:]):
        if isinstance(part, Block) or (isinstance(part, Run) and part.is_code):
            return None
        if (
            isinstance(part, Run)
            and abs(part.lines[-1].size - line.size) < 0.3
            and not CAPTION.match(part.lines[0].text)
        ):
            end = part.lines[-1]
            is_elsewhere = line.page == end.page + 1 or (
                line.page == end.page and line.y < end.y and line.left > end.right
            )
            is_open = len(end.words) > 3 and not _ENDS_SENTENCE.search(end.text)
            return part if is_open and (is_elsewhere or (line.text[0].islower() and line.page == end.page)) else None
    return None


def _is_item(line: Line) -> bool:
    return len(line.words) > 1 and bool(MARKER.fullmatch(line.words[0].text))


def _paragraphs(lines: list[Line], joiner: Joiner) -> Iterator[Block]:
    """One for each page. A sentence belongs to the page that it starts on."""
    (page, text), *others = (
        (page, joiner.join(line.marked_text for line in own)) for page, own in groupby(lines, lambda line: line.page)
    )
    is_item = _is_item(lines[0])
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
