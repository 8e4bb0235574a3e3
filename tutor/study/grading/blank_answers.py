"""Grades the answer to a fill-in-the-blank card, by its words alone."""

import re

from rapidfuzz.distance import OSA

from tutor.study.blanks import BLANK_PROMPT
from tutor.study.cards import QuizCard
from tutor.study.grading.cleaning import GIVES_UP, tidy
from tutor.study.grading.numbers import with_numbers_as_in
from tutor.study.notation import plain
from tutor.study.words import NEGATION, forms

_FRAMING = {"word", "answer", "miss", "blank"}
"""As in "the missing word is"."""
_WORDS_OF_CONTEXT = 3


def blank_verdict(answer: str, card: QuizCard) -> str:
    """The missing words may come alone or in their sentence. Any other word may be a second guess."""
    key, sentence = plain(card.key), plain(card.question)
    answer = with_numbers_as_in(tidy(answer), key)
    if answer.lower() == key.lower():
        return "right"
    wanted, said, given = set(forms(key)), set(forms(answer)), set(forms(sentence))
    pairs = {(want, own) for want in wanted for own in said if want == own or _is_typo(own, want)}
    found = {want for want, _ in pairs}
    other_words = said - {own for _, own in pairs} - given - _FRAMING
    is_attempt = len(said) <= len(wanted) + _WORDS_OF_CONTEXT or given - set(forms(BLANK_PROMPT)) <= said
    own_negations = len(NEGATION.findall(sentence)) if len(said) >= len(wanted) + _WORDS_OF_CONTEXT else 0
    denies = len(NEGATION.findall(answer)) > own_negations
    if not found or not is_attempt or other_words or denies or GIVES_UP.search(answer):
        return "wrong"
    return "right" if found == wanted else "partly"


def _is_typo(typed: str, word: str) -> bool:
    """One slip in a long word."""
    return len(word) > 6 and typed[:2] == word[:2] and not re.search(r"\d", word) and OSA.distance(typed, word) == 1
