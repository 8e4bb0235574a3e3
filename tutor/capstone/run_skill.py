"""Runs from the chat: the four options, the worked examples, pasted Python and pasted errors."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tutor.answering.contents import plain_words
from tutor.answering.typos import mended
from tutor.capstone.naming import Sentence
from tutor.capstone.runs import stuck
from tutor.capstone.runs.accounts import Account, account_of_failure, account_of_own_code, account_of_run
from tutor.capstone.runs.execution import Failure
from tutor.capstone.runs.hints import hint_for, option_in
from tutor.capstone.runs.last_run import LastRun, last_run, remember
from tutor.capstone.runs.listings import LISTINGS, OPTIONS, Listing
from tutor.capstone.runs.own_code import run_own_code
from tutor.capstone.runs.pasted import asks_to_run_it, find_paste
from tutor.capstone.runs.plots import draw
from tutor.capstone.runs.replies import confirms, needs_confirmation, reply_of, streamed
from tutor.capstone.runs.requests import Request, read_requests
from tutor.capstone.runs.running import ABOUT_C, run_listing
from tutor.capstone.runs.tracebacks import find_failure
from tutor.capstone.runs.values import read_changes
from tutor.errors import TutorError
from tutor.records import Event, Reply
from tutor.sandbox.process import NeedsConfirmation
from tutor.turns import Skill, Turn

_WANTS_TO_STOP = re.compile(r"(stop|cancel|quit|abort)( it| that| running| the run| the quiz)?")
_HOW_LONG_IS_C = re.compile(r"how long .*\b(option c|run c|c (take|run))\b.*")
_ABOUT_RUNNING = "run runs running print prints output demo"
_TRY_NEXT = {"A": "run A with lr 0.001", "B": "run B with lr 5", "D": "run D with T=8"}


class RunSkill(Skill):
    abilities = (
        "**Run**: “run option A” (or B, C, D), “run B with lr 5”, or “run this:” with your own Python",
        "**Compute** with your own numbers: “entropy of 70/30”, “LoRA size at r=16”",
        "**Get unstuck**: paste an error message for a hint, then “show the reference line”",
    )

    def respond(self, turn: Turn) -> Iterator[Event] | None:
        last, words = last_run(turn), plain_words(turn.message)
        if last.is_fresh and last.awaits_confirmation and confirms(turn.message):
            return _own_code(turn, last.code, confirmed=True)
        if last.stuck and stuck.wants_the_line(turn.message, last.is_fresh):
            return iter([stuck.reference_line(turn, *last.stuck)])
        if last.stuck and stuck.wants_a_hint(turn.message):
            last.turn, last.is_fresh = turn, True  # the error is the subject again
            return iter([stuck.no_other_hint(*last.stuck)])
        if turn.conversation.interactive and _WANTS_TO_STOP.fullmatch(words):
            return iter([Reply("Nothing is running now.")])  # any new message ends the run before it
        if last.code and asks_to_run_it(turn.message) and (last.is_fresh or "my" in words.split()):
            return _own_code(turn, last.code)
        try:
            requests = read_requests(mended(turn.message), _subject(turn, last), last.just_ran)
        except TutorError as error:
            return iter([Reply(str(error))])
        return _listings(turn, requests, last) if requests else _pasted(turn)

    def amend(self, turn: Turn, reply: Reply) -> Reply:
        if (last := last_run(turn)).turn is not turn:
            last.is_fresh = False
        if _HOW_LONG_IS_C.fullmatch(plain_words(turn.message)):
            reply = replace(reply, notice=f"{reply.notice} If I run it for you: {ABOUT_C}".strip())
        if turn.conversation.interactive and reply.searched_for:
            said = Sentence.of(turn.message)
            if said.option and said.has_letter and said.has(_ABOUT_RUNNING):  # as in "how do I run option A?"
                return replace(reply, suggestions=(f"run option {said.option}", *reply.suggestions))
        return reply


def _subject(turn: Turn, last: LastRun) -> Listing | None:
    if last.is_fresh and last.turn:
        return last.request.listing if last.request else None
    heading = turn.conversation.topic.passage.heading if turn.conversation.topic else ""
    return next((listing for listing in LISTINGS.values() if heading.startswith(listing.heading)), None)


def _listings(turn: Turn, requests: list[Request], last: LastRun) -> Iterator[Event]:
    interactive, home = turn.conversation.interactive, turn.settings.home
    accounts: list[Account] = []
    plots: list[Path] = []
    for request in requests:
        listing = request.listing
        if listing.is_option and not interactive:
            accounts.append(Account([f"Run option {listing.name} in the chat, or with `tutor run {listing.name}`."]))
            continue
        if request.follows_up and last.request and last.request.listing == listing:
            request = replace(request, typed=last.request.typed | request.typed)
        try:
            changes = read_changes(listing.code, request.typed)
            remember(turn, LastRun(turn, request))
            output = run_listing(listing, changes, home, turn.stop)
            run = yield from streamed(output, f"Running {listing.title}", shown=listing.is_option)
        except TutorError as error:
            accounts.append(Account([str(error)]))
            continue
        accounts.append(account_of_run(run))
        plots += draw(run, home) if interactive else ()
        if turn.stop.is_set():
            break
    suggestion = _TRY_NEXT.get(listing.name) if not request.typed else None
    yield reply_of(Account.joined(accounts), turn, [suggestion] if suggestion else [], plots)


def _pasted(turn: Turn) -> Iterator[Event] | None:
    paste, failure = find_paste(turn.message), find_failure(turn.message)
    if paste and paste.asks_to_run:
        return _own_code(turn, paste.code)
    if failure and (failure.line or (failure.message and _is_pasted(failure, turn.message))):
        account = account_of_failure(failure, turn.message)
        suggestions = _remember_failure(turn, failure, turn.message, paste.code if paste else "")
        return iter([replace(reply_of(account, turn, suggestions), declined=not account.quotes)])
    if paste:
        remember(turn, LastRun(turn, code=paste.code))
        if not paste.has_words:
            return iter([Reply("That looks like Python. I run code only when you ask.", suggestions=("run it",))])
    elif asks_to_run_it(turn.message):
        question = f"Run what? Paste some Python after “run this:”, or name one of these: {', '.join(LISTINGS)}."
        return iter([Reply(question, suggestions=tuple(f"run option {option.name}" for option in OPTIONS))])
    return None


def _is_pasted(failure: Failure, message: str) -> bool:
    """As opposed to a question that mentions an error."""
    return bool(hint_for(failure, message)) or "Traceback" in message or message == str(failure).rstrip("?")


def _own_code(turn: Turn, code: str, confirmed: bool = False) -> Iterator[Event]:
    if not turn.conversation.interactive:
        yield Reply("Your own code runs only in the chat, or with `tutor run FILE.py`.")
        return
    remember(turn, LastRun(turn, code=code))
    output = run_own_code(code.encode(), turn.settings.home, turn.stop, confirmed)
    try:
        execution, pictures = yield from streamed(output, "Running your code")
    except NeedsConfirmation as error:
        last_run(turn).awaits_confirmation = True
        yield needs_confirmation(error)
        return
    suggestions = _remember_failure(turn, execution.failure, code, code) if execution.failure else []
    yield reply_of(account_of_own_code(execution, code), turn, suggestions, pictures)


def _remember_failure(turn: Turn, failure: Failure, context: str, code: str) -> list[str]:
    """Returns what the learner can ask next."""
    hint = hint_for(failure, context)
    option = option_in(context) or (option_in(hint.passage.heading) if hint else None)
    remember(turn, LastRun(turn, code=code, stuck=(failure, option) if option else None))
    return stuck.offers(failure, option) if option else []
