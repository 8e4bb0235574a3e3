"""After the hint for an error: one line of the reference, and only for a learner who asks."""

import re

from tutor.answering.citing import SHOW_REFERENCE
from tutor.answering.contents import plain_words
from tutor.capstone.naming import Sentence
from tutor.capstone.runs.accounts import Account
from tutor.capstone.runs.execution import Failure
from tutor.capstone.runs.reference import reference_lines
from tutor.capstone.runs.replies import reply_of
from tutor.records import Reply
from tutor.turns import Turn

SHOW_LINE = "show the reference line"
_THE_LINE = "line reference answer fix solution version"
_A_HINT = "hint hints clue stuck"
_OTHER_WORDS = """another be bigger book correct didn didnt does get give help hmm how look more need of s see should
show still t tell that ugh up what whats"""
_STILL_LOST = re.compile(r"(i )?(still )?(don ?t|can ?t) see it|that didn ?t help|how do i fix (it|this|that)")


def wants_the_line(message: str, right_after_hint: bool) -> bool:
    """Later on, only the word "line" can mean this: "show the solution" may be about something else."""
    said = Sentence.of(message)
    if said.option or not said.has_only(_THE_LINE, _OTHER_WORDS, "stuck"):
        return False
    if not right_after_hint:
        return said.has("line")
    phrases = ({"give", "up"}, {"show", "book"}, {"should", "be"})
    return said.has(_THE_LINE) or any(phrase <= said.words for phrase in phrases)


def wants_a_hint(message: str) -> bool:
    said = Sentence.of(message)
    names_a_hint = said.has(_A_HINT) and said.has_only(_A_HINT, _OTHER_WORDS)
    return names_a_hint or bool(_STILL_LOST.fullmatch(plain_words(message)))


def offers(failure: Failure, option: str) -> list[str]:
    return [SHOW_LINE] if reference_lines(option, failure.source) else []


def no_other_hint(failure: Failure, option: str) -> Reply:
    suggestions = tuple(offers(failure, option))
    way_on = f"To see the one line of its reference that matches yours, say “{SHOW_LINE}”."
    if not suggestions:
        way_on = "If you paste the whole traceback, I will look for your line in its reference."
    return Reply(f"The book has no further hint for this error. {way_on}", suggestions=suggestions)


def reference_line(turn: Turn, failure: Failure, option: str) -> Reply:
    if lines := reference_lines(option, failure.source):
        account = Account([f"The nearest to your line in the book's option {option}:", *lines])
    elif failure.source:
        account = Account([f"No line in the book's option {option} is like yours."])
    else:
        account = Account(["I cannot tell which line failed. Paste the whole traceback and I will find its match."])
    return reply_of(account, turn, [f"{SHOW_REFERENCE} for option {option}"])
