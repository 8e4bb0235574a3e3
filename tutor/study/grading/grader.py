"""Grades an answer by its meaning: rules for what is never right, then three small scorers."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import OSA

from tutor.models.loader import Models
from tutor.retrieval.scorers import Features, Scorers
from tutor.study.cards import QuizCard
from tutor.study.grading.cleaning import GIVES_UP, plain, tidy
from tutor.study.grading.features import weigh
from tutor.study.grading.numbers import with_numbers_as_in
from tutor.study.grading.rules import fault_of, prepared
from tutor.study.words import NEGATION, forms

MAX_ANSWER_CHARACTERS = 2_000
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_RIGHT = 0.75
"""Above a half, because praising a wrong answer does more harm than a verdict that the learner can overrule."""
_POINT_MADE = 0.7


@dataclass(frozen=True)
class Grade:
    verdict: str
    missed: tuple[str, ...] = ()
    reason: str = ""


class GradingScorers(Scorers):
    """`tutor.training.grading` fits them."""

    def __init__(self, weights: dict[str, dict[str, float]] | None = None) -> None:
        self.weights = weights or json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))

    def verdict(self, features: Features) -> str:
        if self.chance("sound", features) * self.chance("complete", features) >= _RIGHT:
            return "right"
        return "partly" if self.chance("has merit", features) >= 0.5 else "wrong"


def grade(answer: str, card: QuizCard, models: Models) -> Grade:
    points = tuple(point.text for point in card.points)
    if len(answer) > MAX_ANSWER_CHARACTERS:
        return Grade("wrong", points, f"An answer can have at most {MAX_ANSWER_CHARACTERS:,} characters.")
    if card.is_blank:
        return _fills_blank(answer, card)
    answer = prepared(answer, card)
    if answer.lower().rstrip(". ") == prepared(card.key, card).lower().rstrip(". "):
        return Grade("right")
    if fault := fault_of(answer, card):
        return Grade("wrong", points, fault)
    weighed = weigh(answer, card, models)
    verdict = GradingScorers().verdict(weighed.features)
    if (
        verdict == "partly"
        and len(answer.split()) <= 2
        and not set(forms(answer)) & set(forms(" ".join(card.wordings)))
    ):
        verdict = "wrong"  # a stray word is no part of an answer
    if verdict != "partly":
        return Grade(verdict, points if verdict == "wrong" else ())
    weakest = max(min(weighed.made), _POINT_MADE)
    return Grade(verdict, tuple(point for point, made in zip(points, weighed.made, strict=True) if made <= weakest))


def _fills_blank(answer: str, card: QuizCard) -> Grade:
    """The missing words, alone or in their sentence. A typo is forgiven in a long word."""
    key, sentence = plain(card.key), plain(card.question)
    answer = with_numbers_as_in(tidy(answer, correct_spelling=False), key)
    wanted, said = forms(key), set(forms(answer))
    close = {(want, own) for want in wanted for own in said if want == own or _is_typo(own, want)}
    found = {want for want, _ in close}
    extra = said - {own for _, own in close} - set(forms(sentence)) - {"word", "answer", "miss", "blank"}
    denies = len(NEGATION.findall(answer)) > len(NEGATION.findall(sentence) if len(said) > len(wanted) + 2 else [])
    copies = set(forms(sentence)) <= said
    is_attempt = copies or len(said) <= len(wanted) + 3
    if answer.lower() == key.lower() or (found and is_attempt and not (extra or denies or GIVES_UP.search(answer))):
        return Grade("right") if found == set(wanted) else Grade("partly", (card.key,))
    return Grade("wrong", (card.key,))


def _is_typo(typed: str, word: str) -> bool:
    return len(word) > 6 and typed[:2] == word[:2] and not re.search(r"\d", word) and OSA.distance(typed, word) == 1
