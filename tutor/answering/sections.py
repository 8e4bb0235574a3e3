"""Finds parts of the material by the names that learners give them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tutor.ingest.book import DOCUMENTS, bare, short_title
from tutor.records import Passage
from tutor.retrieval.index import Index

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"]
_OWN_FILE = re.compile(
    r"(?:the|my|this) (?:(pdf|epub|docx)|file|document|paper|notes)(?: (?:that )?i (?:just )?(?:added|uploaded))?"
)
_IN_WORDS = re.compile(rf"\b(step|section) ({'|'.join(_NUMBERS)})\b", re.I)
_RANGE = re.compile(r"\b(s|step|section)s? ?(\d\d?) ?(?:-|–|to|through) ?(?:s|step|section)? ?(\d\d?)\b", re.I)
_SERIES = re.compile(r"\b(s|step|section|option)s? ?((?:(?:\d\d?|[a-d])\b(?:,? and |, ?| & )?)+)", re.I)


def find_section(name: str, index: Index) -> list[Passage]:
    """The passages under the heading with this label ("S7", "step 8") or title."""
    wanted = bare(re.sub(r"^(the )?(section )?| section$", "", name))
    found = [passage for passage in index.passages if any(wanted in _names(heading) for heading in passage.headings)]
    return [passage for passage in found if passage.document == found[0].document]


@lru_cache(maxsize=50_000)
def _names(heading: str) -> set[str]:
    label, title = [], heading
    if numbered := re.match(r"(S\d+|Step \d+|Option [A-D])\b\W*(.*)", heading):
        label, title = [numbered[1]], numbered[2]
    return {bare(name) for name in (heading, title, short_title(title), *label)} - {""}


def find_document(name: str, index: Index) -> list[Passage]:
    """By its name, with or without the ending. "My pdf" will do where the learner has added only one."""
    wanted = {bare(name), bare(re.sub(r"^(the|my) ", "", name, flags=re.I))} - {""}
    named = [one for one in index.documents if wanted & {bare(one), bare(one.rpartition(".")[0])}]
    if not named and (own := _OWN_FILE.fullmatch(name)):
        added = [one for one in index.documents if one not in DOCUMENTS and one.lower().endswith(own[1] or "")]
        named = added if len(added) == 1 else []
    return [passage for passage in index.passages if passage.document in named]


def spelt_out(topic: str) -> list[str]:
    """One name for each part: "S1-S3 and LoRA" gives S1, S2, S3 and LoRA."""

    def series(kind: str, members: Iterable[object]) -> str:
        return "".join(f",{'S' if kind.lower() in ('s', 'section') else kind + ' '}{member}," for member in members)

    topic = _IN_WORDS.sub(lambda match: f"{match[1]} {_NUMBERS.index(match[2].lower()) + 1}", topic)
    topic = _RANGE.sub(lambda match: series(match[1], range(int(match[2]), int(match[3]) + 1)), topic)
    topic = _SERIES.sub(lambda match: series(match[1], re.findall(r"\d+|\b[a-dA-D]\b", match[2])), topic)
    return [name.strip() for name in re.split(r"[,;&+]|\band\b|\bthen\b|\bvs\b", topic) if bare(name)] or [topic]


def section_around(passage: Passage, index: Index) -> list[Passage]:
    return [index.passages[row] for row in index.section_rows(passage)]


def section_after(passage: Passage, index: Index) -> list[Passage]:
    """Empty at the end of its document."""
    following = index.passages[max(index.section_rows(passage)) + 1 :][:1]
    return section_around(following[0], index) if following and following[0].document == passage.document else []
