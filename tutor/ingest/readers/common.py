"""What the readers share: limits, opening text and archives, and making blocks from text that is not Markdown."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from zipfile import ZipFile

from bs4 import UnicodeDammit

from tutor.errors import TutorError
from tutor.ingest.blocks import Block

MAX_CHARACTERS = 20_000_000
MAX_UNPACKED_MEGABYTES = 1000
MAX_MARKUP_MEGABYTES = 50
ENCRYPTED = "it is encrypted. Save a copy without the password, and add that"
MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code\b|(cm|sf|ec|tx)tt", re.IGNORECASE)
"""Matches the names of the fonts that listings are set in."""

_OLD_OFFICE_SIGNATURE = b"\xd0\xcf\x11\xe0"
_STARTS_A_BLOCK = re.compile(r"#+(\s|$)|>|```|~~~|\$\$|[-=_*]{3}|\[[^\]]*\]:")
_PYTHON = re.compile(r"^[ \t]*(def \w+\(|class \w+[(:]|import \w|from [\w.]+ import )", re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    blocks: list[Block]
    remark: str = ""
    """What the learner should know was left out."""


def decode(data: bytes, is_html: bool = False) -> str:
    encodings = ["utf-8"] if is_html else ["utf-8", "windows-1252"]
    text = UnicodeDammit(data, user_encodings=encodings, is_html=is_html).unicode_markup or ""
    if "\0" in text:
        raise TutorError("it holds binary data, not text. If it is text, save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_length(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TutorError(f"it is too long: the limit is {MAX_CHARACTERS:,} characters. Split it, and add the parts")


def open_archive(data: bytes) -> ZipFile:
    """DOCX, PPTX and EPUB files are zip archives, which can unpack to far more than their size."""
    if data.startswith(_OLD_OFFICE_SIGNATURE):
        raise TutorError("it is encrypted, or in an old Office format. Save a current copy without a password")
    archive = ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise TutorError(ENCRYPTED)
    if sum(member.file_size for member in members) > MAX_UNPACKED_MEGABYTES * 1e6:
        raise TutorError(f"it is too large: the limit is {MAX_UNPACKED_MEGABYTES:,} MB when unpacked")
    check_markup(sum(member.file_size for member in members if member.filename.endswith(("ml", ".htm"))))
    return archive


def check_markup(size: int) -> None:
    if size > MAX_MARKUP_MEGABYTES * 1e6:
        raise TutorError(f"it is too large: the limit is {MAX_MARKUP_MEGABYTES} MB of HTML or XML")


def literal(text: str) -> str:
    """One line that Markdown will not take for a heading, a quotation or a listing."""
    text = " ".join(text.split())
    return f"\\{text}" if _STARTS_A_BLOCK.match(text) else text


def listing(code: str, page: int | None = None) -> Block:
    return Block("code", code.strip("\n"), "python" if _PYTHON.search(code) else "", page)


def table(rows: Sequence[Sequence[str]], page: int | None = None) -> Block:
    """The first row is the header, unless it is the only one."""
    width = max(map(len, rows))
    rows = [[""] * width, *rows] if len(rows) == 1 else rows
    header, *body = (
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |" for row in rows
    )
    return Block("table", "\n".join(body), f"{header}\n|{'---|' * width}", page)
