"""Past conversations. Each belongs to the browser that had it, and every query names that browser."""

import json
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tutor.study.database import FORMAT, transaction
from tutor.study.reviews import now

_TITLE_CHARACTERS = 60


@dataclass(frozen=True)
class Said:
    role: str
    text: str
    html: str
    options: Sequence[str] = ()


@dataclass(frozen=True)
class History:
    home: Path
    browser: str

    def latest(self, limit: int) -> tuple[str, dict[str, Any], list[Said]]:
        """The id, state and last messages of the conversation that was open last. It may be a new one."""
        with transaction(self.home) as database:
            chat = database.execute(
                "SELECT * FROM chats WHERE browser = ? ORDER BY opened DESC", [self.browser]
            ).fetchone()
            if not chat:
                return uuid.uuid4().hex, {}, []
            rows = database.execute(
                "SELECT * FROM messages WHERE chat = ? ORDER BY id DESC LIMIT ?", [chat["id"], limit]
            )
            said = [Said(row["role"], row["text"], row["html"], json.loads(row["options"])) for row in rows]
        return chat["id"], json.loads(chat["state"]), said[::-1]

    def append(self, chat: str, messages: list[Said], state: dict[str, Any]) -> None:
        at, title = now().isoformat(), " ".join(messages[0].text.split())[:_TITLE_CHARACTERS]
        with transaction(self.home, writes=True) as database:
            database.execute(
                "INSERT INTO chats VALUES (?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE "
                "SET opened = excluded.opened, state = excluded.state, title = coalesce(title, excluded.title)",
                [chat, self.browser, at, title, json.dumps(state)],
            )
            rows = [(chat, at, said.role, said.text, json.dumps(list(said.options)), said.html) for said in messages]
            database.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)", rows)

    def begin(self) -> None:
        """Makes an empty conversation the latest."""
        with transaction(self.home, writes=True) as database:
            database.execute("DELETE FROM chats WHERE browser = ? AND title IS NULL", [self.browser])
            row = [uuid.uuid4().hex, self.browser, now().isoformat()]
            database.execute("INSERT INTO chats VALUES (?, ?, ?, NULL, '{}')", row)

    def reopen(self, chat: str) -> None:
        with transaction(self.home, writes=True) as database:
            row = [now().isoformat(), chat, self.browser]
            database.execute("UPDATE chats SET opened = ? WHERE id = ? AND browser = ?", row)

    def delete(self, chat: str) -> None:
        with transaction(self.home, writes=True) as database:
            if database.execute("DELETE FROM chats WHERE id = ? AND browser = ?", [chat, self.browser]).rowcount:
                database.execute("DELETE FROM messages WHERE chat = ?", [chat])

    def titles(self) -> list[tuple[str, str]]:
        """A title and an id for each, latest first."""
        query = (
            "SELECT date(opened, 'localtime'), title, id FROM chats "
            "WHERE browser = ? AND title NOT NULL ORDER BY opened DESC"
        )
        with transaction(self.home) as database:
            return [(f"{day} · {title}", chat) for day, title, chat in database.execute(query, [self.browser])]


def export(home: Path, browser: str | None = None) -> str:
    """All that is stored, as JSON. Given a browser, only that browser's conversations are in it."""
    with transaction(home) as database:

        def rows(query: str, *values: object) -> list[dict[str, Any]]:
            return [dict(row) for row in database.execute(query, values)]

        chats = rows("SELECT id, title FROM chats WHERE title NOT NULL AND browser = coalesce(?, browser)", browser)
        said = "SELECT at, role, text FROM messages WHERE chat = ? ORDER BY id"
        everything = {
            "format": FORMAT,
            "reviews": rows("SELECT at, card, section, question, answer, verdict, hinted FROM reviews ORDER BY id"),
            "looked_up": rows("SELECT at, entry FROM lookups ORDER BY rowid"),
            "conversations": [{"title": chat["title"], "messages": rows(said, chat["id"])} for chat in chats],
        }
    return json.dumps(everything, indent=1, ensure_ascii=False)
