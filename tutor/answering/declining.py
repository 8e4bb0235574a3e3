"""Says where the book stops, and offers the nearest sections."""

import re

import numpy as np

from tutor.answering.coverage import is_named
from tutor.answering.evidence import pieces_of, quotes
from tutor.records import Gap, Passage, Reply, Source
from tutor.retrieval.index import Index
from tutor.retrieval.scope import PAGE
from tutor.retrieval.search import Search

_NEAREST = 3
# A specific reason is itself a claim about the book, so it needs a close match.
_RELATED = 0.3
_CLOSE_WHEN_NAMED = 0.5
_CLOSE = 0.68


def is_out_of_reach(search: Search, index: Index) -> bool:
    """It asks for a page of the main book, or for a section that has no text."""
    best = search.hits[0].passage
    return best in index.book.passages and (bool(PAGE.search(search.query.question)) or _is_empty(best))


def _is_empty(passage: Passage) -> bool:
    return len(pieces_of(passage)) == 1  # only its heading


def decline(search: Search, index: Index) -> Reply:
    gap = _matching_gap(search, index)
    mention = _mention(gap, index) if gap and gap.kind != "unanswered" else None
    is_in_main_book = gap.kind == "main_book" if gap else bool(PAGE.search(search.query.question))
    parts = [_reason(gap, search.query.question)]
    if index.has_added:
        parts[0] += " I found no answer in your own material either."
    elif is_in_main_book:
        parts[0] += " If you own it, add it under Sources, or with `tutor add`."
    if mention:
        parts.append(f"The text says only:\n\n> {mention[1]}")
    cited = [mention[0]] if mention else []
    # The later stages look for an answer, so among passages that have none their order is noise.
    near = [passage for passage in [*_beside(gap, index), *search.rankings["vectors"]] if not _is_empty(passage)]
    nearest = list(dict.fromkeys(passage.heading for passage in near))[:_NEAREST]
    parts.append("The nearest sections are:\n\n" + "\n".join(f"- {heading}" for heading in nearest))
    others = [source for source in search.sources if not cited or source.passage != cited[0].passage]
    return Reply(
        "\n\n".join(parts),
        declined=True,
        sources=(*cited, *others)[: len(search.sources)],
        suggestions=tuple(f"Show me {heading}" for heading in nearest),
    )


def _beside(gap: Gap | None, index: Index) -> list[Passage]:
    """The gap's own section or, if that is empty, its neighbours."""
    own = [passage for passage in index.book.passages if gap and passage.heading == gap.section]
    if own and _is_empty(own[0]):
        return [passage for passage in index.book.passages if passage.headings[0] == own[0].headings[0]]
    return own


def _reason(gap: Gap | None, question: str) -> str:
    match gap:
        case Gap(kind="main_book"):
            return f"That is in the main book ({gap.where}), which I do not have."
        case Gap(kind="named"):
            return f"The book names {gap.topic} but does not explain it."
        case Gap(kind="empty"):
            return f"The book does not cover that: its section “{gap.section}” is empty of prose."
        case Gap(kind="unanswered"):
            return f"The book does not cover that: “{gap.section}” leaves such questions for you to answer."
    if page := PAGE.search(question):
        return f"Page {page[1]} is in the main book, which I do not have."
    return "The book does not cover that, so I will not guess."


def _matching_gap(search: Search, index: Index) -> Gap | None:
    if not index.book.gaps:
        return None
    similarity = search.query.gap_similarity
    if _is_empty(best := search.hits[0].passage):
        near = (gap for gap, closeness in zip(index.book.gaps, similarity, strict=True) if closeness > _RELATED)
        return next((gap for gap in near if gap.kind == "empty" and gap.section == best.heading), None)
    if page := PAGE.search(search.query.question):
        return next((gap for gap in index.book.gaps if page[1] in re.findall(r"\d{3}", gap.where)), None)
    close = [index.book.gaps[row] for row in np.argsort(-similarity)[:_NEAREST] if similarity[row] > _CLOSE_WHEN_NAMED]
    if named := [gap for gap in close if is_named(gap, search.query.question)]:
        return next((gap for gap in named if gap.kind not in ("absent", "detail", "off_topic")), None)
    gap = index.book.gaps[int(similarity.argmax())]
    return gap if similarity.max() > _CLOSE and gap.kind in ("main_book", "empty", "unanswered") else None


def _mention(gap: Gap, index: Index) -> tuple[Source, str] | None:
    for passage in index.book.passages:
        for piece in pieces_of(passage) if gap.mention and passage.heading == gap.section else ():
            if piece.block.kind in ("paragraph", "item") and quotes(gap.mention, piece):
                return Source(passage, support=(piece.text,)), piece.text
    return None
