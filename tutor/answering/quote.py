"""The quote answerer: a short answer made only of the book's own sentences, rows and lines."""

import re
from collections.abc import Generator, Iterable
from dataclasses import replace
from itertools import groupby
from textwrap import dedent

from tutor.answering.answerer import Draft, Request
from tutor.answering.evidence import Evidence, Piece, pieces_of
from tutor.ingest.blocks import Block, join_blocks
from tutor.records import Event, Passage
from tutor.retrieval.search import Search
from tutor.retrieval.terms import terms

BUDGET_WORDS = 75
_MIN_CHANCE = 0.07
_MIN_CHANCE_ELSEWHERE = 0.15
_SHORT_LISTING_WORDS = 45
_SOLUTION_LINES = 2
_LEANS_ON_PREVIOUS = re.compile(
    r"(It|Its|They|This|That|These|Those|Both|Then|Use it|Use these|Each one|The (drop|cost|mirror|rest|result)"
    r"|Without|Slower|Fast|Several|Fixes|Only A|If you cannot|Write those)\b"
)
_WANTS_LISTING = re.compile(
    r"\b(show|give|copy|see|need|want)\b.*\b(code|listing|snippet|class|module)\b|\bcode\W*$", re.I
)
_COMPARES = re.compile(r"\b(vs|versus|differ\w*|compar\w*|same as|or|both|relat\w+)\b", re.I)


class QuoteAnswerer:
    def answer(self, request: Request) -> Generator[Event, None, Draft]:
        yield from ()
        chosen = choose(request.search, request.evidence)
        return Draft(excerpt(chosen), "quote", chosen)


def choose(search: Search, evidence: list[Evidence]) -> list[Piece]:
    """The likeliest pieces that fit the budget, each with what it needs to be understood."""
    question, best = search.query.question, evidence[0].piece
    chosen = _with_context(best)
    if _COMPARES.search(question):
        chosen += _other_side(search, evidence, chosen)
    if _WANTS_LISTING.search(question):
        chosen += _whole_listing(evidence)
    wanted = [
        item.piece
        for item in evidence
        if item.chance
        > (_MIN_CHANCE if item.piece.passage.headings == best.passage.headings else _MIN_CHANCE_ELSEWHERE)
    ]
    if _is_broad(question, best.passage):
        wanted += [
            piece
            for piece in pieces_of(best.passage)
            if piece.block.kind != "heading" and not piece.is_solution
        ]
    for piece in wanted:
        longer = list(dict.fromkeys(chosen + _with_context(piece)))
        if _words(longer) <= BUDGET_WORDS and sum(part.is_solution for part in longer) <= _SOLUTION_LINES:
            chosen = longer
    return list(dict.fromkeys(chosen))


def _is_broad(question: str, passage: Passage) -> bool:
    """It only names the section's subject: "explain KV cache"."""
    return set(terms(question)) <= set(terms(f"{passage.section} work idea mean basics"))


def _with_context(piece: Piece) -> list[Piece]:
    siblings = [other for other in pieces_of(piece.passage) if other.place[0] == piece.place[0]]
    if piece.block.kind == "code" and not piece.is_solution:
        # Half of a template, a worked example or a short listing would mislead.
        is_program = piece.block.opener == "python" and not all(p.text.startswith("#") for p in siblings)
        limit = _SHORT_LISTING_WORDS if is_program else 2 * BUDGET_WORDS
        return siblings if _words(siblings) <= limit else [piece]
    if piece.block.kind == "heading":
        return list(pieces_of(piece.passage)[:2])
    if piece.text.rstrip("*").endswith(":") or piece.text.endswith("?") and len(piece.text.split()) < 5:
        following = [other for other in pieces_of(piece.passage) if other.place > piece.place][:1]
        return [piece, *following]
    if piece.block.kind in ("paragraph", "item") and piece.place[1] and _LEANS_ON_PREVIOUS.match(piece.text):
        return [siblings[piece.place[1] - 1], piece]
    return [piece]


def _other_side(search: Search, evidence: list[Evidence], chosen: list[Piece]) -> list[Piece]:
    """For a comparison, the best piece that holds a word of the question that the answer lacks so far."""
    said = set(terms(" ".join(piece.standalone for piece in chosen)))
    missing = set(terms(_COMPARES.sub(" ", search.query.question))) - said
    for piece in (item.piece for item in evidence if item.piece.block.kind != "heading"):
        if not piece.is_solution and missing & set(terms(piece.standalone)):
            return _with_context(piece)
    return []


def _whole_listing(evidence: list[Evidence]) -> list[Piece]:
    passage = evidence[0].piece.passage
    listings = [
        item.piece.block
        for item in evidence
        if item.piece.passage == passage and item.piece.block.opener == "python"
    ]
    return [piece for piece in pieces_of(passage) if piece.block in listings[:1] and not piece.is_solution]


def _words(pieces: Iterable[Piece]) -> int:
    return sum(len(piece.text.split()) for piece in pieces)


def excerpt(pieces: list[Piece]) -> str:
    """Markdown in the book's order. Pieces from several sections go under their headings."""
    passages = list(dict.fromkeys(piece.passage for piece in pieces))
    several = len({passage.headings for passage in passages}) > 1
    blocks = []
    for passage in passages:
        own = sorted((piece for piece in pieces if piece.passage == passage), key=lambda piece: piece.place)
        if several or own[0].block.kind == "heading":
            blocks.append(Block("paragraph", f"**{passage.heading}**"))
        body = (piece for piece in own if piece.block.kind != "heading")
        blocks += [_shorten(list(group)) for _, group in groupby(body, key=lambda piece: piece.place[0])]
    return join_blocks(blocks)


def _shorten(kept: list[Piece]) -> Block:
    block = kept[0].block
    if len(kept) == len(block.pieces):
        return block
    if block.kind == "table":
        return replace(block, body="\n".join(piece.text for piece in kept))
    parts = [block.label] if block.label and kept[0].place[1] else []
    for before, piece in zip([None, *kept], kept, strict=False):
        if (piece.place[1] > before.place[1] + 1) if before else parts:
            parts.append(re.split(r"\S", piece.text)[0] + "# …" if block.kind == "code" else "…")
        parts.append(piece.text)
    return replace(block, body=dedent("\n".join(parts)) if block.kind == "code" else " ".join(parts))
