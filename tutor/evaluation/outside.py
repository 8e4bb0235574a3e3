"""Reading public data sets, and keeping the figures that were measured on them."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from tutor.config import EVAL
from tutor.errors import TutorError
from tutor.storage import replacing

FORMAT = 1


def first_file(folder: Path, *names: str) -> Path:
    if path := next((folder / name for name in names if (folder / name).is_file()), None):
        return path
    raise TutorError(f"{folder} has no {' or '.join(names)}.")


def read_rows(path: Path, **fields: Any) -> list[dict[str, Any]]:
    """The objects of a JSON Lines file, gzipped or not. Each must have these fields, of these types."""
    rows, number = [], 0
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if line.strip():
                    rows.append(json.loads(line))
                    for name, kind in fields.items():
                        if not isinstance(rows[-1], dict) or not isinstance(rows[-1].get(name), kind):
                            raise TutorError(f'{path}, line {number}: "{name}" is missing or of the wrong type.')
    except (ValueError, RecursionError) as error:
        raise TutorError(f"{path}, line {number}: not valid JSON in UTF-8 ({error}).") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise TutorError(f"{path} is not a whole gzip file.") from error
    return rows


def save_json(path: Path, figures: dict[str, Any]) -> None:
    with replacing(path) as scratch:
        text = json.dumps({"format": FORMAT, **figures}, indent=1, allow_nan=False)
        scratch.write_text(f"{text}\n", encoding="utf-8")


def saved_figures(pattern: str, folder: Path) -> list[dict[str, Any]]:
    """The files in `folder`, and the shipped ones that it has not measured again."""
    paths = {path.name: path for place in (EVAL, folder) for path in sorted(place.glob(pattern))}
    found = []
    for path in paths.values():
        try:
            figures = json.loads(path.read_bytes())
        except ValueError:
            figures = None
        if not isinstance(figures, dict) or "format" not in figures:
            raise TutorError(f"{path} was not written by `tutor eval`, or is damaged. Move it away and try again.")
        found.append(figures)
    return found
