"""After the hint for an error: one line of the reference, and only for a learner who asks."""

import re

from tutor.answering.citing import SHOW_REFERENCE
from tutor.capstone.runs.accounts import Account
from tutor.capstone.runs.execution import Failure
from tutor.capstone.runs.reference import reference_lines
from tutor.capstone.runs.replies import reply_of
from tutor.records import Reply
from tutor.turns import Turn

SHOW_LINE = "show the reference line"
WANTS_THE_LINE = re.compile(
    r"((yes|i give up|(i ?a?m )?still stuck|that didn ?t help|just|please) )*((show|give|tell)( me)? |what( s| is|s) )?"
    r"(the )?((reference|right|correct|book s)( line)?|line|answer|fix|solution)"
    r"|what should (it|(that|the|this|my) line) (be|look like)|i give up"
)
WANTS_A_HINT = re.compile(
    r"((give me|i need|can i (have|get)) )?(an? |another |one more |a bigger |more )?(hints?|clue)"
    r"|(i ?a?m )?still stuck|that didn ?t help|how do i fix (it|this|that)"
)


def offers(failure: Failure, option: str) -> list[str]:
    return [SHOW_LINE] if reference_lines(option, failure.source) else []


def no_other_hint(failure: Failure, option: str) -> Reply:
    suggestions = tuple(offers(failure, option))
    way_on = "I can show you the one line of its reference that matches yours."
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
