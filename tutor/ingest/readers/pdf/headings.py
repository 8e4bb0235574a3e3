"""Finds the headings, by their type and by the file's outline, and ranks them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from statistics import median

from tutor.ingest.blocks import Block
from tutor.ingest.book import bare
from tutor.ingest.readers.pdf.layout import Layout
from tutor.ingest.readers.pdf.lines import Line
from tutor.ingest.readers.pdf.tables import Table

Outline = dict[tuple[int, str], int]
"""The depth of each bookmark, by its page and its `title_key`."""
CAPTION = re.compile(r"(Figure|Fig\.|Table|Listing|Algorithm) [\dA-Z][\d.]*[:.]")

_NUMBERING = re.compile(r"(\d{1,2}|[A-Z])((?:\.\d{1,2})*)\.? (?=\w)")
_MAX_WORDS = 20
_MAX_LINES = 4
_FEW_PAGES = 5


def title_key(title: str) -> str:
    return bare(_NUMBERING.sub("", title, count=1) if _NUMBERING.match(title) else title)


def with_headings(items: list[Line | Table], body: Layout, outline: Outline) -> list[Line | Table | Block]:
    found = _without_labels(list(_candidates(items, body, outline)))
    ranks = _ranks(found, outline)
    # A title that only the first page has would otherwise lead every citation of a long file.
    later = {rank for line, rank in ranks.items() if line.page > 1}
    order = sorted(later if found and found[-1][0].page > _FEW_PAGES else set(ranks.values()))
    headings = {}
    for run in found:
        level = 1 + sum(rank < ranks[run[0]] for rank in order)
        headings[run[0]] = Block("heading", _text(run), "#" * level, run[0].page)
    inside = {line for run in found for line in run[1:]}
    return [
        headings.get(item, item) if isinstance(item, Line) else item
        for item in items
        if isinstance(item, Table) or item not in inside
    ]


def _candidates(items: list[Line | Table], body: Layout, outline: Outline) -> Iterator[list[Line]]:
    """Short runs that the outline names, or that are in larger type, or are bold and stand apart."""
    before: Line | None = None
    for run in _runs(items):
        first, text = run[0], _text(run)
        is_apart = not before or before.page != first.page or not 0 < first.y - before.y < 1.4 * first.size
        before = run[-1]
        if len(run) > _MAX_LINES or len(text.split()) > _MAX_WORDS or not re.search(r"[^\W\d]{2}", text):
            continue
        if (first.page, title_key(text)) in outline and (is_apart or first.size > body.size):
            yield run
        elif first.depth > body.depth or first.is_code or CAPTION.match(text):
            continue
        elif first.size > 1.15 * body.size or (
            _is_bold(first) and first.size > 0.97 * body.size and is_apart and _could_be_title(first, text)
        ):
            yield run


def _runs(items: list[Line | Table]) -> Iterator[list[Line]]:
    """Neighbouring lines in the same type."""
    run: list[Line] = []
    for line in (item for item in items if isinstance(item, Line)):
        if run and not (
            (line.page, line.size, _is_bold(line)) == (run[-1].page, run[-1].size, _is_bold(run[-1]))
            and 0 < line.y - run[-1].y < 1.45 * line.size
        ):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _is_bold(line: Line) -> bool:
    return all(word.font.is_bold or word.font.is_monospaced for word in line.words) and not line.is_code


def _could_be_title(first: Line, text: str) -> bool:
    return text[-1] not in ".,:;!" and not text[0].islower() and len(first.cells) <= 1 + bool(_NUMBERING.match(text))


def _without_labels(found: list[list[Line]]) -> list[list[Line]]:
    """A type that is used again and again for the same few words labels boxes, such as “Note”."""
    texts = defaultdict(list)
    for run in found:
        texts[run[0].font, run[0].size].append(_text(run))
    labels = {style for style, own in texts.items() if len(own) > 4 * len(set(own)) and max(map(len, own)) < 12}
    return [run for run in found if (run[0].font, run[0].size) not in labels]


def _ranks(found: list[list[Line]], outline: Outline) -> dict[Line, tuple[int, int]]:
    """Larger type ranks higher, and in one size 2 ranks above 2.1. Headings at one depth of the outline rank alike."""
    depths = _bookmarked(found, outline)
    sizes: dict[int, int] = {}
    for depth in sorted(set(depths.values()), reverse=True):
        own = round(median(line.size for line in depths if depths[line] == depth))
        sizes[depth] = max([own, *sizes.values()])
    ranks = {line: (-sizes[depth], depth) for line, depth in depths.items()}
    for run in (run for run in found if run[0] not in ranks):
        size, numbering = round(run[0].size), _NUMBERING.match(_text(run))
        depth = max((depth for depth in sizes if sizes[depth] == size), default=0)
        ranks[run[0]] = (-size, max(depth, numbering[2].count(".") if numbering else 0))
    return ranks


def _bookmarked(found: list[list[Line]], outline: Outline) -> dict[Line, int]:
    """A bookmark that is worded unlike any heading stands for the largest one on its page."""
    on_page: dict[int, dict[str, Line]] = defaultdict(dict)
    for run in found:
        on_page[run[0].page].setdefault(title_key(_text(run)), run[0])
    depths = {on_page[page][key]: depth for (page, key), depth in outline.items() if key in on_page[page]}
    for (page, key), depth in outline.items():
        if on_page[page] and key not in on_page[page]:
            depths.setdefault(max(on_page[page].values(), key=lambda line: line.size), depth)
    return depths


def _text(run: list[Line]) -> str:
    """On one line, with a word that was broken over two made whole."""
    return re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", "\n".join(line.text for line in run)).replace("\n", " ")
