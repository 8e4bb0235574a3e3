"""Chooses the cards for a quiz: those that are due, then new ones, spread over the topic's sections."""

import random
import re
from collections.abc import Callable, Iterable
from itertools import chain, islice, zip_longest
from pathlib import Path

from tutor.errors import TutorError
from tutor.ingest.book import DOCUMENTS
from tutor.records import Passage
from tutor.retrieval.search import Searcher
from tutor.study import topics
from tutor.study.blanks import blank_cards, card_prefix, prefix_of
from tutor.study.cards import QuizCard, book_cards, is_fair, section_of
from tutor.study.reviews import Standing, standings

_PASSAGES_READ = 200
"""Of added material, for one quiz: making cards from a whole book would be slow."""


class Deck:
    def __init__(
        self, searcher: Callable[[], Searcher], standings: dict[str, Standing], seed: int | None = None
    ) -> None:
        self._searcher, self._standings, self._chance = searcher, standings, random.Random(seed)

    def on_topic(self, topic: str, count: int) -> list[QuizCard]:
        if topics.is_everything(topic):
            due = find_cards([name for name, one in self._standings.items() if one.is_due], self._searcher)
            return self._draw([*due, *(card for card in book_cards().values() if not card.reveals_solution)], count)
        passages = topics.passages_on(topic, self._searcher())
        return self.on_passages(passages, count, named=" ".join(topics.names_in(topic)))

    def on_passages(self, passages: list[Passage], count: int, named: str = "") -> list[QuizCard]:
        headings = {passage.heading for passage in passages if passage.document in DOCUMENTS}
        cards = [card for card in book_cards().values() if card.passage.heading in headings and _may_ask(card, named)]
        added = [passage for passage in passages if passage.document not in DOCUMENTS]
        self._chance.shuffle(added)
        due = {prefix_of(name) for name, one in self._standings.items() if one.is_due}
        for passage in sorted(added, key=lambda passage: card_prefix(passage) not in due)[:_PASSAGES_READ]:
            cards += blank_cards(passage, self._searcher().index.keywords)
        if drawn := self._draw(cards, count):
            return drawn
        raise TutorError("That part has nothing that I can make a question from.")

    def _draw(self, cards: Iterable[QuizCard], count: int) -> list[QuizCard]:
        by_id = {card.id: card for card in cards if is_fair(card)}
        seen = [by_id[name] for name in self._standings if name in by_id]
        due = [card for card in seen if self._standings[card.id].is_due]
        new = [card for card in by_id.values() if card.id not in self._standings]
        return list(islice(dict.fromkeys([*due, *self._spread(new), *seen]), count))

    def _spread(self, cards: list[QuizCard]) -> list[QuizCard]:
        """Shuffled, and from each section in turn. Step 5's prompts keep the book's order and come first."""
        prompts = [card for card in cards if not card.from_book]
        shuffled = self._chance.sample(cards, len(cards))
        groups: dict[str, list[QuizCard]] = {section_of(card.passage): [] for card in shuffled}
        for card in [*prompts, *(card for card in shuffled if card.from_book)]:
            groups[section_of(card.passage)].append(card)
        return [card for card in chain.from_iterable(zip_longest(*groups.values())) if card]


def _may_ask(card: QuizCard, named: str) -> bool:
    """A card that shows a line of the capstone's solution is asked only if the learner named its option."""
    option = card.passage.heading[: len("Option A")]
    return not card.reveals_solution or bool(re.search(rf"\b{option}\b", named, re.I))


def live_standings(home: Path, searcher: Callable[[], Searcher]) -> dict[str, Standing]:
    """Only for cards that can still be asked."""
    stored = standings(home)
    return {card.id: stored[card.id] for card in find_cards(list(stored), searcher)}


def find_cards(names: list[str], searcher: Callable[[], Searcher]) -> list[QuizCard]:
    """Cards whose material has been removed or changed are left out."""
    cards = dict(book_cards())
    if prefixes := {prefix_of(name) for name in names if name not in cards}:
        index = searcher().index
        for passage in index.passages:
            if passage.document not in DOCUMENTS and card_prefix(passage) in prefixes:
                cards |= {card.id: card for card in blank_cards(passage, index.keywords)}
    return [cards[name] for name in names if name in cards]
