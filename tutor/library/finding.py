"""From the paths that a learner gives to the files behind them."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tutor.errors import TutorError
from tutor.library.names import absolute

MAX_FILES = 20_000
MAX_MEGABYTES = 200
_NOT_MATERIAL = ("__pycache__", "__MACOSX", "node_modules", "site-packages")


@dataclass(frozen=True)
class Candidate:
    path: Path
    is_named: bool = True
    """The learner asked for this very file, and not just for its folder."""
    is_upload: bool = False

    def read(self) -> bytes:
        if self.path.is_dir():
            next(self.path.iterdir(), None)  # raises if the folder cannot be opened
            raise TutorError("the folder is empty")
        size = self.path.stat().st_size
        if not self.path.is_file():
            raise TutorError("it is not an ordinary file")
        if size > MAX_MEGABYTES * 1e6:
            raise TutorError(f"it is too large: {size / 1e6:,.0f} MB, and the limit is {MAX_MEGABYTES} MB")
        return self.path.read_bytes()


def find_files(places: Iterable[str]) -> list[Candidate]:
    found = list(islice((candidate for place in places for candidate in _at(place)), MAX_FILES + 1))
    if len(found) > MAX_FILES:
        raise TutorError(f"That is more than {MAX_FILES:,} files, so nothing was added. Name a smaller folder.")
    named = {candidate.path for candidate in found if candidate.is_named}
    return [Candidate(path, path in named) for path in dict.fromkeys(candidate.path for candidate in found)]


def _at(place: str) -> Iterator[Candidate]:
    if not place.strip() or "\0" in place:
        raise TutorError("Give the path of a file or a folder.")
    path = absolute(place)
    is_empty = True
    unreadable: list[OSError] = []
    for folder, folders, files in os.walk(path, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not _is_hidden(name) and name not in _NOT_MATERIAL)
        for name in sorted(name for name in files if not _is_hidden(name)):
            is_empty = False
            yield Candidate(Path(folder, name), is_named=False)
    # A file, or something that `read` will explain.
    yield from (Candidate(Path(error.filename)) for error in unreadable)
    if is_empty:
        yield Candidate(path)


def _is_hidden(name: str) -> bool:
    """Such as .git, or the lock file beside a document that is open in Word."""
    return name.startswith((".", "~$"))
