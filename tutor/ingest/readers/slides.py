"""PowerPoint decks. A slide is a section, and its number is the page."""

import io
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from tutor.ingest.blocks import Block
from tutor.ingest.readers.content import MONOSPACED, Reading, listing, literal, table
from tutor.ingest.readers.opening import open_archive

_FOOTERS = (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.HEADER, PP_PLACEHOLDER.DATE, PP_PLACEHOLDER.SLIDE_NUMBER)


def read(data: bytes) -> Reading:
    open_archive(data).close()
    slides = Presentation(io.BytesIO(data)).slides
    return Reading([block for number, slide in enumerate(slides, start=1) for block in _slide(slide, number)])


def _slide(slide: Any, page: int) -> Iterator[Block]:
    title = slide.shapes.title
    heading = " ".join(title.text_frame.text.split()) if title is not None and title.has_text_frame else ""
    yield Block("heading", heading or f"Slide {page}", "#", page)
    yield from _shapes([shape for shape in slide.shapes if shape != title], page)
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame:
        yield from _text(slide.notes_slide.notes_text_frame, page, is_list=False)


def _shapes(shapes: Any, page: int) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if isinstance(shape, GroupShape):
            yield from _shapes(shape.shapes, page)
        elif getattr(shape, "has_table", False):
            yield table([[cell.text for cell in row.cells] for row in shape.table.rows], page)
        elif shape.has_text_frame and not (shape.is_placeholder and shape.placeholder_format.type in _FOOTERS):
            yield from _text(shape.text_frame, page, is_list=len(shape.text_frame.paragraphs) > 1)


def _text(frame: Any, page: int, is_list: bool) -> Iterator[Block]:
    for is_listing, paragraphs in groupby((one for one in frame.paragraphs if one.text.strip()), key=_is_listing):
        if is_listing:
            lines = ("    " * paragraph.level + paragraph.text.replace("\v", "\n") for paragraph in paragraphs)
            yield listing("\n".join(lines), page)
        else:
            for text in (literal(paragraph.text) for paragraph in paragraphs):
                yield Block("item", text, "- ", page) if is_list else Block("paragraph", text, page=page)


def _is_listing(paragraph: Any) -> bool:
    fonts = [run.font.name or paragraph.font.name or "" for run in paragraph.runs if run.text.strip()]
    return bool(fonts) and all(map(MONOSPACED.search, fonts))
