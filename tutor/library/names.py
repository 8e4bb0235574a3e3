"""A file is identified by its path, and shown by the shortest ending of it that is unique."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from pathlib import Path, PurePath

from tutor.errors import TutorError
from tutor.ingest.book import DOCUMENTS

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def shown_names(paths: Iterable[Path]) -> dict[Path, str]:
    options = {path: _endings(path) for path in paths}
    uses = Counter([*DOCUMENTS, *(ending for endings in options.values() for ending in endings)])
    return {
        path: next((ending for ending in endings if uses[ending] == 1), legible(path))
        for path, endings in options.items()
    }


def matches(name: str, paths: Iterable[Path]) -> list[Path]:
    """The file with this shown name, path or ending, or all the files in the folder at this path."""
    if name in DOCUMENTS:
        raise TutorError(f"The {name} is part of the tutor and cannot be removed.")
    names = shown_names(paths)
    place, ending = absolute(name), _composed(legible(PurePath(name)))
    found = (
        [path for path, shown in names.items() if shown == ending]
        or [path for path in names if ending in _endings(path)]
        or [path for path in names if path == place]
    )
    if len(found) > 1:
        listed = "".join(f"\n  {names[path]}" for path in found)
        raise TutorError(f"“{ending}” matches {len(found)} files, so nothing was removed. Name one of:{listed}")
    found = found or [path for path in names if place in path.parents]
    if not found or not name.strip():  # a blank name would stand for the current folder
        raise TutorError(f"No added file is called “{ending}”. `tutor sources` lists them.")
    return found


def absolute(path: str | Path) -> Path:
    """Links to folders are followed, so that a file has one path. A link to a file keeps its own name."""
    path = Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for a name such as ~notes.md)
    if os.path.isdir(path):  # noqa: PTH112 (and for one that is too long)
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def legible(path: PurePath) -> str:
    """The path on one line. Bytes that are no text, and control characters, are shown as escapes."""
    return _UNPRINTABLE.sub(lambda letter: ascii(letter[0])[1:-1], path.as_posix())


def _endings(path: PurePath) -> list[str]:
    """Shortest first: "a.md", "notes/a.md", and so on to the whole path."""
    parts = _composed(legible(path)).split("/")
    return ["/".join(parts[start:]) for start in reversed(range(len(parts)))]


def _composed(text: str) -> str:
    """macOS may store é as two characters, and a learner types one."""
    return unicodedata.normalize("NFC", text)
