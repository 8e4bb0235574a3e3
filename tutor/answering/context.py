"""What must be quoted with a piece, so that it means what it means in the book."""

import re
from collections.abc import Iterable

from tutor.answering.evidence import Piece, pieces_of

LEANS_ON_PREVIOUS = re.compile(
    r"(It|Its|They|This|That|These|Those|Both|Then|Use it|Use these|Each one|The (drop|cost|rest|result)"
    r"|Without|Slower|Fast|Several|Fixes|If you cannot|Write those|However|Therefore|Thus|Here|Instead|Otherwise)\b"
    r"|.*\b(both|these|those|such) [a-z]+s\b"
)
_SHORT_PROGRAM_WORDS = 30
_SHORT_TEMPLATE_WORDS = 150


def word_count(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.text.split()) for piece in pieces)


def siblings(piece: Piece) -> list[Piece]:
    """All pieces of its paragraph, item, table or listing."""
    return [other for other in pieces_of(piece.passage) if other.place[0] == piece.place[0]]


def with_context(piece: Piece) -> list[Piece]:
    block, position = siblings(piece), piece.place[1]
    following = [other for other in pieces_of(piece.passage) if other.place > piece.place and not other.is_solution]
    if piece.is_solution:
        return [piece]
    if piece.block.kind == "code":
        # Half of a template, a worked example or a short listing would mislead.
        is_program = piece.block.opener == "python" and not all(line.text.startswith("#") for line in block)
        return (
            block if word_count(block) <= (_SHORT_PROGRAM_WORDS if is_program else _SHORT_TEMPLATE_WORDS) else [piece]
        )
    if piece.block.kind == "heading":
        return [piece, *following[:1]]
    if piece.block.kind == "table":
        return [piece]
    if "[ ]" in piece.block.opener:  # part of a checklist would look like all of it
        return [other for other in pieces_of(piece.passage) if other.block.opener == piece.block.opener]
    if piece.text.count("“") != piece.text.count("”"):
        return block
    leans = position > 0 and LEANS_ON_PREVIOUS.match(piece.text)
    before = with_context(block[position - 1])[-2:] if leans and not _introduces(block[position - 1]) else []
    after = _introduced(following) if _introduces(piece) else []
    return [*before, piece, *after]


def _introduces(piece: Piece) -> bool:
    """It ends in a colon, or runs on into a formula."""
    is_last = piece.place[1] == len(piece.block.pieces) - 1
    return is_last and (piece.text.rstrip("*").endswith(":") or piece.text[-1].isalpha() or piece.text[-1] == ",")


def _introduced(following: list[Piece]) -> list[Piece]:
    if not following:
        return []
    return with_context(following[0]) if following[0].block.kind == "code" else following[:1]
