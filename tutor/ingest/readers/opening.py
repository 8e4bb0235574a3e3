"""Opens a file's bytes as text or as an archive, and keeps to the limits on size."""

import io
import re
from zipfile import ZipFile

import webencodings

from tutor.errors import TutorError

MAX_CHARACTERS = 20_000_000
MAX_UNPACKED_MEGABYTES = 1000
MAX_MARKUP_MEGABYTES = 50
ENCRYPTED = "it is encrypted. Save a copy without the password, and add that"

_SAVE_AS_UTF_8 = "Save it as UTF-8 (under Encoding in your editor's Save As), and add it again"
_NOT_TEXT = re.compile(r"\x00|\x1b\$B")
"""What is left of UTF-16, UTF-32 or ISO-2022-JP that passes for UTF-8."""
_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_FLAG = 1


def decode(data: bytes, encoding: str = "utf-8") -> str:
    """A byte-order mark overrides `encoding`. Nothing is guessed, since a wrong guess would be quoted as the book."""
    try:
        text, _ = webencodings.decode(data, encoding, errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TutorError(
            f"line {line:,} is not {encoding.upper()} text, so it has another encoding or is binary. {_SAVE_AS_UTF_8}"
        ) from error
    if _NOT_TEXT.search(text):
        raise TutorError(f"it holds binary data, or text in another encoding. {_SAVE_AS_UTF_8}")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def open_archive(data: bytes) -> ZipFile:
    """DOCX, PPTX and EPUB files are zip archives, which can unpack to far more than their size."""
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        raise TutorError("it is encrypted, or in an old Office format. Save a current copy without a password")
    archive = ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        raise TutorError(ENCRYPTED)
    if sum(member.file_size for member in members) > MAX_UNPACKED_MEGABYTES * 1e6:
        raise TutorError(f"it is too large: the limit is {MAX_UNPACKED_MEGABYTES:,} MB when unpacked")
    check_markup(sum(member.file_size for member in members if member.filename.endswith(("xml", "html", ".htm"))))
    return archive


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TutorError(f"it is too long: the limit is {MAX_CHARACTERS:,} characters. Split it, and add the parts")


def check_markup(size: int) -> None:
    if size > MAX_MARKUP_MEGABYTES * 1e6:
        raise TutorError(f"it is too large: the limit is {MAX_MARKUP_MEGABYTES} MB of HTML or XML")
