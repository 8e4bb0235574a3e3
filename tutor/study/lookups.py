"""The looked-up log: which functions a message asks about, and the README sections made from it."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from tutor.errors import TutorError
from tutor.ingest.book import load_book
from tutor.study.database import transaction
from tutor.study.reviews import Standing, now

MAX_ENTRY_CHARACTERS = 300
_MAX_PER_MESSAGE = 5
_NAME = re.compile(r"(?<![\w./\\-])[A-Za-z_]\w{0,60}(?:\.[A-Za-z_]\w{0,60}){0,6}(?![\w/\\=-])")
_LIBRARY = re.compile(r"(?:np|numpy|torch|nn|F|optim|sklearn|plt|pd|transforms|torchvision|scipy|math)\.")
_NOT_A_FUNCTION = re.compile(r"\.(?:py|ipynb|txt|md|pt|zip|json|csv|png|pdf)$|(?:Error|Exception|Warning)$")
_IS_CODE = re.compile(r"\s|.*\w\s*[-+]?=\s.*[(@]|(?:import|from \S+ import|def|class|return|Traceback|File)\b")
_ASKS_ABOUT = re.compile(
    r"what (?:does|do) (\S+) (?:do|return|take)\b|how (?:do i|to) (?:use|call) ([\w.]+)|([\w.]+) (?:function|method)\b",
    re.I,
)


def functions_in(message: str) -> list[str]:
    """Those that it asks about. The lines of a pasted program or traceback are not questions."""
    lines = message.split("\n")
    prose = "\n".join(line for line in lines if len(lines) == 1 or not _IS_CODE.match(line))
    asked = {name.strip("`().") for groups in _ASKS_ABOUT.findall(prose) for name in groups}
    found = []
    for match in _NAME.finditer(prose):
        name, following = match[0], prose[match.end() : match.end() + 2]
        is_known = name.rpartition(".")[2] in _called_in_book()
        looks_like_code = bool(re.search(r"\w_|\w\w\.\w\w|[a-z][A-Z\d]", name))
        is_call = following[:1] == "(" and following != "(s"
        is_quoted = following[:1] == "`"
        signs = [is_known, looks_like_code, name in asked or is_quoted]
        if len(name) > 2 and not _NOT_A_FUNCTION.search(name) and (_LIBRARY.match(name) or is_call or sum(signs) >= 2):
            found.append(name)
    return list(dict.fromkeys(found))[:_MAX_PER_MESSAGE]


@cache
def _called_in_book() -> set[str]:
    text = " ".join(passage.text for passage in load_book().passages)
    return {*re.findall(r"(\w+)\(", text), *re.findall(r"`(?:[\w.]+\.)?([A-Z][a-z]\w+|\w+_)`", text), "keepdims"}


def entries(home: Path) -> list[str]:
    with transaction(home) as database:
        return [row["entry"] for row in database.execute("SELECT entry FROM lookups ORDER BY rowid")]


def log_functions(home: Path, names: list[str]) -> list[str]:
    """Returns those that were new. An entry may have the learner's note after its name."""
    logged = {re.split(r"[\s:(]", entry)[0] for entry in entries(home)}
    if new := [name for name in names if name not in logged]:
        edit(home, add=new)
    return new


def edit(home: Path, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
    added = [" ".join(entry.encode(errors="replace").decode().split()) for entry in add if entry.strip()]
    if any(len(entry) > MAX_ENTRY_CHARACTERS for entry in added):
        raise TutorError(
            f"An entry in the log can have at most {MAX_ENTRY_CHARACTERS} characters. Nothing was changed."
        )
    with transaction(home, writes=True) as database:
        database.executemany("DELETE FROM lookups WHERE entry = ?", [(entry,) for entry in remove])
        database.executemany("INSERT OR IGNORE INTO lookups VALUES (?, ?)", [(e, now().isoformat()) for e in added])


def remove_named(home: Path, name: str) -> None:
    """Removes an entry, given whole or by the function that begins it."""
    found = [entry for entry in entries(home) if name in (entry, re.split(r"[\s:(]", entry)[0])]
    if not found:
        raise TutorError(f"“{name[:80]}” is not in your looked-up log.")
    edit(home, remove=found)


def readme_sections(home: Path, standings: dict[str, Standing]) -> str:
    """Step 10's two headings, ready to paste."""
    weak = [f"{one.question} ({one.section})" for one in standings.values() if one.is_weak]
    return "\n\n".join(
        f"## {heading}\n\n" + ("\n".join(f"- {_literal(line)}" for line in lines) or "Nothing yet.")
        for heading, lines in {"Looked-up log": entries(home), "What I still find hard": weak}.items()
    )


def _literal(line: str) -> str:
    """Words that Markdown would take for emphasis, links or HTML become code."""
    return re.sub(r"\S*(?:[*<_]|\]\()\S*", lambda word: f"`{word[0]}`", line.replace("`", ""))
