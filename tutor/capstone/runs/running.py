"""Runs a listing with the learner's values, and measures it against its pass lines."""

import tempfile
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event as Flag
from typing import Any

from tutor.capstone.runs.execution import Execution, execute
from tutor.capstone.runs.listings import Listing
from tutor.capstone.runs.mnist import place_mnist
from tutor.capstone.runs.pass_lines import MNIST, STAND_IN, Check, check_option
from tutor.capstone.runs.values import with_changes
from tutor.errors import TutorError
from tutor.sandbox.process import Limits

ABOUT_C = "Option C usually takes under two minutes. Its code is the tutor's, not the book's."
_LIMITS = Limits(seconds=120)
_CNN_LIMITS = Limits(seconds=1200)
_FIVE_POSITIONS = "[1, 0, 0, 0, 0]"  # option D's last assert holds for T = 5 only


@dataclass(frozen=True)
class Run:
    listing: Listing
    changes: Mapping[str, Any]
    data: str
    execution: Execution
    checks: list[Check]

    @property
    def passed(self) -> bool:
        return self.execution.outcome.ok and all(check.passed for check in self.checks)


def run_listing(
    listing: Listing, changes: Mapping[str, Any], home: Path, stop: Flag, mnist: Path | None = None
) -> Generator[str, None, Run]:
    """Yields the output as it comes."""
    code, data, limits = with_changes(listing.code, changes), listing.data, _LIMITS
    if listing.name == "D" and "T" in changes:
        code = code.replace(_FIVE_POSITIONS, "np.eye(T)[0]")
    with tempfile.TemporaryDirectory(prefix="tutor-run-") as name:
        folder = Path(name)
        if listing.name == "C":
            yield f"{ABOUT_C}\n"
            found = yield from place_mnist(folder / "data", mnist, home, stop)
            data, limits = MNIST if found else STAND_IN, _CNN_LIMITS
        execution = yield from execute(code.encode(), folder, limits, stop, measure=listing.measure, loss=listing.loss)
    if execution.failure and execution.failure.kind == "SystemExit":  # how an example refuses a value
        raise TutorError(execution.failure.message)
    checks = check_option(listing.name, execution.measured, data) if execution.outcome.ok else []
    return Run(listing, changes, data, execution, checks)
