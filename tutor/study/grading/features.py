"""What the models and the word comparisons make of an answer, as the named features that the scorers weigh."""

import re
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from tutor.models.loader import Models
from tutor.retrieval.scorers import Features
from tutor.study.cards import QuizCard
from tutor.study.grading import swaps
from tutor.study.grading.near_copies import stand_ins
from tutor.study.grading.numbers import numbers_in, unmatched
from tutor.study.grading.points import WordVectors, judge_points, new_words
from tutor.study.grading.rules import closest_other_key
from tutor.study.notation import plain
from tutor.study.words import NEGATION, forms, opposite, overlap, words

_IN_ORDER = re.compile(r"\border\b|\bthen\b")


@dataclass(frozen=True)
class Weighed:
    features: Features
    made: list[float]
    """For each point, from 0 to 1: how surely the answer makes it."""


def weigh(answer: str, card: QuizCard, models: Models) -> Weighed:
    compared = _Comparison(answer, card, models)
    features = compared.completeness() | compared.meaning() | compared.wording() | compared.order()
    return Weighed({name: float(value) for name, value in features.items()}, compared.judged.made.tolist())


class _Comparison:
    def __init__(self, answer: str, card: QuizCard, models: Models) -> None:
        self.answer, self.card, self.models = answer, card, models
        self.question, self.key, self.mistake = plain(card.question), plain(card.key), plain(card.mistake)
        self.points = [plain(point.text) for point in card.points]
        self.everything = " . ".join([self.key, *map(plain, card.wordings)])
        self.vectors = WordVectors([answer, self.question, self.everything], models.embedder())
        self.judged = judge_points(answer, card, self.vectors, models)
        self.expected = "; ".join(self.judged.closest)  # the key, worded as near to the answer as the card allows
        self.keys = (self.key, " ".join(self.points), self.expected)
        # Near 1 for an answer in the card's own words. There, a missing or moved word is no mere change of wording.
        self.familiar = self.vectors.share_found(answer, f"{self.everything} {self.question}", self.question)

    def completeness(self) -> dict[str, float]:
        judged = self.judged
        said, wanted = (1 + len(new_words(text, self.question)) for text in (self.answer, self.expected))
        return {
            "words of the weakest point": judged.found.min(),
            "copies, but leaves a word out": self.familiar**3 * (1 - judged.found.min()),
            "weakest point": judged.made.min(),
            "points follow, with the question": _log_odds(judged.follows_in_context).min(),
            "points follow": _log_odds(judged.follows).min(),
            "a point is contradicted": _log_odds(judged.contradicted).max(),
            "too short": min(0, np.log(said / wanted)),
            "strongest point": judged.made.max(),
            "some point follows": _log_odds(np.maximum(judged.follows, judged.follows_in_context)).max(),
        }

    def meaning(self) -> dict[str, float]:
        answer, texts = self.answer, (self.key, self.expected, self.mistake)
        # Here the answer is the claim. The first two of each are for the key, and the last is for the mistake.
        backed, denied = self.models.entailer().judge([(f"{self.question} {text}", answer) for text in texts])
        own, *others = self.models.embedder().embed([answer, *texts])
        to_key, to_expected, to_mistake = (float(own @ other) for other in others)
        replaces = self._replacement()
        return {
            "follows from the key": _log_odds(backed[:2]).mean(),
            "contradicts the key": _log_odds(denied[:2]).mean(),
            "follows from the mistake": _log_odds(backed[2]),
            "closer to the key than the mistake": max(to_key, to_expected) - to_mistake,
            "replaces a word": replaces,
            "replaces a word, and does not follow": replaces * (1 - backed[:2].max()) > 0.3,
        }

    def wording(self) -> dict[str, float]:
        answer = self.answer
        only_in_mistake = _grams(self.mistake) - _grams(f"{self.everything} {self.question}")
        to_own_key = max(overlap(set(forms(answer)), set(forms(key))) for key in self.keys)
        return {
            "words of the mistake": len(_grams(answer) & only_in_mistake) / (len(_grams(answer)) or 1),
            "closer to another key": max(0, closest_other_key(answer, self.card) - to_own_key),
            "lacks a number": bool(unmatched(numbers_in(self.expected), numbers_in(f"{answer} ; {self.question}"))),
            "has an opposite": _has_opposite(answer, self.everything) and _has_opposite(answer, self.key),
            "adds a negation": bool(NEGATION.search(answer)) and not NEGATION.search(self.everything),
        }

    def order(self) -> dict[str, float]:
        answer, versions = self.answer, (self.points, self.judged.closest)
        reversed_share = min(swaps.reversed_share(answer, key) for key in self.keys)
        wordings = [" ".join(map(plain, point.all_wordings)) for point in self.card.points]
        return {
            "exchanges two points": self.familiar**2 * any(swaps.exchanges(answer, texts) for texts in versions),
            "mixes points": self.familiar**2 * all(swaps.interleaved(answer, texts) for texts in versions),
            "crosses subjects": min(2, swaps.crossed(answer, wordings, self.question)),
            "reorders the key's words": reversed_share if self.familiar > 0.9 else 0,
            "wrong order": reversed_share if _IN_ORDER.search(f"{self.question} {self.everything}") else 0,
        }

    def _replacement(self) -> float:
        """How unlike a needed word of the key is the word that stands in its place. 0 if none does."""
        needed = set(forms(" ".join(self.points))) - set(forms(self.answer)) - set(forms(self.question))
        allowed = forms(" . ".join(map(plain, self.card.wordings)))
        vector = {form: self.vectors[word] for word, form in words(self.everything) + words(self.answer)}
        texts = {self.key, *self.points, *self.judged.closest}
        changes = {pair for text in texts for pair in stand_ins(self.answer, text)}
        unlike = [1 - vector[old] @ vector[new] for old, new in changes if old in needed and new not in allowed]
        return max(unlike, default=0)


def _has_opposite(answer: str, key: str) -> bool:
    """Whether the answer lacks a word of the key and has its opposite, as "lower" for "higher"."""
    said, wanted = set(forms(answer)), set(forms(key))
    return any(opposite(form) in said - wanted for form in wanted - said)


def _grams(text: str) -> set[object]:
    """Its words and its pairs of neighbouring words."""
    return {*forms(text), *pairwise(forms(text))}


def _log_odds(chances: np.ndarray) -> np.ndarray:
    chances = np.clip(chances, 0.001, 0.999)
    return np.log(chances / (1 - chances))
