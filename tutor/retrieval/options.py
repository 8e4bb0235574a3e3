"""The four capstone options read much alike, so search must keep track of which one is meant."""

import re
from collections import defaultdict

from tutor.ingest.book import Book
from tutor.records import Passage
from tutor.retrieval.terms import labels, terms

OPTION = re.compile(r"\boption [a-d]\b", re.I)
_BARE_LETTER = re.compile(r"(?<=[\w,] )(?<![Oo]ption )\b[A-D]\b(?![:.]\w| ?[=(])")


def spell_out_options(question: str, topic_words: str) -> str:
    """Where the capstone is the subject, "A or B" means its options."""
    if not re.search(r"\b(options?|capstone)\b", f"{question} {topic_words}", re.I):
        return question
    return _BARE_LETTER.sub(r"option \g<0>", re.sub(r"\b([Oo]ption)s(?= [A-D]\b)", r"\1", question))


def fits_any_option(question: str, closest_section: str, book: Book) -> bool:
    """It is about an option, but no word says which: "what accuracy should I get?"."""
    if OPTION.search(question) or not OPTION.match(closest_section):
        return False
    used_by: dict[str, set[str]] = defaultdict(set)
    for passage in book.passages:
        for term in terms(passage.searchable) if OPTION.match(passage.heading) else ():
            used_by[term].add(passage.heading)
    return not any(used_by[term] == {closest_section} for term in terms(question))


def is_about_another_option(text: str, passage: Passage) -> bool:
    """Option B's accuracy or gradient reads just like an answer about option C's."""
    asked, own = ({label for label in labels(one) if label.startswith("option")} for one in (text, passage.heading))
    return bool(asked and own) and not asked & own
