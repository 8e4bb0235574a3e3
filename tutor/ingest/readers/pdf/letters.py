"""The letters of a page, with their places and fonts, in the order that the file draws them."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from tutor.ingest.readers.content import MONOSPACED

_BOLD = re.compile(r"bold|black|heavy|demi|-medi\b|-mediital|(cm|sf|ec)bx", re.IGNORECASE)
_LINE_END_HYPHENS = "\x02\xad\ufffe"
_BRACKET_PIECES = range(0xF8E5, 0xF8FF)
"""The parts from which a formula's tall brackets are drawn."""
_ACCENTS = dict(zip("´¨ˆ˜ˇ˘˚¸", "\u0301\u0308\u0302\u0303\u030c\u0306\u030a\u0327", strict=True))
_MAX_DEPTH = 4
_LINE_LETTERS = 120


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


@dataclass(frozen=True)
class Style:
    font: Font
    size: float
    angle: int
    depth: int
    """How many embedded drawings the text is inside."""


@dataclass(slots=True)
class Letter:
    text: str
    left: float
    right: float
    y: float
    """Of its baseline, growing down the page."""
    style: Style
    follows_space: bool


def page_letters(page: pdfium.PdfPage, fonts: dict[str, Font]) -> list[Letter]:
    letters = list(_letters(page, fonts))
    for position, accent in enumerate(letters):
        if accent.text in _ACCENTS:
            _put_on(accent, letters[max(0, position - _LINE_LETTERS) : position + 3])
    return [letter for letter in letters if letter.text]


def upright(x: float, y: float, angle: int) -> tuple[float, float]:
    """How far along and down a point is, for someone who reads text that runs at this angle."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


def _letters(page: pdfium.PdfPage, fonts: dict[str, Font]) -> Iterator[Letter]:
    depths = {_address(item.raw): item.level for item in page.get_objects([raw.FPDF_PAGEOBJ_TEXT], _MAX_DEPTH)}
    text = page.get_textpage()
    styles: dict[int | None, Style] = {}
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    follows_space = False
    for index in range(text.count_chars()):
        letter = chr(min(raw.FPDFText_GetUnicode(text.raw, index), 0x10FFFF))
        if letter.isspace() or ord(letter) in _BRACKET_PIECES:
            follows_space = True
            continue
        owner = _address(raw.FPDFText_GetTextObject(text.raw, index))
        if owner not in styles:
            styles[owner] = _style(text, index, fonts, depths.get(owner, _MAX_DEPTH))
        style = styles[owner]
        raw.FPDFText_GetLooseCharBox(text.raw, index, box)
        raw.FPDFText_GetCharOrigin(text.raw, index, x, y)
        width = abs(box.top - box.bottom if style.angle % 180 == 90 else box.right - box.left)
        style.font.widths.setdefault(letter, width / style.size)
        left, down = upright(x.value, y.value, style.angle)
        yield Letter("-" if letter in _LINE_END_HYPHENS else letter, left, left + width, down, style, follows_space)
        follows_space = False


def _style(text: pdfium.PdfTextPage, index: int, fonts: dict[str, Font], depth: int) -> Style:
    buffer, matrix = ctypes.create_string_buffer(256), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(text.raw, index, buffer, len(buffer), None)
    raw.FPDFText_GetMatrix(text.raw, index, matrix)
    name = buffer.value.decode(errors="replace")
    size = abs(raw.FPDFText_GetFontSize(text.raw, index)) * math.hypot(matrix.c, matrix.d)
    angle = round(math.degrees(math.atan2(matrix.b, matrix.a)) / 10) * 10 % 360
    return Style(fonts.setdefault(name, Font(name)), max(round(size, 1), 1), angle, depth)


def _put_on(accent: Letter, near: list[Letter]) -> None:
    """TeX draws an accent as a letter of its own, over the one that it belongs to."""
    middle = (accent.left + accent.right) / 2
    for letter in near:
        is_under = letter.left < middle < letter.right and abs(letter.y - accent.y) < accent.style.size / 2
        if is_under and letter is not accent and letter.text.isalpha():
            letter.text = unicodedata.normalize("NFC", letter.text.replace("ı", "i") + _ACCENTS[accent.text])
            accent.text = ""
            return


def _address(pointer: ctypes.c_void_p) -> int | None:
    return ctypes.addressof(pointer.contents) if pointer else None  # type: ignore[attr-defined]
