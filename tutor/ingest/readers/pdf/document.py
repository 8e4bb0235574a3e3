"""Reads a whole PDF: words, lines, margins, tables, headings, then paragraphs and listings."""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tutor.errors import TutorError
from tutor.ingest.blocks import Block
from tutor.ingest.readers.content import Reading
from tutor.ingest.readers.opening import ENCRYPTED, check_length
from tutor.ingest.readers.pdf.flow import flow
from tutor.ingest.readers.pdf.headings import Outline, title_key, with_headings
from tutor.ingest.readers.pdf.hyphens import Joiner
from tutor.ingest.readers.pdf.layout import Layout, layout_of
from tutor.ingest.readers.pdf.letters import Font
from tutor.ingest.readers.pdf.lines import Line, in_reading_order, page_lines
from tutor.ingest.readers.pdf.listings import without_line_numbers
from tutor.ingest.readers.pdf.margins import without_margins
from tutor.ingest.readers.pdf.tables import with_tables
from tutor.ingest.readers.pdf.words import page_words

MAX_PAGES = 5000
_FEW_LINES = 5
_WHOLE_NUMBER = re.compile(r"[0-9]{1,6}")
_NO_TEXT = "it has no text layer: its pages are scans or pictures. Run it through OCR, and add the result"
_CHAPTER_NUMBER = re.compile(r"\d+|[A-Z]|(Part )?[IVX]+")
_CONTENTS = re.compile(r"(table of |brief )?contents|index|list of (figures|tables)", re.IGNORECASE)
_PAGE_REFERENCE = re.compile(r"\b(\d+|[ivx]+)[ |]*$")


def read(data: bytes) -> Reading:
    with closing(_open(data)) as pdf:
        pages, pictured = _pages(pdf)
        outline, printed = _outline(pdf), _printed_numbers(pdf)
    lines = [line for page in pages for line in page]
    if lines:
        layout = layout_of(lines)
        pages = [_without_ornaments(page, layout) for page in without_margins(pages, layout.size)]
    scanned = [number for number in pictured if not pages[number - 1]]
    if not any(pages):
        raise TutorError(_NO_TEXT if scanned else "it has no text layer: its pages are blank, or only drawn")
    ordered = (list(without_line_numbers(in_reading_order(page))) for page in pages)
    items = with_headings([item for page in ordered for item in with_tables(page)], layout, outline)
    blocks = sorted(flow(items, Joiner(line.text for line in lines), layout), key=lambda block: block.page or 0)
    numbered = [replace(block, page=block.page and printed[block.page - 1]) for block in _without_contents(blocks)]
    if not scanned:
        return Reading(numbered)
    return Reading(
        numbered, f"no text layer on {len(scanned)} of {len(pages)} pages, such as page {scanned[0]} of the file"
    )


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
            if len(pages[-1]) < _FEW_LINES and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                pictured.append(number)
    return pages, pictured


def _outline(pdf: pdfium.PdfDocument) -> Outline:
    places = ((mark, mark.get_dest()) for mark in pdf.get_toc())
    return {((place.get_index() or 0) + 1, title_key(mark.get_title())): mark.level for mark, place in places if place}


def _printed_numbers(pdf: pdfium.PdfDocument) -> list[int | None]:
    """Each page's label, which is the number printed on it. A page labelled "iv" or "A-1" gets none, as its
    position would be taken for another page's number. A file that labels few pages with numbers gives positions."""
    labels = [pdf.get_page_label(index).strip() for index in range(len(pdf))]
    numbers = [int(label) if _WHOLE_NUMBER.fullmatch(label) else None for label in labels]
    return numbers if numbers.count(None) <= len(numbers) / 2 else list(range(1, len(pdf) + 1))


def _without_ornaments(lines: list[Line], body: Layout) -> list[Line]:
    """A drawing's scattered labels say nothing without the drawing, nor does a chapter's outsize number."""

    def is_ornament(line: Line) -> bool:
        is_label = line.depth > body.depth and len(re.findall(r"[^\W\d]{2,}", line.text)) <= 2
        return is_label or (line.size > 1.5 * body.size and bool(_CHAPTER_NUMBER.fullmatch(line.text)))

    return [line for line in lines if not is_ornament(line)]


def _without_contents(blocks: list[Block]) -> Iterator[Block]:
    """A table of contents or an index names every topic and explains none."""
    in_contents = False
    for block in blocks:
        if block.kind == "heading":
            in_contents = bool(_CONTENTS.fullmatch(block.body))
        if not (in_contents and _PAGE_REFERENCE.search(block.body[-20:])):
            yield block
