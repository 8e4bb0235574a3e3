"""The words of a page, with their places and fonts, in the order that the file draws them."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tutor.ingest.readers.common import MONOSPACED

RAISED = "\ue000"
"""Goes before each letter of a superscript."""
_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|-mediital|(cm|sf|ec)bx", re.IGNORECASE)
_LINE_END_HYPHENS = "\x02\xad\ufffe"
# TeX draws an accent as a letter of its own.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([^\\W\\d])")


@dataclass(eq=False)
class Font:
    name: str
    widths: dict[str, float] = field(default_factory=dict)
    """Of each letter met so far, as a share of the font's size."""

    @cached_property
    def is_bold(self) -> bool:
        return bool(_BOLD.search(self.name))

    @cached_property
    def is_monospaced(self) -> bool:
        """Ask only when the whole file has been read."""
        widths = [width for letter, width in self.widths.items() if letter.isascii() and letter.isalpha()]
        return bool(MONOSPACED.search(self.name)) or (len(widths) > 8 and max(widths) - min(widths) < 0.03)


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    y: float
    """Of its baseline, growing down the page."""
    size: float
    font: Font
    depth: int
    """How many embedded drawings it is inside."""
    from_edge: float = 0.5
    """Its distance from the top or the bottom, whichever is nearer, as a share of the page's height."""


@dataclass(frozen=True)
class _Style:
    font: Font
    size: float
    angle: int
    depth: int


def page_words(page: pdfium.PdfPage, fonts: dict[str, Font]) -> list[Word]:
    """Text that runs across the page's main direction, such as a watermark or an axis label, is left out."""
    by_angle: dict[int, list[Word]] = {}
    word: Word | None = None
    for letter, left, right, y, style in _letters(page, fonts):
        if letter.isspace():
            word = None
            continue
        if word and abs(y - word.y) < 0.6 * word.size and -word.size < left - word.right < 0.2 * word.size:
            is_raised = style.size < 0.85 * word.size and word.y - y > 0.2 * word.size
            if style.size > word.size / 0.85 and y - word.y > 0.2 * style.size:  # it began with a footnote's mark
                word.text, word.y, word.size, word.font = f"{word.text} ", y, style.size, style.font
            if is_raised or style.font is word.font or not letter.isalnum() or any(map(str.isalnum, word.text[:3])):
                word.text += RAISED * is_raised + letter
            else:
                word.text, word.font = word.text + letter, style.font
            word.right = max(word.right, right)
        else:
            word = Word(letter, left, right, y, style.size, style.font, style.depth)
            by_angle.setdefault(style.angle, []).append(word)
    angle, words = max(by_angle.items(), key=lambda item: len(item[1]), default=(0, []))
    box = page.get_bbox()
    top, bottom = sorted(_upright(x, y, angle)[1] for x, y in (box[:2], box[2:]))
    for word in words:
        word.from_edge = min(word.y - top, bottom - word.y) / (bottom - top or 1)
        word.text = unicodedata.normalize("NFC", _LOOSE_ACCENT.sub(lambda at: at[2] + _ACCENTS[at[1]], word.text))
    return words


def _letters(page: pdfium.PdfPage, fonts: dict[str, Font]) -> Iterator[tuple[str, float, float, float, _Style]]:
    depths = {_address(item.raw): item.level for item in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], max_depth=4)}
    text = page.get_textpage()
    styles: dict[int | None, _Style] = {}
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    for index in range(text.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(text.raw, index), 0x10FFFF))
        owner = _address(raw.FPDFText_GetTextObject(text.raw, index))
        if owner is None:  # a space or a line break that PDFium put in
            yield " ", 0, 0, 0, _Style(Font(""), 0, 0, 0)
            continue
        if owner not in styles:
            styles[owner] = _style(text, index, fonts, depths.get(owner, 4))
        style = styles[owner]
        raw.FPDFText_GetLooseCharBox(text.raw, index, box)
        raw.FPDFText_GetCharOrigin(text.raw, index, x, y)
        width = abs(box.top - box.bottom if style.angle % 180 == 90 else box.right - box.left)
        style.font.widths.setdefault(letter, width / style.size)
        left, down = _upright(x.value, y.value, style.angle)
        yield "-" if letter in _LINE_END_HYPHENS else letter, left, left + width, down, style


def _upright(x: float, y: float, angle: int) -> tuple[float, float]:
    """How far along and down a point is, for someone who reads text that runs at this angle."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def _style(text: pdfium.PdfTextPage, index: int, fonts: dict[str, Font], depth: int) -> _Style:
    buffer, matrix = ctypes.create_string_buffer(256), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(text.raw, index, buffer, len(buffer), None)
    raw.FPDFText_GetMatrix(text.raw, index, matrix)
    name = buffer.value.decode(errors="replace")
    size = abs(raw.FPDFText_GetFontSize(text.raw, index)) * math.hypot(matrix.c, matrix.d)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360
    return _Style(fonts.setdefault(name, Font(name)), max(round(size, 1), 1), angle, depth)


def _address(pointer: ctypes.c_void_p) -> int | None:
    return ctypes.addressof(pointer.contents) if pointer else None  # type: ignore[attr-defined]
