"""Word documents, by way of HTML."""

import io
from typing import Any

import mammoth
from mammoth import documents, transforms

from tutor.ingest.readers.content import MONOSPACED, Reading
from tutor.ingest.readers.opening import open_archive
from tutor.ingest.readers.web import html_blocks

_LISTING_STYLES = ("source code", "code", "html preformatted", "preformatted text", "macro")
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Listing'] => pre:separator('\\n')
r[style-name='Verbatim Char'] => code
p[style-name^='toc '] => !
p[style-name='TOC Heading'] => !
"""


def read(data: bytes) -> Reading:
    open_archive(data).close()
    converted = mammoth.convert_to_html(
        io.BytesIO(data),
        style_map=_STYLES,
        include_embedded_style_map=False,
        convert_image=lambda image: [],
        transform_document=transforms.paragraph(_mark_listing),
    )
    has_equations = any("oMath" in message.message for message in converted.messages)
    return Reading(list(html_blocks(converted.value)), "its equations could not be read" if has_equations else "")


def _mark_listing(paragraph: Any) -> Any:
    fonts = [run.font or "" for run in transforms.get_descendants_of_type(paragraph, documents.Run)]
    is_listing = (paragraph.style_name or "").lower() in _LISTING_STYLES or (
        fonts and all(map(MONOSPACED.search, fonts))
    )
    return paragraph.copy(style_id="Listing", style_name="Listing") if is_listing else paragraph
