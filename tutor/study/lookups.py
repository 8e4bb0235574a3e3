"""The looked-up log: its entries, and the README sections made from it."""

import re
from collections.abc import Iterable
from pathlib import Path

from tutor.errors import TutorError
from tutor.study.database import transaction
from tutor.study.reviews import Standing, now

MAX_ENTRY_CHARACTERS = 300


def entries(home: Path) -> list[str]:
    with transaction(home) as database:
        return [row["entry"] for row in database.execute("SELECT entry FROM lookups ORDER BY rowid")]


def log_functions(home: Path, names: list[str]) -> list[str]:
    """Returns those that were new."""
    logged = set(map(_function_of, entries(home)))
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
    found = [entry for entry in entries(home) if name in (entry, _function_of(entry))]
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


def _function_of(entry: str) -> str:
    """An entry may have the learner's note after the name."""
    return re.split(r"[\s:(]", entry)[0]


def _literal(line: str) -> str:
    """Words that Markdown would take for emphasis, links or HTML become code."""
    return re.sub(r"\S*(?:[*<_]|\]\()\S*", lambda word: f"`{word[0]}`", line.replace("`", ""))
