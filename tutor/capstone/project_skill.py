"""Starts a capstone project from the chat, and checks the learner's own."""

import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from tutor.capstone.checking.check import UnknownOption, check
from tutor.capstone.checking.requests import (
    CheckRequest,
    check_to_offer,
    is_only_a_path,
    read_answer_to_where,
    read_check,
)
from tutor.capstone.naming import Sentence
from tutor.capstone.runs.accounts import Account
from tutor.capstone.runs.book import book_code, quote
from tutor.capstone.runs.last_run import last_run
from tutor.capstone.runs.replies import confirms, needs_confirmation, reply_of, streamed
from tutor.capstone.scaffold.project import MODELS, as_zip, time_plan
from tutor.capstone.scaffold.requests import asks_for_project
from tutor.errors import TutorError
from tutor.ingest.blocks import fenced
from tutor.records import Event, Reply
from tutor.sandbox.process import NeedsConfirmation
from tutor.turns import Skill, Turn

_CHOOSING_STEP = "Step 1 "
_START_BUTTONS = {name: f"start a project for option {name}" for name in MODELS}
_SHALL_I = "Shall I check that as your capstone? If it holds books or notes, add it on the Sources tab."
_WHERE = (
    "Where is it? Type the folder's path, paste your code, or send a .py, .ipynb or .zip with “Check a file”. "
    "I will run it on a copy, and report the seven acceptance rows."
)


@dataclass
class _LastCheck:
    request: CheckRequest
    turn: Turn
    is_a_copy: bool
    """It was pasted or uploaded, so checking it again would miss what the learner has changed since."""
    awaits: Literal["work", "option", "confirmation", "changes"] | None = "changes"
    """None once another reply has come between."""


class ProjectSkill(Skill):
    abilities = (
        "**Start your capstone**: “start a project for option B”",
        "**Check your capstone**: “check ~/capstone”, “check this:” with your code, or “Check a file”",
    )

    def respond(self, turn: Turn) -> Iterator[Event] | None:
        last: _LastCheck | None = turn.conversation.memory.get("project")
        if turn.attachments:
            return _check(turn, CheckRequest(path=turn.attachments[0]), is_a_copy=True)
        said, run = Sentence.of(turn.message), last_run(turn)
        if last and (answered := _answer_to(last, turn, said)):
            return answered
        if asks_for_project(said, _just_offered_the_options(turn), run.just_ran):
            return iter([_start(turn, said.option)])
        if not (request := read_check(turn.message, just_checked=bool(last and last.awaits == "changes"))):
            offer = is_only_a_path(turn.message) and check_to_offer(turn.message)
            return iter([Reply(_SHALL_I, suggestions=(offer,))]) if offer else None
        if request.names_work:
            return _check(turn, request)
        if run.code and run.is_fresh:
            return _check(turn, replace(request, code=run.code))
        if last and (request.option or not last.is_a_copy):
            return _check(turn, replace(last.request, option=request.option or last.request.option), last.is_a_copy)
        return _check(turn, request)

    def amend(self, turn: Turn, reply: Reply) -> Reply:
        if (last := turn.conversation.memory.get("project")) and last.turn is not turn:
            last.awaits = None
        if turn.conversation.interactive and reply.searched_for:
            return replace(reply, suggestions=(*_offers(turn.message, reply), *reply.suggestions))
        return reply


def _offers(message: str, answer: Reply) -> tuple[str, ...]:
    """A request in words that nothing here knows gets the book's answer. These buttons do what it may have meant."""
    if offer := check_to_offer(message):
        return (offer,)
    if answer.cited and answer.cited[0].passage.heading.startswith(_CHOOSING_STEP):
        option = Sentence.of(message).option
        return (_START_BUTTONS[option],) if option else tuple(_START_BUTTONS.values())
    return ()


def _answer_to(last: _LastCheck, turn: Turn, said: Sentence) -> Iterator[Event] | None:
    if last.awaits == "confirmation" and confirms(turn.message):
        return _check(turn, last.request, last.is_a_copy, confirmed=True)
    if last.awaits == "option" and said.option and said.has_only():
        return _check(turn, replace(last.request, option=said.option), last.is_a_copy)
    if last.awaits == "work" and (request := read_answer_to_where(turn.message)):
        return _check(turn, replace(request, option=request.option or last.request.option))
    return None


def _just_offered_the_options(turn: Turn) -> bool:
    reply = turn.conversation.last_reply
    has_buttons = bool(reply and set(_START_BUTTONS.values()) <= set(reply.suggestions))
    return has_buttons and turn.conversation.interactive


def _start(turn: Turn, option: str | None) -> Reply:
    if not option:
        choice = quote(_CHOOSING_STEP, "Logistic regression")
        account = Account([choice.block.markdown, "Which one will you build?"], relies_on=(choice,))
        return reply_of(account, turn, list(_START_BUTTONS.values()))
    if not turn.conversation.interactive:
        return Reply(f"Start it in the chat, or with `tutor new {option} FOLDER`.")
    parts = [
        f"Here is an empty project for option {option}, {MODELS[option]}. It has Step 8's folders, Step 10's README "
        "headings, the functions that I look for and tests for them, and no solution. `train.py` is the skeleton:",
        fenced(book_code("Step 3"), "python"),
        time_plan(),
        "Unzip the download and fill it in. When you are ready, say “check” with the folder's path.",
    ]
    account = Account([*parts], relies_on=(quote("Step 4", "Skeleton + imports"),))
    return reply_of(account, turn, files=[as_zip(option, turn.settings.home / "downloads")])


def _check(turn: Turn, request: CheckRequest, is_a_copy: bool = False, confirmed: bool = False) -> Iterator[Event]:
    if not turn.conversation.interactive:
        yield Reply("Your own work is checked only in the chat, or with `tutor check PATH`.")
        return
    last = turn.conversation.memory["project"] = _LastCheck(request, turn, is_a_copy or bool(request.code))
    if not request.names_work:
        last.awaits = "work"
        yield Reply(_WHERE)
        return
    with tempfile.TemporaryDirectory(prefix="tutor-paste-") as scratch:
        pasted = Path(scratch, "pasted.py")
        pasted.write_text(request.code, encoding="utf-8")
        try:
            output = check(request.path or pasted, turn.stop, request.option, confirmed=confirmed)
            report = yield from streamed(output, "Running your code to check it")
        except NeedsConfirmation as error:
            last.awaits = "confirmation"
            yield needs_confirmation(error)
            return
        except UnknownOption:
            last.awaits = "option"
            yield Reply("Which option is this?", suggestions=tuple(f"option {name}" for name in MODELS))
            return
        except OSError as error:
            yield Reply(f"I could not read that: {error.strerror}.")
            return
        except TutorError:
            last.awaits = "work"  # so that a mistyped path can simply be typed again
            raise
    if turn.stop.is_set():
        yield Reply("Stopped before the check was complete.")
        return
    account = Account([report.markdown], relies_on=(quote("Acceptance criteria", "every row passes"),))
    yield reply_of(account, turn, [] if last.is_a_copy else ["check it again"])
