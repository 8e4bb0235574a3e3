"""Reads a chat message that asks for a check or for a new project. A question about either is neither."""

import re
from dataclasses import dataclass
from pathlib import Path

from tutor.answering.contents import plain_words
from tutor.capstone.runs.listings import OPTIONS
from tutor.capstone.runs.pasted import find_paste
from tutor.capstone.runs.requests import POLITE

_MODEL = "|".join(f"(?:{option.called})" for option in OPTIONS)
_WHICH = rf"(?:option [abcd]|[abcd]|{_MODEL})"
_WORK = r"(?:capstone|project|folder|work|code|file|notebook|script|program|solution|submission|implementation|zip)"
_CHECK = re.compile(
    rf"{POLITE}(?:re-?)?(?:check|grade|mark|review)\b(?P<what>(?: +(?:my|this|the|it|own|out|over|again|now|please|pls"
    rf"|as|for|me|in|at|option [abcd]\b|{_WORK}|{_MODEL}|[abcd](?= |$|:))(?![\w/\\~-]|\.\w))*)"
    r"[ ,:.!?]*?(?P<rest>(?s:[ \n].*))?",
    re.I,
)
_AFTER_PATH = re.compile(
    r"(?:[ ,]+(?:\(?(?:(?:as|for|it'?s|it is) )?option [abcd]\)?|please|pls|again|for me))*[?!]*$", re.I
)
_PROJECT = (
    r"(?:capstone project|capstone|project|starter(?: files| project| code)?|scaffold|project folder|project template)"
)
_NEW = re.compile(
    r"(?:(?:i want to|i d like to|i would like to|let s|lets|help me|ok|tutor) )?"
    r"(?:start|begin|create|make(?: me)?|set ?up|scaffold|new|download|give me|generate)"
    rf"(?: (?:a|an|the|my|new|empty|blank))*?(?: {_WHICH})?(?: {_PROJECT})?"
    rf"(?: (?:for|with|on|using))?(?: the)?(?: {_WHICH})?"
)


@dataclass(frozen=True)
class CheckRequest:
    option: str | None = None
    path: Path | None = None
    code: str = ""


def option_in(words: str) -> str | None:
    if letter := re.search(r"\boption ([abcd])\b|\b([bcd])\b|\b(a)$|\b(?:for|as|my) (a)\b", words.strip(), re.I):
        return str(letter[letter.lastindex or 0]).upper()
    return next((option.name for option in OPTIONS if re.search(rf"\b(?:{option.called})\b", words, re.I)), None)


def asks_for_project(message: str) -> bool:
    words = plain_words(message)
    is_command = re.search(r"\b(start|begin|new|scaffold|set ?up)\b.* (option [abcd]|[bcd]|(?<=new )a)$", words)
    return len(words) < 200 and bool(_NEW.fullmatch(words) and (re.search(_PROJECT, words) or is_command))


def read_check(message: str) -> CheckRequest | None:
    message = message.replace("\r\n", "\n")
    first, _, last = message.rpartition("\n")
    if first and not _CHECK.match(message) and (ending := _CHECK.fullmatch(last)) and not ending["rest"]:
        message = f"{last}\n{first}"
    if not (found := _CHECK.fullmatch(message.replace(":```", ": ```", 1))):
        return None
    what, rest = found["what"], found["rest"] or ""
    if not rest.strip(" .!?"):
        is_own = re.search(rf"\b(my|it|again|this|{_WORK})\b", what, re.I) or not what
        return CheckRequest(option_in(what)) if is_own else None
    if "\n" in rest or "```" in rest:
        paste = find_paste(rest if "```" in rest else f"run this:\n{rest.strip(' ').lstrip(':')}")
        return CheckRequest(option_in(what), code=paste.code) if paste else None
    path = path_in(rest)
    after = _AFTER_PATH.search(rest)
    return CheckRequest(option_in(what) or option_in(after[0] if after else ""), path) if path else None


def path_in(text: str) -> Path | None:
    """A path as people type it or drag it in. A bare word is one only if such a folder exists."""
    typed = _AFTER_PATH.sub("", text.strip()).strip().strip("\"'`“”").replace("\\ ", " ").removeprefix("file://")
    if not typed or "\n" in typed or "\0" in typed or len(typed) > 250:
        return None
    try:
        path = Path(typed).expanduser()
        if not path.exists() and typed.endswith("."):
            path = Path(typed[:-1]).expanduser()
        looks_like_one = re.match(r"[/~]|\.{1,2}[/\\]|[A-Za-z]:[/\\]|\S+\.(py|ipynb|zip)$", typed)
        return path if looks_like_one or path.is_dir() else None
    except (OSError, RuntimeError):
        return None
