"""Starts a capstone project from the chat, and checks the learner's own."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from tutor.answering.contents import plain_words
from tutor.answering.typos import mended
from tutor.capstone.checking.check import UnknownOption, check
from tutor.capstone.checking.requests import CheckRequest, asks_for_project, option_in, path_in, read_check
from tutor.capstone.run_skill import CONFIRM
from tutor.capstone.runs.accounts import Account
from tutor.capstone.runs.book import book_code, quote
from tutor.capstone.runs.pasted import find_paste
from tutor.capstone.runs.replies import reply_of, streamed
from tutor.capstone.scaffold.project import MODELS, as_zip, time_plan
from tutor.ingest.blocks import fenced
from tutor.records import Event, Reply
from tutor.sandbox.process import NeedsConfirmation
from tutor.turns import Skill, Turn

_WHERE = "Where is it? Type the folder's path, paste your code, or send a .py, .ipynb or .zip with “Check a file”."


@dataclass
class _Last:
    request: CheckRequest
    turn: Turn
    awaits: str = ""
    """One of "work", "option" and "confirmation", until another reply comes between."""


class ProjectSkill(Skill):
    abilities = (
        "**Start your capstone**: “start a project for option B”",
        "**Check your capstone**: “check ~/capstone”, “check this:” with your code, or “Check a file”",
    )

    def respond(self, turn: Turn) -> Iterator[Event] | None:
        last: _Last | None = turn.conversation.memory.get("project")
        if turn.attachments:
            return _check(turn, CheckRequest(path=turn.attachments[0]))
        if last and (answered := _answer_to(last, turn)):
            return answered
        if asks_for_project(mended(turn.message)):
            return iter([_start(turn, option_in(plain_words(turn.message)))])
        if not (request := read_check(turn.message) or read_check(mended(turn.message))):
            return None
        if not (request.path or request.code):
            pasted = turn.conversation.memory.get("run")
            if pasted and pasted.code and pasted.is_fresh:
                request = replace(request, code=pasted.code)
            elif last:
                request = replace(last.request, option=request.option or last.request.option)
        return _check(turn, request)

    def amend(self, turn: Turn, reply: Reply) -> Reply:
        if (last := turn.conversation.memory.get("project")) and last.turn is not turn:
            last.awaits = ""
        return reply


def _answer_to(last: _Last, turn: Turn) -> Iterator[Event] | None:
    words = plain_words(turn.message)
    if last.awaits == "confirmation" and words in (plain_words(CONFIRM), "yes"):
        return _check(turn, last.request, confirmed=True)
    if last.awaits == "option" and re.fullmatch("(option )?[abcd]", words):
        return _check(turn, replace(last.request, option=words[-1].upper()))
    if last.awaits == "work":
        if path := path_in(re.sub(r"^(it'?s|it is) (in|at) ", "", turn.message, flags=re.I)):
            return _check(turn, replace(last.request, path=path))
        if (paste := find_paste(turn.message)) and not paste.has_words:
            return _check(turn, replace(last.request, code=paste.code))
    return None


def _start(turn: Turn, option: str | None) -> Reply:
    if not option:
        choice = quote("Step 1 ", "Logistic regression")
        account = Account([choice.block.markdown, "Which one will you build?"], relies_on=(choice,))
        return reply_of(account, turn, [f"start a project for option {name}" for name in MODELS])
    if not turn.conversation.interactive:
        return Reply(f"Start it in the chat, or with `tutor new {option} FOLDER`.")
    parts = [
        f"Here is an empty project for option {option}, {MODELS[option]}. It has Step 8's folders, Step 10's README "
        "headings, the functions that I look for and tests for them, and no solution. `train.py` is the skeleton:",
        fenced(book_code("Step 3"), "python"),
        time_plan(),
        "Unzip it and fill it in. When you are ready, say “check” with the folder's path.",
    ]
    account = Account([*parts], relies_on=(quote("Step 4", "Skeleton + imports"),))
    return reply_of(account, turn, files=[as_zip(option, turn.settings.home / "downloads")])


def _check(turn: Turn, request: CheckRequest, confirmed: bool = False) -> Iterator[Event]:
    if not turn.conversation.interactive:
        yield Reply("Your own work is checked only in the chat, or with `tutor check PATH`.")
        return
    last = turn.conversation.memory["project"] = _Last(request, turn)
    if not (request.path or request.code):
        last.awaits = "work"
        yield Reply(f"{_WHERE} I will run it on a copy, and report the seven acceptance rows.")
        return
    with tempfile.TemporaryDirectory(prefix="tutor-paste-") as scratch:
        pasted = Path(scratch, "pasted.py")
        pasted.write_text(request.code, encoding="utf-8")
        try:
            output = check(request.path or pasted, turn.stop, request.option, confirmed=confirmed)
            report = yield from streamed(output, "Running your code to check it")
        except NeedsConfirmation as error:
            last.awaits = "confirmation"
            yield Reply(f"{error} Nothing has run. If you trust this code, say “{CONFIRM}”.", suggestions=(CONFIRM,))
            return
        except UnknownOption:
            last.awaits = "option"
            yield Reply("Which option is this?", suggestions=tuple(f"option {name}" for name in MODELS))
            return
        except OSError as error:
            yield Reply(f"I could not read that: {error.strerror}.")
            return
    if turn.stop.is_set():
        yield Reply("Stopped before the check was complete.")
        return
    account = Account([report.markdown], relies_on=(quote("Acceptance criteria", "every row passes"),))
    yield reply_of(account, turn, ["check it again"] if request.path and not turn.attachments else [])
