"""The path of one question: search, weigh the evidence, decide whether it is covered, answer, cite."""

from collections.abc import Generator
from dataclasses import replace
from threading import Event as Flag

from tutor.answering.answerer import Answerer, Request
from tutor.answering.citing import cite
from tutor.answering.coverage import is_covered
from tutor.answering.declining import decline, is_out_of_reach
from tutor.answering.evidence import Evidence, weigh
from tutor.answering.quote import ASSERTS
from tutor.records import Event, Found, Reply
from tutor.retrieval.search import Search, Searcher

_NOT_AGREEING = "This is what the book says. I have not agreed with what your question assumes: compare the two."


def answer_question(
    search: Search, searcher: Searcher, answerer: Answerer, stop: Flag
) -> Generator[Event, None, Reply]:
    answerable = _answerable(search, searcher)
    if answerable is None:
        reply = decline(search, searcher.index)
    else:
        search, evidence = answerable
        best = evidence[0].piece
        yield Found(tuple(replace(s, support=(best.text,)) for s in search.sources if s.passage == best.passage))
        draft = yield from answerer.answer(Request(search, evidence, stop))
        reply = cite(draft, search.sources, searcher.index.book)
        if ASSERTS.search(search.query.question):
            reply = replace(reply, notice=f"{_NOT_AGREEING} {reply.notice}".strip())
    return replace(reply, searched_for=search.query.text, rankings=search.rankings)


def _answerable(search: Search, searcher: Searcher) -> tuple[Search, list[Evidence]] | None:
    if not is_out_of_reach(search, searcher.index):
        evidence = weigh(search, searcher)
        if is_covered(search, evidence, searcher):
            return search, evidence
    # Where the built-in book stops, the learner's own material may go on.
    added = [hit for hit in search.hits if hit.passage not in searcher.index.book.passages]
    if added and added[0] is not search.hits[0]:
        return _answerable(replace(search, hits=added, names_passage=False), searcher)
    return None
