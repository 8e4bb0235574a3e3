"""HTML, which DOCX and EPUB files pass through too. Nothing that it links to is opened."""

import re
from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from markdownify import MarkdownConverter

from tutor.ingest.blocks import Block, fenced, parse_blocks
from tutor.ingest.readers.content import ORDINAL_ENDINGS, Reading, listing, literal
from tutor.ingest.readers.opening import check_markup, decode

_NOT_SHOWN = ("title", "script", "style", "noscript", "template", "nav", "footer", "svg", "button", "select", "img")
_MAX_NUMBERED = 2000
_FURNITURE_ROLES = ("navigation", "banner", "contentinfo", "doc-toc", "doc-pagebreak")


def read(data: bytes) -> Reading:
    check_markup(len(data))
    declared = EncodingDetector.find_declared_encoding(data, is_html=True) or "utf-8"
    # As in a browser: a declaration that could be read as ASCII cannot be in UTF-16, whatever it says.
    return Reading(list(html_blocks(decode(data, declared.replace("utf-16", "utf-8")))))


def html_blocks(html: str) -> Iterator[Block]:
    # XHTML may close any tag with a slash, which an HTML parser would leave open to the end of the file.
    html = re.sub(r"<\?xml[^<>]*>|<(?:title|script|style)\b[^<>]*/>", "", html)
    page = BeautifulSoup(f"<html>{html}", "lxml")
    for element in page.find_all(_is_furniture):
        element.clear()
    for numbered in page.find_all("ol"):
        if len(numbered.contents) > _MAX_NUMBERED:  # markdownify counts from the top for each item
            numbered.name = "ul"
    converter = _Converter(
        heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False, table_infer_header=True
    )
    return parse_blocks(converter.convert_soup(page.find("main") or page))


def _is_furniture(element: Tag) -> bool:
    return element.name in _NOT_SHOWN or element.has_attr("hidden") or element.get("role") in _FURNITURE_ROLES


class _Converter(MarkdownConverter):
    """markdownify calls `convert_TAG` for each element, with the text made from its children."""

    def convert_a(self, el: Tag, text: str, parent_tags: Any) -> str:
        is_permalink = text.strip() in ("¶", "#", "§", "↩", "↑") and "pre" not in parent_tags
        return "" if is_permalink else text

    def convert_img(self, el: Tag, text: str, parent_tags: Any) -> str:
        return ""

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: Any) -> str:
        return super().convert_hN(n, el, text.replace("**", ""), parent_tags)  # type: ignore[misc]

    def convert_p(self, el: Tag, text: str, parent_tags: Any) -> str:
        return super().convert_p(el, text if "pre" in parent_tags else literal(text), parent_tags)  # type: ignore[misc]

    def convert_pre(self, el: Tag, text: str, parent_tags: Any) -> str:
        for line_break in el.find_all("br"):
            line_break.replace_with("\n")
        code = listing(el.get_text().rstrip())
        return f"\n\n{fenced(code.body, code.opener)}\n\n"

    def convert_sup(self, el: Tag, text: str, parent_tags: Any) -> str:
        """Without the mark, 10<sup>3</sup> would read as 103."""
        is_footnote = el.find("a") or "a" in parent_tags
        if is_footnote or not text:
            return ""
        return text if text in ORDINAL_ENDINGS else f"^{text}"

    def convert_math(self, el: Tag, text: str, parent_tags: Any) -> str:
        source = el.find("annotation", encoding="application/x-tex")
        latex = " ".join((source.get_text() if source else str(el.get("alttext", ""))).split())
        if not latex:
            return text
        return f"$${latex}$$" if el.get("display") == "block" else f"${latex}$"
