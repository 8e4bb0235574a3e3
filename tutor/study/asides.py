"""Tells an answer from an ordinary question or request that is sent in mid-quiz."""

import re

from rapidfuzz import fuzz

from tutor.ingest.book import bare
from tutor.study.cards import QuizCard
from tutor.study.words import forms

_QUESTION = re.compile(
    r"(?:(?:wait|sorry|hang on|first|btw|quick question)\W+)*"
    r"(?:(?:what|why|where|who|how|when|which)(?:'s|’s|s| (?:is|are|was|does|do|did|should|can|would))\b"
    r"|(?:can|could) (?:you|u)\b|remind me\b"
    r"|(?:what|why|where|who|how|when|which|and|does|do|can|should|(?:is|are)(?! it\b| they\b))\b.*\?$)",
    re.I | re.S,
)
_COMMAND = re.compile(
    r"(?:please )?(explain|describe|define|summari[sz]e|compare|tell|show|run|check|help$|hi$|hello$)\b"
    r"|(?:start|begin|new) (?:option|my|the capstone|a project)\b|/|.*(?:Traceback|^\w+Error:|```)",
    re.I | re.S | re.M,
)
_ASKS_WHETHER = re.compile(r"(?:is|are|was|were|does|do|did)\b", re.I)
_SAME_TEXT = 90
_SEVERAL = 4


def is_an_aside(message: str, card: QuizCard) -> bool:
    if not (command := _COMMAND.match(message)) and not _QUESTION.match(message):
        return False
    text = bare(message)
    if fuzz.ratio(text, bare(card.question)) >= _SAME_TEXT or text == bare(card.key) or card.has_wording(message):
        return False
    if command:
        return not (command[1] and _is_the_answer_as_an_order(message, command[1], card))
    return not _is_the_answer_as_a_question(message, card)


def _is_the_answer_as_an_order(message: str, verb: str, card: QuizCard) -> bool:
    """Such as "run pytest", on a card that has the verb or several of the other words."""
    known = " ".join([card.key, *card.wordings])
    from_the_key = set(forms(message)) & set(forms(known)) - set(forms(card.question))
    is_a_step = verb.lower() in ("run", "check") and len(from_the_key) >= _SEVERAL
    return is_a_step or bool(re.search(rf"\b{verb}", f"{card.question} {known}", re.I))


def _is_the_answer_as_a_question(message: str, card: QuizCard) -> bool:
    """Where the key is "it checks whether the answer is supported", "is the answer supported?" is an attempt."""
    points, said = [point.text for point in card.points], set(forms(message))
    known = said & set(forms(" ".join([card.key, *card.wordings])))
    if any(point.startswith("Ask ") for point in points):  # the card wants the questions that Step 5 asks
        return len(known) >= _SEVERAL and len(known) >= 0.9 * len(said)
    is_a_check = any("whether" in point for point in points) and _ASKS_WHETHER.match(message)
    return bool(is_a_check and known - set(forms(card.question))) and len(known) >= max(2, len(said) / 2)
