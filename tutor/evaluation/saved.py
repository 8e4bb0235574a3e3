"""Figures kept as JSON files, so that a report can show those that were measured in another run."""

import json
from pathlib import Path
from typing import Any

from tutor.config import EVAL
from tutor.errors import TutorError
from tutor.storage import replacing

FORMAT = 1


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
