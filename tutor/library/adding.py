"""Adds files: reads those that are new or changed, embeds their new passages, and stores each file as it is ready."""

import hashlib
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from tutor.errors import TutorError
from tutor.ingest.added import split_blocks
from tutor.ingest.readers.formats import KINDS, is_supported, read
from tutor.library.documents import counted_passages
from tutor.library.finding import Candidate
from tutor.library.names import legible
from tutor.library.store import Library
from tutor.records import Passage, Status

if TYPE_CHECKING:
    import numpy as np

    from tutor.models.encoders import Embedder

READERS_VERSION = 2
"""Raise it when the readers improve, so that adding an unchanged file reads it afresh."""
UPLOADS = Path("uploads")
_BATCH = 32


@dataclass(frozen=True)
class Outcome:
    path: Path
    status: Literal["added", "updated", "unchanged", "skipped", "failed"]
    detail: str = ""
    passages: int = 0

    def __str__(self) -> str:
        size = f" ({counted_passages(self.passages)})" if self.passages else ""
        verb = "Could not add" if self.status == "failed" else self.status.capitalize()
        return f"{verb} {legible(self.path)}{size}" + (f": {self.detail}." if self.detail else "")


@dataclass(frozen=True)
class _Change:
    outcome: Outcome
    digest: str
    passages: list[Passage]


def add(library: Library, files: Sequence[Candidate], embedder: Callable[[], "Embedder"]) -> Iterator[Status | Outcome]:
    """Progress, and one outcome for each file. The model is loaded only if something has changed."""
    digests = {document.path: document.digest for document in library.documents()}
    changes = []
    for number, file in enumerate(files, start=1):
        yield Status(f"Reading file {number:,} of {len(files):,}: {legible(Path(file.path.name))}")
        result = _examine(file, digests)
        if isinstance(result, Outcome):
            yield result
        else:
            changes.append(result)
            digests[result.outcome.path] = result.digest
    if changes:
        yield from _store(library, changes, embedder())


def _examine(file: Candidate, digests: dict[Path, str]) -> _Change | Outcome:
    path = Path(file.path.name) if file.is_upload else file.path
    try:
        if not is_supported(path) and not file.is_named:
            return Outcome(path, "skipped", "unsupported kind of file")
        if not is_supported(path) and file.path.is_file():
            raise TutorError(f"this kind of file is unsupported. The tutor reads {KINDS}")
        data = file.read()
        digest = f"{READERS_VERSION}:{hashlib.sha256(data).hexdigest()}"
        path = _upload_path(path, digest, digests) if file.is_upload else path
        if digests.get(path) == digest:
            return Outcome(path, "unchanged")
        reading = read(path, data)
        passages = split_blocks(path.name, reading.blocks)
        if not passages and not file.is_named and data.strip() and path not in digests:
            return Outcome(path, "skipped", "it has only headings or links")
        if not passages:
            raise TutorError("it is empty: there is no text in it, or only headings")
    except (TutorError, OSError) as error:
        cause = error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)
        kept = ". Its earlier text is kept until you remove it" if path in digests else ""
        return Outcome(path, "failed", cause + kept)
    outcome = Outcome(path, "updated" if path in digests else "added", reading.remark, len(passages))
    return _Change(outcome, digest, passages)


def _upload_path(name: Path, digest: str, digests: dict[Path, str]) -> Path:
    """A browser does not say where a file came from, so another with the same name never replaces it."""
    content = digest.partition(":")[2]
    paths = (UPLOADS / (name if copy == 1 else f"{name.stem} ({copy}){name.suffix}") for copy in count(1))
    return next(path for path in paths if digests.get(path, digest).endswith(content))


def _store(library: Library, changes: list[_Change], embedder: "Embedder") -> Iterator[Status | Outcome]:
    started, embedded, done = time.monotonic(), 0, 0
    total = sum(len(change.passages) for change in changes)
    for group in _groups(changes):
        vectors: dict[str, np.ndarray] = {}
        for change in group:
            if change.outcome.status == "updated":
                vectors |= library.known_vectors(change.outcome.path, embedder.name)
        texts = [passage.searchable for change in group for passage in change.passages]
        new = [text for text in texts if text not in vectors]
        done += len(texts) - len(new)
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            vectors.update(zip(batch, embedder.embed(batch), strict=True))
            embedded, done = embedded + len(batch), done + len(batch)
            left = (time.monotonic() - started) / embedded * (total - done)
            yield Status(f"Indexing passage {done:,} of {total:,}, about {_duration(left)} left")
        library.put([(change.outcome.path, change.digest, change.passages) for change in group], vectors, embedder.name)
        yield from (change.outcome for change in group)


def _groups(changes: list[_Change]) -> Iterator[list[_Change]]:
    """Small files go together, since one passage keeps only one core busy and each commit waits for the disk."""
    group: list[_Change] = []
    for change in changes:
        group.append(change)
        if sum(len(member.passages) for member in group) >= _BATCH:
            yield group
            group = []
    if group:
        yield group


def _duration(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{round(seconds / 60)} min"


def summary(outcomes: Sequence[Outcome]) -> str:
    counts = Counter(outcome.status for outcome in outcomes)
    return ", ".join(f"{number:,} {status}" for status, number in sorted(counts.items())) + "."
