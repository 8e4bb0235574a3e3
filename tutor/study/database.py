"""The one SQLite file that holds progress, the looked-up log and past conversations."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tutor.errors import TutorError

FORMAT = 1
TABLES = {
    "reviews": "id INTEGER PRIMARY KEY AUTOINCREMENT, at TEXT, card TEXT, section TEXT, question TEXT, answer TEXT, "
    "verdict TEXT, hinted INTEGER",
    "lookups": "entry TEXT PRIMARY KEY, at TEXT",
    "chats": "id TEXT PRIMARY KEY, browser TEXT, opened TEXT, title TEXT, state TEXT",
    "messages": "id INTEGER PRIMARY KEY, chat TEXT, at TEXT, role TEXT, text TEXT, options TEXT, html TEXT",
}
_WAIT_SECONDS = 30


def study_file(home: Path) -> Path:
    return home / "study.sqlite3"


@contextmanager
def transaction(home: Path, writes: bool = False) -> Iterator[sqlite3.Connection]:
    """All of the block's changes are stored, or none. Reading makes no file."""
    file = study_file(home)
    try:
        if writes and not file.exists():
            home.mkdir(parents=True, exist_ok=True)
            file.touch(mode=0o600)
        target = file if file.exists() else ":memory:"
        with closing(sqlite3.connect(target, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            database.execute("PRAGMA secure_delete = ON")
            # Taking the write lock at the start makes a second writer wait instead of fail.
            database.execute("BEGIN IMMEDIATE" if writes or not _format(database) else "BEGIN")
            _prepare(database, file)
            yield database
            database.execute("COMMIT")
    except (sqlite3.OperationalError, OSError) as error:
        raise TutorError(f"Cannot use your study record at {file}: {error}.") from error
    except sqlite3.DatabaseError as error:
        raise TutorError(f"Your study record at {file} is damaged ({error}). Restore it or move it away.") from error


def erase(home: Path) -> None:
    with transaction(home, writes=True) as database:
        for table in TABLES:
            database.execute(f"DELETE FROM {table}")


def _format(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _prepare(database: sqlite3.Connection, file: Path) -> None:
    if _format(database) > FORMAT:
        raise TutorError(f"Your study record at {file} comes from a newer release. Update the tutor to open it.")
    if not _format(database):
        for table, columns in TABLES.items():
            database.execute(f"CREATE TABLE {table} ({columns})")
        database.execute("CREATE INDEX messages_of_chat ON messages (chat)")
        database.execute(f"PRAGMA user_version = {FORMAT}")
