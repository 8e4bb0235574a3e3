"""Letters into words, with their superscripts and subscripts."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import pypdfium2 as pdfium

from tutor.ingest.readers.content import ORDINAL_ENDINGS
from tutor.ingest.readers.pdf.letters import Font, Letter, page_letters, upright

_RAISED_DIGITS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
# A raised mark after a word, a stop, a version or a cited year points to a footnote.
_TAKES_NO_EXPONENT = re.compile(r"([^\W\d]{3}\)?|[.,;:?!”]|\d\.\d+\.\d+|\d{4}\))$")
_SMALLER = 0.85
"""A raised or lowered letter is at most this share of the size of its word."""
_OUTSIZE = 2.1
"""A letter this many times the size of the next is a drop cap."""


@dataclass(slots=True)
class Word:
    text: str
    left: float
    right: float
    y: float
    size: float
    font: Font
    depth: int
    from_edge: float
    """Its distance from the top or the bottom, whichever is nearer, as a share of the page's height."""


def page_words(page: pdfium.PdfPage, fonts: dict[str, Font]) -> list[Word]:
    """Text that runs across the page's main direction, such as a watermark or an axis label, is left out."""
    letters = page_letters(page, fonts)
    if not letters:
        return []
    [(angle, _)] = Counter(letter.style.angle for letter in letters).most_common(1)
    box = page.get_bbox()
    top, bottom = sorted(upright(x, y, angle)[1] for x, y in (box[:2], box[2:]))
    words = []
    for group in _groups([letter for letter in letters if letter.style.angle == angle]):
        has_drop_cap = group[0].style.size > _OUTSIZE * group[-1].style.size
        base, right = group[-1 if has_drop_cap else 0], max(letter.right for letter in group)
        font = next((letter for letter in group if letter.text.isalnum()), base).style.font
        from_edge = min(base.y - top, bottom - base.y) / (bottom - top or 1)
        size, depth = base.style.size, base.style.depth
        words.append(Word(_spelt(group), group[0].left, right, base.y, size, font, depth, from_edge))
    return words


def _groups(letters: list[Letter]) -> Iterator[list[Letter]]:
    group: list[Letter] = []
    for letter in letters:
        if group and not _continues(group, letter):
            yield group
            group = []
        group.append(letter)
    yield group


def _continues(group: list[Letter], letter: Letter) -> bool:
    first, size = group[0], group[0].style.size
    last = group[-1]  # the letters of a ligature share one place
    touches = abs(letter.y - first.y) < 0.6 * size and last.left - size < letter.left < last.right + 0.2 * size
    follows_mark = _shift(first, letter) > 0 or (last.text.isdigit() and size > _OUTSIZE * letter.style.size)
    return (
        touches and not follows_mark and (not letter.follows_space or any(_shift(one, first) for one in (last, letter)))
    )


def _shift(letter: Letter, base: Letter) -> int:
    """1 for a superscript, -1 for a subscript."""
    if not _OUTSIZE * letter.style.size > base.style.size > letter.style.size / _SMALLER:
        return 0
    rise = (base.y - letter.y) / base.style.size
    return (rise > 0.2) - (rise < -0.1)


def _spelt(group: list[Letter]) -> str:
    """A footnote's mark is dropped. An exponent stays one, so that 10³ does not become 103."""
    if all(letter.style is group[0].style for letter in group):  # as in nearly every word
        return "".join(letter.text for letter in group)
    runs = [
        (shift, "".join(one.text for one in run)) for shift, run in groupby(group, lambda one: _shift(one, group[0]))
    ]
    text = ""
    for (shift, run), (_, following) in zip(runs, [*runs[1:], (0, "")], strict=True):
        if not shift or run in ORDINAL_ENDINGS or (run.isupper() and following.isupper()):  # the LaTeX logo
            text += run
        elif shift < 0:
            text += f"_{run}"
        elif not _TAKES_NO_EXPONENT.search(text[-12:]):
            text += run.translate(_RAISED_DIGITS) if re.fullmatch(r"[\d+−-]+", run) else f"^{run}"
    return text
