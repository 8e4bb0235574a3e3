"""What must be quoted with a piece, so that it means what it means in the book."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, takewhile

from tutor.answering.evidence import Piece, pieces_of

LEANS_ON_PREVIOUS = re.compile(
    r"(It|Its|They|This|That|These|Those|Both|Then|Use it|Use these|Each one|The (drop|cost|rest|result)"
    r"|Without|Slower|Fast|Several|Fixes|If you cannot|Write those|However|Therefore|Thus|Here|Instead|Otherwise)\b"
    r"|.*\b(both|these|those|such) [a-z]+s\b"
)
_POINTS_AHEAD = re.compile(r"\b(use|run|copy|type|follow) (this|these|the following)\b", re.I)
_SHORT_PROGRAM_WORDS = 30
_SHORT_REST_WORDS = 45
_SHORT_TEMPLATE_WORDS = 150


def word_count(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.text.split()) for piece in pieces)


def siblings(piece: Piece) -> list[Piece]:
    """All pieces of its paragraph, item, table or listing."""
    return [other for other in pieces_of(piece.passage) if other.place[0] == piece.place[0]]


def with_context(piece: Piece) -> list[Piece]:
    block, position = siblings(piece), piece.place[1]
    following = [other for other in pieces_of(piece.passage) if other.place > piece.place and not other.is_solution]
    if piece.block.kind == "code":
        return _code_context(piece)
    if piece.block.kind == "heading":
        return [piece, *(with_context(following[0]) if following and _introduces(following[0]) else following[:1])]
    if piece.block.kind == "table":
        return [piece]
    if "[ ]" in piece.block.opener:  # part of a checklist would look like all of it
        return [other for other in pieces_of(piece.passage) if other.block.opener == piece.block.opener]
    if piece.text.count("“") != piece.text.count("”"):
        return block
    leans = position > 0 and LEANS_ON_PREVIOUS.match(piece.text)
    before = with_context(block[position - 1])[-2:] if leans and not _introduces(block[position - 1]) else []
    if position == 0 and piece.text.startswith("This is"):
        before = _listing_before(piece)
    if _introduces(piece):
        return [*before, piece, *_introduced(following, piece)]
    return [*before, piece, *(_template_after(piece, following) if _POINTS_AHEAD.search(piece.text) else [])]


def completed(pieces: list[Piece]) -> list[Piece]:
    """With the short rest of a table or numbered list of which most is there: three of four look like all."""
    rest: list[Piece] = []
    for entries in map(_entries_beside, pieces):
        missing = [entry for entry in entries if not set(entry) & set(pieces)]
        if len(missing) <= len(entries) / 3 and word_count(chain(*missing)) <= _SHORT_REST_WORDS:
            rest += chain(*missing)
    return list(dict.fromkeys(pieces + rest))


def _entries_beside(piece: Piece) -> list[list[Piece]]:
    """The rows of its table, or the items of its numbered list."""
    if piece.block.kind == "table":
        return [[row] for row in siblings(piece)]
    runs = (list(run) for _, run in groupby(pieces_of(piece.passage), key=lambda other: other.block.kind))
    own_list = next(run for run in runs if piece in run) if _is_numbered(piece) else []
    return [list(item) for _, item in groupby(own_list, key=lambda other: other.place[0])]


def _is_numbered(piece: Piece) -> bool:
    return piece.block.kind == "item" and piece.block.opener.strip()[0].isdigit()


def _code_context(piece: Piece) -> list[Piece]:
    """Half of a template, a worked example, a short listing or a short function would mislead."""
    listing = siblings(piece)
    if piece.block.opener != "python" or all(line.text.startswith("#") for line in listing):
        wholes = [listing] if word_count(listing) <= _SHORT_TEMPLATE_WORDS else []
    else:
        wholes = [whole for whole in [listing, *_suites(listing)] if word_count(whole) <= _SHORT_PROGRAM_WORDS]
    return next((whole for whole in wholes if piece in whole), [piece])


def _suites(listing: list[Piece]) -> Iterator[list[Piece]]:
    """Each `def`, `if` or loop with its indented body, outer ones first."""
    depths = [len(line.text) - len(line.text.lstrip()) for line in listing]
    for start, depth in enumerate(depths):
        end = next((later for later in range(start + 1, len(listing)) if depths[later] <= depth), len(listing))
        if end > start + 1:
            yield listing[start:end]


def _introduces(piece: Piece) -> bool:
    """It ends in a colon, or runs on into a formula."""
    is_last = piece.place[1] == len(piece.block.pieces) - 1
    return is_last and (piece.text.rstrip("*").endswith(":") or piece.text[-1].isalpha() or piece.text[-1] == ",")


def _introduced(following: list[Piece], lead: Piece) -> list[Piece]:
    if not following:
        return []
    if following[0].block.kind == "code":
        return _code_context(following[0])
    if lead.block.kind == "item":  # the items after it are its fellows, not its list
        return following[:1]
    items = list(takewhile(lambda piece: piece.block.kind == "item", following))
    return items if items and word_count(items) <= _SHORT_TEMPLATE_WORDS else following[:1]


def _listing_before(piece: Piece) -> list[Piece]:
    """The short listing that "this is a module" means."""
    above = [line for line in pieces_of(piece.passage) if line.place[0] == piece.place[0] - 1 and not line.is_solution]
    is_listing = above and above[0].block.kind == "code"
    return above if is_listing and word_count(above) <= _SHORT_TEMPLATE_WORDS else []


def _template_after(piece: Piece, following: list[Piece]) -> list[Piece]:
    """The short listing that "use this layout" means. A caption may stand between them."""
    near = [line for line in following if line.block.kind == "code" and line.place[0] <= piece.place[0] + 2]
    whole = siblings(near[0]) if near else []
    return whole if whole and _code_context(whole[0]) == whole else []
