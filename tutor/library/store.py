"""What the learner has added: each file's passages, and their vectors, which can be rebuilt from them."""

import json
import os
import shutil
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import TYPE_CHECKING

from tutor.errors import TutorError
from tutor.library.database import reading, writing
from tutor.library.documents import Document
from tutor.library.names import matches, shown_names
from tutor.records import Passage

if TYPE_CHECKING:
    import numpy as np

    from tutor.models.encoders import Embedder

_FLOAT = "<f4"
_PASSAGES = "SELECT path, position, headings, text, page, vector, checksum FROM passages"


class Library:
    def __init__(self, home: Path) -> None:
        self.file = home / "library.sqlite"
        self.index_folder = home / "indexes" / "library"
        """For caches made from the library's text. They go with each change, so no removed word lingers there."""

    def revision(self) -> str:
        """Changes whenever any process adds or removes a file. Empty if none ever did."""
        with reading(self.file) as database:
            return database.execute("SELECT token FROM revision").fetchone()[0]

    def documents(self) -> list[Document]:
        with reading(self.file) as database:
            return _documents(database)

    def entries(self, embedder: "Embedder") -> tuple[list[Passage], "np.ndarray"]:
        """All passages, file by file, and a unit vector for each."""
        import numpy as np

        passages: list[Passage] = []
        stale: dict[int, tuple[bytes, int, str, str]] = {}
        with reading(self.file) as database:
            names = {os.fsencode(document.path): document.name for document in _documents(database)}
            (count,) = database.execute("SELECT count(*) FROM passages").fetchone()
            vectors = np.empty((count, embedder.dimensions), np.float32)
            rows = database.execute(f"{_PASSAGES} ORDER BY path, position")
            for row, (path, position, headings, text, page, vector, checksum) in enumerate(rows):
                passages.append(Passage(names[path], tuple(json.loads(headings)), text, page))
                if _is_sound(vector, checksum, passages[row], embedder.name):
                    vectors[row] = np.frombuffer(vector, _FLOAT)
                else:
                    stale[row] = (path, position, headings, text)
        if stale:
            vectors[list(stale)] = embedder.embed([passages[row].searchable for row in stale])
            self._mend([(*_sealed(vectors[row], passages[row], embedder.name), *key) for row, key in stale.items()])
        return passages, vectors

    def known_vectors(self, path: Path, embedder: str) -> dict[str, "np.ndarray"]:
        """The vectors stored for this file, by the text that was embedded."""
        import numpy as np

        with reading(self.file) as database:
            rows = database.execute(f"{_PASSAGES} WHERE path = ?", [os.fsencode(path)]).fetchall()
        known = {}
        for _, _, headings, text, _, vector, checksum in rows:
            passage = Passage("", tuple(json.loads(headings)), text)
            if _is_sound(vector, checksum, passage, embedder):
                known[passage.searchable] = np.frombuffer(vector, _FLOAT)
        return known

    def put(
        self, files: Sequence[tuple[Path, str, Sequence[Passage]]], vectors: Mapping[str, "np.ndarray"], embedder: str
    ) -> None:
        """Stores each (path, digest, passages) in place of any earlier text from that path, all in one transaction.

        `vectors` are by the text that was embedded.
        """
        with self._changing() as database:
            for path, digest, passages in files:
                key, pages = os.fsencode(path), max(passage.page or 0 for passage in passages) or None
                _delete(database, path)
                database.execute("INSERT INTO files VALUES (?, ?, ?, ?)", [key, digest, len(passages), pages])
                for position, one in enumerate(passages):
                    sealed = _sealed(vectors[one.searchable], one, embedder)
                    row = (key, position, json.dumps(one.headings), one.text, one.page, *sealed)
                    database.execute("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def remove(self, names: Sequence[str]) -> list[Document]:
        """Removes all that the names stand for, or nothing if one is unknown or ambiguous."""
        documents = {document.path: document for document in self.documents()}
        paths = dict.fromkeys(path for name in names for path in matches(name, documents))
        with self._changing() as database:
            for path in paths:
                _delete(database, path)
        return [documents[path] for path in paths]

    @contextmanager
    def _changing(self) -> Iterator[Connection]:
        with writing(self.file) as database:
            yield database
        shutil.rmtree(self.index_folder, ignore_errors=True)

    def _mend(self, rows: list[tuple[object, ...]]) -> None:
        # On a full or read-only disk, search goes ahead with the vectors in memory.
        with suppress(TutorError), writing(self.file, changes_text=False) as database:
            database.executemany(
                "UPDATE passages SET vector = ?, checksum = ?"
                " WHERE path = ? AND position = ? AND headings = ? AND text = ?",
                rows,
            )


def _documents(database: Connection) -> list[Document]:
    rows = database.execute("SELECT path, digest, passages, pages FROM files ORDER BY path")
    files = {Path(os.fsdecode(path)): details for path, *details in rows}
    return [Document(name, path, *files[path]) for path, name in shown_names(files).items()]


def _delete(database: Connection, path: Path) -> None:
    database.execute("DELETE FROM files WHERE path = ?", [os.fsencode(path)])
    database.execute("DELETE FROM passages WHERE path = ?", [os.fsencode(path)])


def _sealed(vector: "np.ndarray", passage: Passage, embedder: str) -> tuple[bytes, int]:
    data = vector.astype(_FLOAT).tobytes()
    return data, _checksum(data, passage, embedder)


def _is_sound(vector: object, checksum: int | None, passage: Passage, embedder: str) -> bool:
    return isinstance(vector, bytes) and checksum == _checksum(vector, passage, embedder)


def _checksum(vector: bytes, passage: Passage, embedder: str) -> int:
    """Fails for a damaged vector, and for one of another text or from another model."""
    return zlib.crc32(vector + f"{embedder}\n{passage.searchable}".encode())
