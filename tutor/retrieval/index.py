"""All that search needs to know about the material."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from tutor.ingest.book import Book, bare
from tutor.models.encoders import Embedder
from tutor.records import Card, Gap, Passage, Report
from tutor.retrieval.keywords import KeywordIndex
from tutor.retrieval.spelling import Speller
from tutor.retrieval.terms import terms
from tutor.retrieval.vectors import cached_vectors


def searchable(passage: Passage) -> str:
    return f"{passage.section}\n{passage.text}"


def phrasings(entry: Card | Gap) -> list[str]:
    return [entry.question, *entry.asks] if isinstance(entry, Card) else entry.asks


def book_texts(book: Book) -> list[str]:
    """All that is embedded for the built-in book: passages, then the cards' questions, then the gaps'."""
    entries: list[Card | Gap] = [*book.cards, *book.gaps]
    return [*map(searchable, book.passages), *(ask for entry in entries for ask in phrasings(entry))]


class QuestionBank:
    """Study cards or gaps, matched against a question by meaning and by words."""

    def __init__(self, entries: Sequence[Card | Gap], vectors: np.ndarray) -> None:
        self.vectors = vectors
        self.sizes = [len(phrasings(entry)) for entry in entries]
        self._starts = np.cumsum([0, *self.sizes[:-1]])
        asks = [[terms(ask) for ask in phrasings(entry)] for entry in entries]
        self.terms = [list(chain.from_iterable(own)) for own in asks]
        self._asks = [[set(ask) for ask in own] for own in asks]
        self.keywords = KeywordIndex(self.terms)
        self.term_counts = Counter(term for entry in self.terms for term in entry)
        centres = np.add.reduceat(vectors, self._starts)
        self._centres = centres / np.linalg.norm(centres, axis=1, keepdims=True)

    def similarity(self, vector: np.ndarray) -> np.ndarray:
        """For each entry: half its closest phrasing, half the gist of them all."""
        closest = np.maximum.reduceat(np.einsum("ij,j->i", self.vectors, vector), self._starts)
        return (closest + np.einsum("ij,j->i", self._centres, vector)) / 2

    def same_words(self, wanted: list[str], entries: Iterable[int]) -> float:
        """The best overlap (Jaccard) between the terms and any one phrasing of these entries."""
        own = set(wanted)
        return max(len(own & ask) / (len(own | ask) or 1) for entry in entries for ask in self._asks[entry])


class Index:
    """The book's passages come first, then any others, which have no cards."""

    def __init__(
        self,
        book: Book,
        vectors: np.ndarray,
        use_cards: bool,
        added: Sequence[tuple[Passage, np.ndarray]] = (),
    ) -> None:
        self.book = book
        self.use_cards = use_cards
        self.passages = [*book.passages, *(passage for passage, _ in added)]
        ends = np.cumsum([len(book.passages), sum(len(phrasings(card)) for card in book.cards)])
        passage_vectors, card_vectors, gap_vectors = np.split(vectors, ends)
        self.vectors = np.vstack([passage_vectors, *(vector for _, vector in added)], dtype=np.float32)
        self.keywords = KeywordIndex([terms(searchable(passage)) for passage in self.passages])
        self.cards = QuestionBank(book.cards, card_vectors)
        self.gaps = QuestionBank(book.gaps, gap_vectors)
        self.cards_of = {passage: _cards_of(passage, book.cards) for passage in book.passages if use_cards}
        written = book_texts(book) if use_cards else list(map(searchable, book.passages))
        self.speller = Speller([*written, *(passage.text for passage, _ in added)])

    @classmethod
    def of_book(cls, book: Book, embedder: Embedder, folder: Path, use_cards: bool, report: Report) -> "Index":
        return cls(book, cached_vectors(book_texts(book), embedder, folder, report), use_cards)


def _cards_of(passage: Passage, cards: list[Card]) -> list[int]:
    text = bare(passage.text)
    return [
        number
        for number, card in enumerate(cards)
        if card.section == passage.heading and any(bare(quote) in text for quote in card.support)
    ]
