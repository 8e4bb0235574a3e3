"""The SQLite file that holds the library. Each change is one transaction: it happens whole or not at all."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from json import JSONDecodeError
from pathlib import Path

from tutor.errors import TutorError

FORMAT = 1
_WAIT_SECONDS = 120
_TABLES = (
    "CREATE TABLE revision (token TEXT NOT NULL)",
    "CREATE TABLE files (path BLOB PRIMARY KEY, digest TEXT NOT NULL, passages INTEGER NOT NULL, pages INTEGER)",
    """CREATE TABLE passages (
        path BLOB NOT NULL, position INTEGER NOT NULL, headings TEXT NOT NULL, text TEXT NOT NULL, page INTEGER,
        vector BLOB, checksum INTEGER, PRIMARY KEY (path, position))""",
)


@contextmanager
def reading(file: Path) -> Iterator[sqlite3.Connection]:
    """One consistent view. Where nothing was ever stored, it is of empty tables, and no file is made."""
    if file.exists():
        with _connected(file) as database:
            database.execute("BEGIN")
            if _has_tables(database, file):
                yield database
                return
    with closing(sqlite3.connect(":memory:")) as database:
        _create_tables(database)
        yield database


@contextmanager
def writing(file: Path, changes_text: bool = True) -> Iterator[sqlite3.Connection]:
    """Waits for any other writer, and commits only if the block succeeds."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with _connected(file) as database:
        database.execute("PRAGMA secure_delete = ON")  # removed text does not linger in the file
        database.execute("BEGIN IMMEDIATE")
        if not _has_tables(database, file):
            _create_tables(database)
        yield database
        if changes_text:
            database.execute("UPDATE revision SET token = ?", [uuid.uuid4().hex])
        database.execute("COMMIT")


@contextmanager
def _connected(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS, isolation_level=None)) as database:
            yield database
    except sqlite3.OperationalError as error:
        raise TutorError(f"Cannot use your library at {file}: {error}. What it held is unchanged.") from error
    except (sqlite3.DatabaseError, JSONDecodeError) as error:
        raise TutorError(
            f"Your library at {file} is damaged ({error}). Restore a backup, or move it away and add your files again."
        ) from error


def _has_tables(database: sqlite3.Connection, file: Path) -> bool:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT:
        raise TutorError(f"Your library at {file} was written by a newer release of the tutor. Update the tutor.")
    return version > 0


def _create_tables(database: sqlite3.Connection) -> None:
    for statement in (*_TABLES, "INSERT INTO revision VALUES ('')", f"PRAGMA user_version = {FORMAT}"):
        database.execute(statement)
