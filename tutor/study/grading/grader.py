"""From a typed answer to a verdict: rules for what is never right, then three small scorers."""

import json
from dataclasses import dataclass
from pathlib import Path

from tutor.models.loader import Models
from tutor.retrieval.scorers import Scorers
from tutor.study.cards import QuizCard
from tutor.study.grading.blank_answers import blank_verdict
from tutor.study.grading.cleaning import GIVES_UP, attempt_in
from tutor.study.grading.features import weigh
from tutor.study.grading.rules import NO_ANSWER, fault_of, prepared

MAX_ANSWER_CHARACTERS = 2_000
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
_RIGHT = 0.75
"""Above a half, because praising a wrong answer does more harm than a verdict that the learner can overrule."""
_POINT_TOUCHED, _POINT_MADE = 0.5, 0.7
_DOUBT = "It has the key's parts, but may not say the same. Compare the two, and overrule me if it does."


@dataclass(frozen=True)
class Grade:
    verdict: str
    missed: tuple[str, ...] = ()
    reason: str = ""


class GradingScorers(Scorers):
    """`tutor.training.grading` fits them."""

    def __init__(self) -> None:
        self.weights = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))


def grade(answer: str, card: QuizCard, models: Models) -> Grade:
    if len(answer) > MAX_ANSWER_CHARACTERS:
        return _wrong(card, f"An answer can have at most {MAX_ANSWER_CHARACTERS:,} characters.")
    if card.is_blank:
        verdict = blank_verdict(answer, card)
        return Grade(verdict, () if verdict == "right" else (card.key,))
    answer = prepared(answer, card)
    if answer.lower().rstrip(". ") == prepared(card.key, card).lower().rstrip(". "):
        return Grade("right")
    if GIVES_UP.search(answer):
        return _given_up(answer, card, models)
    return _scored(answer, card, models)


def _given_up(answer: str, card: QuizCard, models: Models) -> Grade:
    """What came before giving up can be partly right, and never more."""
    graded = _scored(attempt_in(answer), card, models)
    if graded.verdict == "right":
        return Grade("partly", reason="That is what the key says, but you did not trust it.")
    return graded if graded.verdict == "partly" else _wrong(card, NO_ANSWER)


def _scored(answer: str, card: QuizCard, models: Models) -> Grade:
    if fault := fault_of(answer, card):
        return _wrong(card, fault)
    weighed, scorers = weigh(answer, card, models), GradingScorers()
    sound, complete, merit = (scorers.chance(name, weighed.features) for name in ("sound", "complete", "has merit"))
    if sound * complete >= _RIGHT:
        return Grade("right")
    # With every point there, the doubt is about meaning. Naming a point as missed would then be untrue.
    has_every_point = min(weighed.made) > _POINT_MADE and complete >= 0.5
    if merit < 0.5 or max(weighed.made) < _POINT_TOUCHED:
        return Grade("wrong", reason=_DOUBT) if has_every_point else _wrong(card, "")
    if has_every_point:
        return Grade("partly", reason=_DOUBT)
    weakest = max(min(weighed.made), _POINT_MADE)
    missed = (point.text for point, made in zip(card.points, weighed.made, strict=True) if made <= weakest)
    return Grade("partly", tuple(missed))


def _wrong(card: QuizCard, reason: str) -> Grade:
    return Grade("wrong", tuple(point.text for point in card.points), reason)
