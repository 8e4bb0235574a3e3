"""Reads a whole PDF: words, lines, margins, tables, headings, then paragraphs and listings."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tutor.errors import TutorError
from tutor.ingest.blocks import Block
from tutor.ingest.readers.common import ENCRYPTED, Reading, check_length
from tutor.ingest.readers.pdf.flow import flow
from tutor.ingest.readers.pdf.headings import Outline, title_key, with_headings
from tutor.ingest.readers.pdf.hyphens import Joiner
from tutor.ingest.readers.pdf.letters import Font
from tutor.ingest.readers.pdf.lines import Line, commonest, in_reading_order, page_lines
from tutor.ingest.readers.pdf.listings import without_line_numbers
from tutor.ingest.readers.pdf.margins import without_margins
from tutor.ingest.readers.pdf.tables import with_tables
from tutor.ingest.readers.pdf.words import page_words

MAX_PAGES = 5000
_NO_TEXT = "it has no text layer: its pages are scans or pictures. Run it through OCR, and add the result"
_CONTENTS = re.compile(r"(table of |brief )?contents|index|list of (figures|tables)", re.IGNORECASE)
_PAGE_REFERENCE = re.compile(r"\b(\d+|[ivx]+)[ |]*$")


def read(data: bytes) -> Reading:
    with closing(_open(data)) as pdf:
        pages, pictured = _pages(pdf)
        outline = _outline(pdf)
    lines = [line for page in pages for line in page]
    if lines:
        body = _ordinary_line(lines)
        pages = [_without_ornaments(page, body) for page in without_margins(pages, body.size)]
    scanned = [number for number in pictured if not pages[number - 1]]
    if not any(pages):
        raise TutorError(_NO_TEXT if scanned else "it has no text layer: its pages are blank, or only drawn")
    ordered = (list(without_line_numbers(in_reading_order(page))) for page in pages)
    items = with_headings([item for page in ordered for item in with_tables(page)], body, outline)
    blocks = flow(items, Joiner(line.text for line in lines), _leading(lines, body), _left_margins(lines))
    remark = f"no text layer on {len(scanned)} of {len(pages)} pages, such as page {scanned[0]}" if scanned else ""
    return Reading(list(_without_contents(sorted(blocks, key=lambda block: block.page or 0))), remark)


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise TutorError(ENCRYPTED) from error
        raise


def _pages(pdf: pdfium.PdfDocument) -> tuple[list[list[Line]], list[int]]:
    """The lines of each page, and the numbers of the pages that have a picture and little else."""
    if len(pdf) > MAX_PAGES:
        raise TutorError(f"it is too long: {len(pdf):,} pages, and the limit is {MAX_PAGES:,}")
    fonts: dict[str, Font] = {}
    pages, pictured, characters = [], [], 0
    for number, page in enumerate(pdf, start=1):
        with closing(page):
            words = page_words(page, fonts)
            check_length(characters := characters + sum(len(word.text) for word in words))
            pages.append(page_lines(words, number))
            if len(pages[-1]) < 5 and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                pictured.append(number)
    return pages, pictured


def _outline(pdf: pdfium.PdfDocument) -> Outline:
    places = ((mark, mark.get_dest()) for mark in pdf.get_toc())
    return {((place.get_index() or 0) + 1, title_key(mark.get_title())): mark.level for mark, place in places if place}


def _ordinary_line(lines: list[Line]) -> Line:
    prose = [line for line in lines if not line.is_code] or lines
    usual = commonest(((line.size, line.words[0].depth), len(line.text)) for line in prose)
    return next(line for line in prose if (line.size, line.words[0].depth) == usual)


def _leading(lines: list[Line], body: Line) -> float:
    drops = [
        (round((line.y - above.y) / body.size, 1), 1)
        for above, line in pairwise(lines)
        if line.size == above.size == body.size and 0.9 < (line.y - above.y) / body.size < 2.5
    ]
    return commonest(drops or [(1.2, 1)])


def _left_margins(lines: list[Line]) -> list[float]:
    sides = ([line for line in lines if line.page % 2 == side and not line.is_code] for side in (0, 1))
    even, odd = ([(round(line.left), len(line.text)) for line in side] for side in sides)
    return [commonest(even), commonest(odd)] if even and odd else [0, 0]


def _without_ornaments(lines: list[Line], body: Line) -> list[Line]:
    """A drawing's scattered labels say nothing without the drawing, nor does a chapter's outsize number."""
    return [
        line
        for line in lines
        if (line.words[0].depth <= body.words[0].depth or len(re.findall(r"[^\W\d]{2,}", line.text)) > 2)
        and not (line.size > 1.5 * body.size and re.fullmatch(r"\d+|[A-Z]|(Part )?[IVX]+", line.text))
    ]


def _without_contents(blocks: list[Block]) -> Iterator[Block]:
    """A table of contents or an index names every topic and explains none."""
    in_contents = False
    for block in blocks:
        if block.kind == "heading":
            in_contents = bool(_CONTENTS.fullmatch(block.body))
        if not (in_contents and _PAGE_REFERENCE.search(block.body[-20:])):
            yield block
