"""From the topic that a learner names for a quiz to the passages that it stands for."""

import re

from tutor.answering.contents import plain_words
from tutor.answering.coverage import is_covered
from tutor.answering.evidence import weigh
from tutor.answering.sections import find_document, find_section, spelt_out
from tutor.errors import TutorError
from tutor.ingest.book import DOCUMENTS
from tutor.records import Passage
from tutor.retrieval.index import Index
from tutor.retrieval.search import Searcher

_OWN_MATERIAL = re.compile(r"(my )?(own |added )?(notes|material|files|documents|sources)")
_EVERYTHING = re.compile(r"|everything|anything|all|(the )?(whole )?book")
_FROM_MEMORY = re.compile(r"\s*\b(from memory|prompts)\b", re.I)
_SECTION_LABEL = re.compile(r"(s|step|option) ?\w\d?", re.I)


def is_everything(topic: str) -> bool:
    return bool(_EVERYTHING.fullmatch(plain_words(topic)))


def names_in(topic: str) -> list[str]:
    """Each section or subject: "S1-S3" has three."""
    return spelt_out(_FROM_MEMORY.sub("", topic) or "Step 5")


def passages_on(topic: str, searcher: Searcher) -> list[Passage]:
    if whole := _named(topic, searcher.index):  # a file's or a heading's name may have "and" in it
        return whole
    return [
        passage for name in names_in(topic) for passage in _named(name, searcher.index) or _searched(name, searcher)
    ]


def _named(name: str, index: Index) -> list[Passage]:
    words = plain_words(name)
    if _OWN_MATERIAL.fullmatch(words) and (added := [p for p in index.passages if p.document not in DOCUMENTS]):
        return added
    return find_document(name, index) or find_document(words, index) or find_section(words, index)


def _searched(name: str, searcher: Searcher) -> list[Passage]:
    """The section that best covers a subject."""
    if not _SECTION_LABEL.fullmatch(name) and not _OWN_MATERIAL.fullmatch(plain_words(name)):
        search = searcher.search(name)
        if is_covered(search, evidence := weigh(search, searcher), searcher):
            return [searcher.index.passages[row] for row in searcher.index.section_rows(evidence[0].piece.passage)]
    raise TutorError(
        f"I have no cards on “{name[:80]}”. Name a section (S5, Step 8), a subject, or a file that you added."
    )
