"""The model-labelled data that goes with the book."""

import re

from rapidfuzz import fuzz, process

from tutor.config import EVAL, INDEXES
from tutor.evaluation.questions import read_questions
from tutor.ingest.book import EDITORS_NOTE, bare, load_book
from tutor.retrieval.index import book_texts
from tutor.retrieval.vectors import index_name
from tutor.training.scorers import tuning_questions

BOOK = load_book()


def section_text(heading):
    return bare(heading + "".join(passage.text for passage in BOOK.passages if passage.heading == heading))


def test_every_quotation_is_in_its_section():
    quotations = [(card.section, quote) for card in BOOK.cards for quote in card.support]
    quotations += [(gap.section, gap.mention) for gap in BOOK.gaps if gap.mention]
    assert [quote for section, quote in quotations if bare(quote) not in section_text(section)] == []


def test_every_section_with_text_has_cards():
    empty = {p.heading for p in BOOK.passages if p.text.startswith(EDITORS_NOTE) and "\n" not in p.text}
    assert {passage.heading for passage in BOOK.passages} - empty == {card.section for card in BOOK.cards}
    assert len({card.id for card in BOOK.cards}) == len(BOOK.cards)


def test_no_evaluation_question_is_indexed_or_tuned_on():
    def plain(text):
        return re.sub(r"[\W_]+", " ", text.lower()).strip()

    seen = [*book_texts(BOOK), *(question.question for question in tuning_questions())]
    asked = [question.question for name in ("dev", "heldout") for question in read_questions(EVAL / f"{name}.jsonl")]
    closest = process.cdist(asked, seen, scorer=fuzz.ratio, processor=plain, score_cutoff=90).max(axis=1)
    assert [question for question, likeness in zip(asked, closest, strict=True) if likeness] == []


def test_the_shipped_index_matches_the_corpus():
    assert [path.name for path in INDEXES.glob("*.npz")] == [index_name(book_texts(BOOK))], "run `make index`"
