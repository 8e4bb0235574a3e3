"""Chooses the cards for a quiz: those that are due, then new ones, spread over the topic's sections."""

import random
import re
from collections.abc import Callable, Iterable
from itertools import chain, islice, zip_longest
from pathlib import Path

from tutor.answering.contents import plain_words
from tutor.answering.coverage import is_covered
from tutor.answering.evidence import weigh
from tutor.answering.sections import find_document, find_section, spelt_out
from tutor.errors import TutorError
from tutor.ingest.book import DOCUMENTS
from tutor.records import Passage
from tutor.retrieval.search import Searcher
from tutor.study.blanks import blank_cards, card_prefix
from tutor.study.cards import QuizCard, book_cards, is_fair, section_of
from tutor.study.reviews import Standing, standings

_OWN_MATERIAL = re.compile(r"(my )?(own |added )?(notes|material|files|documents|sources)")
_EVERYTHING = re.compile(r"|everything|anything|all|(the )?(whole )?book")
_PASSAGES_READ = 200


class Deck:
    def __init__(
        self, searcher: Callable[[], Searcher], standings: dict[str, Standing], seed: int | None = None
    ) -> None:
        self._searcher, self._standings, self._chance = searcher, standings, random.Random(seed)

    def on_topic(self, topic: str, count: int) -> list[QuizCard]:
        if _EVERYTHING.fullmatch(plain_words(topic)):
            due = find_cards([name for name, one in self._standings.items() if one.is_due], self._searcher)
            return self._draw([*due, *(card for card in book_cards().values() if not card.reveals_solution)], count)
        names = spelt_out(re.sub(r"\s*\b(from memory|prompts)\b", "", topic, flags=re.I) or "Step 5")
        passages = self._named(topic) or [p for name in names for p in self._named(name) or self._searched(name)]
        return self.on_passages(passages, count, options=" ".join(names).lower())

    def on_passages(self, passages: list[Passage], count: int, options: str = "") -> list[QuizCard]:
        """A card that shows a line of the capstone's solution is asked only if `options` names its option."""
        headings = {passage.heading for passage in passages if passage.document in DOCUMENTS}
        cards = [
            card
            for card in book_cards().values()
            if card.passage.heading in headings
            and (not card.reveals_solution or re.search(rf"\b{card.passage.heading[:8].lower()}\b", options))
        ]
        added = [passage for passage in passages if passage.document not in DOCUMENTS]
        self._chance.shuffle(added)
        due = {name.rsplit("-", 2)[0] for name, one in self._standings.items() if one.is_due}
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
        groups: dict[str, list[QuizCard]] = {}
        for card in self._chance.sample(cards, len(cards)):
            groups.setdefault(section_of(card.passage), []).append(card)
        prompts = [card for card in cards if not card.from_book]
        ordered = [
            sorted(own, key=lambda c: len(prompts) if c.from_book else prompts.index(c)) for own in groups.values()
        ]
        return [card for card in chain.from_iterable(zip_longest(*ordered)) if card]

    def _named(self, name: str) -> list[Passage]:
        index, words = self._searcher().index, plain_words(name)
        if _OWN_MATERIAL.fullmatch(words) and (added := [p for p in index.passages if p.document not in DOCUMENTS]):
            return added
        return find_document(name, index) or find_document(words, index) or find_section(words, index)

    def _searched(self, name: str) -> list[Passage]:
        searcher = self._searcher()
        if not re.fullmatch(r"(s|step|option) ?\w\d?", name, re.I) and not _OWN_MATERIAL.fullmatch(plain_words(name)):
            search = searcher.search(name)
            if is_covered(search, evidence := weigh(search, searcher), searcher):
                best = evidence[0].piece.passage
                return [
                    p for p in searcher.index.passages if (p.document, p.headings) == (best.document, best.headings)
                ]
        raise TutorError(
            f"I have no cards on “{name[:80]}”. Name a section (S5, Step 8), a subject, or a file that you added."
        )


def live_standings(home: Path, searcher: Callable[[], Searcher]) -> dict[str, Standing]:
    """Only for cards that can still be asked."""
    stored = standings(home)
    return {card.id: stored[card.id] for card in find_cards(list(stored), searcher)}


def find_cards(names: list[str], searcher: Callable[[], Searcher]) -> list[QuizCard]:
    """Cards whose material has been removed or changed are left out."""
    cards = dict(book_cards())
    if prefixes := {name.rsplit("-", 2)[0] for name in names if name not in cards}:
        index = searcher().index
        for passage in index.passages:
            if passage.document not in DOCUMENTS and card_prefix(passage) in prefixes:
                cards |= {card.id: card for card in blank_cards(passage, index.keywords)}
    return [cards[name] for name in names if name in cards]
