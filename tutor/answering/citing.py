"""Turns a draft into a reply: its sources, its errata, and what it must say of missing or folded text."""

import re
from dataclasses import replace

from tutor.answering.answerer import Draft
from tutor.answering.evidence import Piece, quotes
from tutor.ingest.blocks import Block, join_blocks, passage_blocks
from tutor.ingest.book import Book, bare
from tutor.records import Erratum, Passage, Reply, Source

SHOW_REFERENCE = "show the reference"


def cite(draft: Draft, found: tuple[Source, ...], book: Book, explain_fold: bool = True) -> Reply:
    by_passage = {source.passage: source for source in found}
    for passage in dict.fromkeys(piece.passage for piece in draft.support):
        support = tuple(piece.text for piece in draft.support if piece.passage == passage)
        errata = tuple(erratum.note for erratum in errata_of(passage, book))
        by_passage[passage] = replace(by_passage.get(passage, Source(passage)), support=support, errata=errata)
    folded = any(piece.passage.holds_solution for piece in draft.support)
    remarks = [_main_book_remark(draft.support, book)]
    if folded and explain_fold:
        remarks.append(f"*Write your own first (Step 2). For the whole listing, say “{SHOW_REFERENCE}”.*")
    return Reply(
        "\n\n".join(filter(None, [draft.text, *remarks])),
        answerer=draft.answerer,
        sources=tuple(by_passage.values()),
        errata=_errata_touched(draft.support, book),
        notice=draft.notice,
        draft=draft.written,
    )


def errata_of(passage: Passage, book: Book) -> list[Erratum]:
    here = [erratum for erratum in book.errata if erratum.section == passage.heading and passage in book.passages]
    return [erratum for erratum in here if bare(erratum.quote) in bare(passage.text)]


def _errata_touched(support: list[Piece], book: Book) -> tuple[str, ...]:
    """Those about a paragraph, row or line that the answer draws on. The rest go with the citation."""
    notes = (
        erratum.note
        for piece in support
        for erratum in errata_of(piece.passage, book)
        if bare(erratum.quote) in bare(piece.text if piece.block.kind in ("table", "code") else piece.block.body)
    )
    return tuple(dict.fromkeys(notes))


def _main_book_remark(support: list[Piece], book: Book) -> str:
    places = {
        gap.where
        for gap in book.gaps
        if gap.where and gap.mention and re.search(r"Project|p\.|Step", gap.where)
        for piece in support
        if piece.passage.heading == gap.section and quotes(gap.mention, piece)
    }
    exact = sorted(place for place in places if not any(other.startswith(f"{place},") for other in places))
    return f"*In the main book, which I do not have: {'; '.join(exact)}.*" if exact else ""


def without_solution(passage: Passage) -> str:
    """The passage's text, with a capstone solution left out."""
    if not passage.holds_solution:
        return passage.text
    stand_in = Block("paragraph", f"*(The listing is folded. Write your own first, then say “{SHOW_REFERENCE}”.)*")
    return join_blocks([stand_in if block.kind == "code" else block for block in passage_blocks(passage.text)])
