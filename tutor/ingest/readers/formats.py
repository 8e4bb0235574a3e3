"""Chooses the reader for a file, and gives what any reader finds the same form."""

import re
import unicodedata
from dataclasses import replace
from importlib import import_module
from pathlib import PurePath

from tutor.errors import TutorError
from tutor.ingest.readers.content import Reading
from tutor.ingest.readers.opening import check_length

READERS = {
    ".pdf": "pdf.document",
    ".md": "markdown",
    ".markdown": "markdown",
    ".txt": "plain",
    ".ipynb": "notebook",
    ".docx": "word",
    ".epub": "epub",
    ".pptx": "slides",
    ".html": "web",
    ".htm": "web",
    ".xhtml": "web",
}
"""The module that reads each kind. It is loaded only when such a file is added."""
KINDS = "PDF, Markdown, plain text, notebooks, DOCX, EPUB, PPTX and HTML"

_INVISIBLE = re.compile("\x1b\\[[0-9;]{0,20}m|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u200b\ud800-\udfff\ufeff\ufffe\uffff]")
"""A terminal's colour codes, control characters and the like."""
_PLAIN_LETTERS = {code: unicodedata.normalize("NFKC", chr(code)) for code in [0xA0, *range(0xFB00, 0xFB07)]}
"""The no-break space, and ligatures such as ﬁ."""


def is_supported(path: PurePath) -> bool:
    return path.suffix.lower() in READERS


def read(path: PurePath, data: bytes) -> Reading:
    if not data:
        raise TutorError("it is empty")
    reader = import_module(f"{__package__}.{READERS[path.suffix.lower()]}")
    try:
        reading: Reading = reader.read(data)
    except TutorError:
        raise
    except Exception as error:  # on a damaged file, these libraries raise errors of every type
        cause = _clean(str(error))[:120] or type(error).__name__
        raise TutorError(f"it is damaged, or is not really a {path.suffix} file ({cause})") from error
    check_length(sum(len(block.body) for block in reading.blocks))
    blocks = (replace(block, body=_clean(block.body), opener=_clean(block.opener)) for block in reading.blocks)
    return replace(reading, blocks=[block for block in blocks if block.body.strip()])


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text).translate(_PLAIN_LETTERS))
