"""What a reader returns, and how it makes blocks from text that is not Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tutor.ingest.blocks import Block

MONOSPACED = re.compile(r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code\b|(cm|sf|ec|tx)tt", re.IGNORECASE)
"""Matches the names of the fonts that listings are set in."""
ORDINAL_ENDINGS = ("st", "nd", "rd", "th")
"""Raised, as in 1st, but no exponent."""

_STARTS_A_BLOCK = re.compile(r"#+(\s|$)|>|```|~~~|\$\$|[-=_*]{3}|\[[^\]]*\]:")
_PYTHON = re.compile(r"^[ \t]*(def \w+\(|class \w+[(:]|import \w|from [\w.]+ import )", re.MULTILINE)


@dataclass(frozen=True)
class Reading:
    blocks: list[Block]
    remark: str = ""
    """What the learner should know was left out."""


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
