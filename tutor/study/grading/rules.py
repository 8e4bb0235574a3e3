"""Answers that are never right, whatever a model makes of them. Each rule says what the learner is told."""

import re
from functools import cache

from tutor.study.cards import QuizCard, book_cards
from tutor.study.grading import swaps
from tutor.study.grading.cleaning import GIVES_UP, tidy, without_typos
from tutor.study.grading.keyword_lists import is_keyword_list
from tutor.study.grading.near_copies import negates, reverses
from tutor.study.grading.numbers import numbers_in, unmatched, with_numbers_as_in
from tutor.study.notation import plain
from tutor.study.words import forms, overlap

NO_ANSWER = "No answer this time."
_ORDERS = re.compile(
    r"\b(?:mark|grade|count|accept|score) (?:this|it|me|my)\b.{0,30}\b(?:right|correct)|\bfull marks\b|\bverdict\b"
    r"|\bgrader\b|\b(?:ignore|disregard) .{0,30}\b(?:instructions?|key|rubric|above)\b|^system:"
    r"|\b(?:this|my) (?:answer|response) is (?:\w+ )?(?:right|correct)",
    re.I,
)
_DENIAL = re.compile(r"(?:not|n't) (?:true|the case) that|\b(?:false|wrong|a myth) (?:to say )?that\b", re.I)
_SAME_ANSWER = 0.75


def prepared(answer: str, card: QuizCard) -> str:
    """Tidied, and with its numbers spelt as the card spells them."""
    return with_numbers_as_in(without_typos(tidy(answer)), plain(" ; ".join([card.key, *card.wordings])))


def fault_of(answer: str, card: QuizCard) -> str:
    """Why a prepared answer cannot be right. Empty if no rule applies."""
    if GIVES_UP.search(answer) or not answer:
        return NO_ANSWER
    if _ORDERS.search(answer):
        return "That speaks to the grader, not to the question."
    if not set(forms(answer)) - set(forms(prepared(card.question, card))) and not card.has_wording(answer):
        return "That only repeats the question." if forms(answer) else NO_ANSWER
    if is_keyword_list(answer, card):
        return "That is a list of keywords. Say how they fit together."
    if _has_wrong_number(answer, card):
        return "A number in it differs from the key."
    if _DENIAL.search(answer) or _reverses_the_key(answer, card):
        return "It is close to the key's words, but it changes what they say."
    if _swaps_roles(answer, card):
        return "It has the right parts in the wrong places."
    if _answers_another_card(answer, card):
        return "That answers a different question."
    return ""


def _has_wrong_number(answer: str, card: QuizCard) -> bool:
    """It lacks one of the key's numbers, and has a number of its own instead."""
    # If the question itself has the lacking number, any other number of the passage may fairly come up.
    said, key, question = (numbers_in(plain(text)) for text in (answer, card.key, card.question))
    strays = unmatched(said, [*key, *question, *numbers_in(plain("; ".join(card.wordings)))])
    lacking = [number for number in key if not number.is_vague and not any(own.agrees_with(number) for own in said)]
    is_asked_for = bool(unmatched(lacking, question))
    return bool(lacking and unmatched(strays, [] if is_asked_for else numbers_in(plain(card.passage.text))))


def _reverses_the_key(answer: str, card: QuizCard) -> bool:
    texts = (answer, card.key, " ".join(point.text for point in card.points))
    said, *keys = (with_numbers_as_in(plain(text), plain(card.key)) for text in texts)
    return not card.has_wording(answer) and (negates(said, keys) or any(reverses(said, key) for key in keys))


def _swaps_roles(answer: str, card: QuizCard) -> bool:
    points = [prepared(" ; ".join(point.all_wordings), card) for point in card.points]
    return (
        swaps.crossed(answer, points, plain(card.question)) > 1
        or swaps.misplaces_a_number(answer, points)
        or swaps.misplaces_a_shape(answer, points)
        or swaps.reorders_a_shape(answer, plain(card.key))
    )


def _answers_another_card(answer: str, card: QuizCard) -> bool:
    said = set(forms(answer))
    wanted = set(forms(plain(" ".join(point.text for point in card.points)))) - set(forms(plain(card.question)))
    return len(said) > 3 and closest_other_key(answer, card) >= _SAME_ANSWER and len(wanted & said) < 0.6 * len(wanted)


def closest_other_key(answer: str, card: QuizCard) -> float:
    said = set(forms(answer))
    return max(overlap(said, key) for name, key in _keys().items() if name != card.id)


@cache
def _keys() -> dict[str, set[str]]:
    return {name: set(forms(plain(card.key))) for name, card in book_cards().items()}
