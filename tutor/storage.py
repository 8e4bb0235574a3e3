"""Files: read with errors that name the cause, and written so that a kill never leaves half of one."""

import gzip
import hashlib
import json
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import UnionType
from typing import Any

from tutor.errors import TutorError

_ONE_A_LINE = "Each line must hold one whole JSON object."


def fingerprint(*parts: object) -> str:
    """A short name for a cache entry, from all that it depends on."""
    return hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a scratch path, which becomes `path` in one step when the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        yield Path(scratch, path.name)
        Path(scratch, path.name).replace(path)


def write_json_lines(path: Path, rows: list[dict[str, Any]]) -> None:
    with replacing(path) as scratch:
        scratch.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def first_file(folder: Path, *names: str) -> Path:
    for name in names:
        if (folder / name).is_file():
            return folder / name
    raise TutorError(f"{folder} has no {' or '.join(names)}.")


def read_text(path: Path) -> str:
    """A UTF-8 file, which may be gzipped."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            return file.read()
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise TutorError(f"{path} is not a whole gzip file.") from error
    except OSError as error:
        raise TutorError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise TutorError(f"{path} is not UTF-8 text. Save it as UTF-8 and try again.") from error


def read_json_lines(path: Path, **required: type | UnionType) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file, with its line number. Each must have the `required` fields, of those types."""
    decoder = json.JSONDecoder(parse_constant=lambda _: None)  # an empty cell of a data frame is saved as NaN
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = decoder.decode(line.strip())
        except (ValueError, RecursionError) as error:
            raise TutorError(f"{path}, line {number}: not valid JSON ({error}). {_ONE_A_LINE}") from error
        if not isinstance(row, dict):
            raise TutorError(f"{path}, line {number}: not an object. {_ONE_A_LINE}")
        for name, kind in required.items():
            if not isinstance(row.get(name), kind):
                raise TutorError(f'{path}, line {number}: "{name}" is missing or of the wrong type.')
        yield number, row
