"""All that search needs to know about the material."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from tutor.errors import TutorError
from tutor.ingest.book import Book, bare
from tutor.records import Card, Gap, Passage
from tutor.retrieval.question_bank import QuestionBank, phrasings
from tutor.retrieval.spelling import Speller
from tutor.retrieval.words import index_words


def book_texts(book: Book) -> list[str]:
    """All that is embedded for the built-in book: passages, then the cards' questions, then the gaps'."""
    entries: list[Card | Gap] = [*book.cards, *book.gaps]
    return [*(passage.searchable for passage in book.passages), *(ask for e in entries for ask in phrasings(e))]


class Index:
    """The book's passages come first, then any that the learner added, which have no cards."""

    def __init__(
        self,
        book: Book,
        book_vectors: np.ndarray,
        use_cards: bool = True,
        added: Sequence[Passage] = (),
        added_vectors: np.ndarray | None = None,
        cache: Path | None = None,
    ) -> None:
        self.book = book
        self.passages = [*book.passages, *added]
        ends = np.cumsum([len(book.passages), sum(len(phrasings(card)) for card in book.cards)])
        own_vectors, card_vectors, gap_vectors = np.split(book_vectors, ends)
        self.vectors = own_vectors if added_vectors is None else np.vstack([own_vectors, added_vectors])
        self.keywords, word_counts = index_words([passage.searchable for passage in self.passages], cache)
        self.cards = QuestionBank(book.cards, card_vectors)
        self.gaps = QuestionBank(book.gaps, gap_vectors)
        self.cards_of = {passage: _cards_of(passage, book.cards) for passage in book.passages if use_cards}
        asks = book_texts(book)[len(book.passages) :] if use_cards else []
        self.speller = Speller(asks, word_counts)
        self.documents: dict[str, list[int]] = defaultdict(list)
        for row, passage in enumerate(self.passages):
            self.documents[passage.document].append(row)

    @classmethod
    def of_passages(cls, passages: Sequence[Passage], vectors: np.ndarray) -> "Index":
        """Without the built-in book."""
        return cls(Book([], [], [], []), vectors[:0], False, passages, vectors)

    @property
    def has_added(self) -> bool:
        return len(self.passages) > len(self.book.passages)

    def is_unknown(self, term: str) -> bool:
        """Neither the material nor any study card's question has it."""
        return term not in self.keywords and term not in self.cards.keywords

    def section_rows(self, passage: Passage) -> list[int]:
        rows = self.documents.get(passage.document, [])
        return [row for row in rows if self.passages[row].headings == passage.headings]

    def document_named(self, name: str) -> str:
        """The one document whose shown name is `name`, or ends with it, or is the end of it."""
        wanted = "/" + name.replace("\\", "/").lower()
        names = {document: f"/{document.lower()}" for document in self.documents}
        found = [document for document, shown in names.items() if shown.endswith(wanted) or wanted.endswith(shown)]
        found = [name] if name in names else found
        if len(found) > 1:
            raise TutorError(f"Several sources are called {name}: {', '.join(found[:10])}. Give more of the path.")
        if not found:
            raise TutorError(f"There is no source called {name}. `tutor sources` lists them.")
        return found[0]


def _cards_of(passage: Passage, cards: list[Card]) -> list[int]:
    text = bare(passage.heading + passage.text)
    return [
        number
        for number, card in enumerate(cards)
        if card.section == passage.heading and any(bare(quote) in text for quote in card.support)
    ]
