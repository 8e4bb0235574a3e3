"""Replies that show a part of the material as it stands: a section, its summary, a listing or a table."""

import re
from dataclasses import replace
from itertools import groupby

from tutor.answering.answerer import Draft
from tutor.answering.citing import SHOW_REFERENCE, cite, without_solution
from tutor.answering.evidence import Piece, pieces_of, quotes
from tutor.answering.excerpt import excerpt
from tutor.answering.sections import find_section
from tutor.ingest.book import bare
from tutor.records import Passage, Reply
from tutor.retrieval.index import Index
from tutor.retrieval.query import Topic
from tutor.retrieval.terms import terms

_MAX_SHOWN_PASSAGES = 16
_ADVICE = ("**Why:**", "**If it fails:**")
_GOES_ON = "*There is more than I show at once. Ask for a smaller part, or open a citation to read on.*"


def summary(passages: list[Passage], index: Index) -> Reply:
    sections = [list(group) for _, group in groupby(passages[:_MAX_SHOWN_PASSAGES], key=lambda p: p.headings)]
    parts: list[str] = []
    support: list[Piece] = []
    for section in sections:
        gist = _gist(section, index, 2 if len(sections) > 1 else 6)
        parts += [f"**{section[0].heading}**", excerpt(gist) if gist else without_solution(section[0])]
        support += gist or pieces_of(section[0])[:1]
    parts += [_GOES_ON] * (len(passages) > _MAX_SHOWN_PASSAGES)
    return cite(Draft("\n\n".join(parts), "quote", support), (), index.book)


def _gist(section: list[Passage], index: Index, limit: int) -> list[Piece]:
    """What the section's overview cards quote, or else its opening."""
    pieces = [piece for passage in section for piece in pieces_of(passage)[1:] if not piece.is_solution]
    cards = [index.book.cards[card] for passage in section for card in index.cards_of.get(passage, [])]
    overview = [quote for card in cards if card.kind == "overview" for quote in card.support]
    quoted = [piece for piece in pieces if any(quotes(quote, piece) for quote in overview)] or pieces
    blocks = {piece.block for piece in quoted[:limit] if piece.block.kind in ("code", "table")}
    return [piece for piece in pieces if piece in quoted[:limit] or piece.block in blocks]


def show(passages: list[Passage], index: Index, unfold: bool = False) -> Reply:
    shown = passages[:_MAX_SHOWN_PASSAGES]
    parts = []
    for _, section in groupby(shown, key=lambda passage: passage.headings):
        own = list(section)
        parts += [
            f"**{own[0].heading}**",
            *(passage.text if unfold else without_solution(passage) for passage in own),
        ]
    parts += [_GOES_ON] * (len(passages) > len(shown))
    support = [piece for passage in shown for piece in pieces_of(passage) if not piece.is_solution]
    return cite(Draft("\n\n".join(parts), "quote", support), (), index.book, explain_fold=False)


def reference(option: str | None, index: Index, topic: Topic | None) -> Reply:
    heading = f"Option {option}" if option else topic.passage.heading if topic else ""
    if heading.startswith("Option ") and (passages := find_section(heading, index)):
        reply = show(passages, index, unfold=True)
        if any(passage.holds_solution for passage in passages):
            return reply
        return replace(
            reply, text=f"That code is in the main book, which I do not have.\n\n{reply.text}", declined=True
        )
    solved = [passage.heading.partition(" —")[0] for passage in index.passages if passage.holds_solution]
    return Reply(
        f"Which one? The book has reference code for {', '.join(solved)}.",
        suggestions=tuple(f"{SHOW_REFERENCE} for {option}" for option in solved),
    )


def options(index: Index) -> Reply:
    """Step 1's whole table and its advice. The choice is the learner's."""
    pieces = [piece for passage in find_section("step 1", index) for piece in pieces_of(passage)]
    shown = [piece for piece in pieces if piece.block.kind == "table" or piece.block.label in _ADVICE]
    reply = cite(Draft(excerpt(shown), "quote", shown), (), index.book)
    return replace(reply, suggestions=tuple(f"start a project for option {name}" for name in "ABCD"))


def code_named(name: str, index: Index) -> Reply | None:
    """The whole listing that defines this class or function, or the one sentence that gives "the clipping call"."""
    pieces = [piece for passage in index.book.passages if not passage.holds_solution for piece in pieces_of(passage)]
    wanted = bare(re.sub(r"^(code|listing) (for|of) (the )?| (code|class|function|listing|module)$", "", name))
    blocks = [p.block for p in pieces if wanted in map(bare, re.findall(r"^(?:class|def) (\w+)", p.text, re.M))]
    shown = [piece for piece in pieces if piece.block in blocks]
    if not shown and name.endswith(" call"):
        words = set(terms(name.removesuffix(" call")))
        calls = [p for p in pieces if re.search(r"`\w+\.\w+[.(]", p.text) and words <= set(terms(p.text))]
        shown = calls if len(calls) == 1 else []
    return cite(Draft(excerpt(shown), "quote", shown), (), index.book) if shown else None
