"""How surely an answer makes each of a card's points: by its words and by entailment."""

from dataclasses import dataclass

import numpy as np

from tutor.models.encoders import Embedder
from tutor.models.loader import Models
from tutor.study.cards import QuizCard
from tutor.study.notation import plain
from tutor.study.words import forms, words

_UNRELATED, _ALIKE = 0.3, 0.8
"""Cosines between two words."""
_BEST_SYNONYM = 0.9


@dataclass(frozen=True)
class Points:
    """Each field has one entry for each point. The numbers run from 0 to 1."""

    closest: list[str]
    """The wording that the answer comes closest to."""
    found: np.ndarray
    """The share of that wording's words that the answer has."""
    follows: np.ndarray
    contradicted: np.ndarray
    follows_in_context: np.ndarray
    """From the question and the answer together, but not from the question alone."""

    @property
    def made(self) -> np.ndarray:
        return np.max([self.found, self.follows, self.follows_in_context], axis=0)


class WordVectors(dict[str, np.ndarray]):
    """A vector for each word of some texts, all embedded in one call."""

    def __init__(self, texts: list[str], embedder: Embedder) -> None:
        distinct = list({word for text in texts for word, _ in words(text)})
        super().__init__(zip(distinct, embedder.embed(distinct), strict=True))

    def share_found(self, text: str, within: str, question: str) -> float:
        """The share of the text's new words that `within` has. A related word counts for part of one."""
        wanted, offered = new_words(text, question), [self[word] for word, _ in words(within)]
        if not wanted or not offered:
            return 0.0
        cosines = (np.array([self[word] for word, _ in wanted]) @ np.array(offered).T).max(axis=1)
        related = np.clip((cosines - _UNRELATED) / (_ALIKE - _UNRELATED), 0, _BEST_SYNONYM)
        related *= [not word[0].isdigit() for word, _ in wanted]  # no number stands in for another
        return float(np.maximum(related, [form in forms(within) for _, form in wanted]).mean())


def new_words(text: str, question: str) -> list[tuple[str, str]]:
    """Its words that the question does not give away, or all of them if it gives all away."""
    return [pair for pair in dict.fromkeys(words(text)) if pair[1] not in forms(question)] or list(words(text))


def judge_points(answer: str, card: QuizCard, vectors: WordVectors, models: Models) -> Points:
    question, points = plain(card.question), [plain(point.text) for point in card.points]
    closest, found = [], []
    for point in card.points:
        given = " ".join([question, *(other for other in points if other != plain(point.text))])
        shares = {text: vectors.share_found(text, answer, given) for text in map(plain, point.all_wordings)}
        closest.append(max(shares, key=shares.__getitem__))
        found.append(shares[closest[-1]])
    judge = models.entailer().judge
    follows, contradicted = judge([(answer, wording) for wording in closest])
    with_question, _ = judge([(f"{question} {answer}", point) for point in points])
    from_question, _ = judge([(question, point) for point in points])
    return Points(closest, np.array(found), follows, contradicted, with_question * (1 - from_question))
