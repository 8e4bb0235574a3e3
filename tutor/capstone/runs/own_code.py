"""Runs the learner's own Python, pasted or from one file."""

import tempfile
from collections.abc import Generator
from pathlib import Path
from threading import Event as Flag

from tutor.capstone.runs.execution import Execution, execute, read_left_file
from tutor.capstone.runs.plots import keep_picture
from tutor.sandbox.limits import MB
from tutor.sandbox.process import Limits

_LIMITS = Limits()
_MAX_PICTURES = 4


def run_own_code(
    source: bytes, home: Path, stop: Flag, confirmed: bool
) -> Generator[str, None, tuple[Execution, tuple[Path, ...]]]:
    """Yields the output as it comes, and returns the result with any pictures that the code drew."""
    with tempfile.TemporaryDirectory(prefix="tutor-run-") as name:
        execution = yield from execute(source, Path(name), _LIMITS, stop, own=True, confirmed=confirmed)
        drawn = sorted(Path(name).glob("figure-*.png")) or sorted(Path(name).glob("*.png"))
        pictures = [read_left_file(path, 5 * MB) for path in drawn[:_MAX_PICTURES]]
    return execution, tuple(keep_picture(png, "figure", home) for png in pictures if png.startswith(b"\x89PNG"))
