"""Runs one program in the sandbox, and reads back its error and measurements."""

import json
import sys
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Event as Flag
from typing import Any

from tutor.sandbox.limits import MB
from tutor.sandbox.process import Limits, Outcome, run_sandboxed

_HARNESS = Path(__file__).with_name("harness.py")
_MAX_REPORT = 64 * MB


@dataclass(frozen=True)
class Failure:
    """An error, from a run or pasted by the learner."""

    kind: str
    message: str
    line: int | None = None
    source: str = ""
    """The text of that line, if the program is the learner's."""

    @classmethod
    def shortened(cls, kind: str, message: str, line: int | None, source: str) -> "Failure":
        """An error may hold a whole array, and a reply repeats it."""
        return cls(kind[:100], message[:1000], line, source.strip()[:300])

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.kind, self.message]))


@dataclass(frozen=True)
class Execution:
    outcome: Outcome
    limits: Limits
    measured: dict[str, Any]
    failure: Failure | None

    @property
    def cut_short(self) -> str:
        """Why the program did not reach its end or an error of its own, if it did not."""
        match self.outcome.ended_by:
            case "stop":
                return "Stopped, as you asked."
            case None if self.outcome.exit_code and not self.failure:
                return f"The program crashed (exit status {self.outcome.exit_code})."
            case None:
                return ""
            case limit:
                return f"{'Timed out' if limit == 'seconds' else 'Stopped'} at the {self.limits.describe(limit)}."


def execute(
    source: bytes,
    folder: Path,
    limits: Limits,
    stop: Flag | None,
    *,
    own: bool = False,
    confirmed: bool = False,
    measure: Mapping[str, str] | None = None,
    loss: str = "",
) -> Generator[str, None, Execution]:
    """`own` marks the learner's code, which needs isolation or their confirmation. The book's needs neither."""
    (folder / "program.py").write_bytes(source)
    (folder / "plan.json").write_text(json.dumps({"own": own, "measure": measure or {}, "loss": loss}))
    command = [sys.executable, "-P", str(_HARNESS)]
    outcome = yield from run_sandboxed(
        command, folder, limits=limits, readable=[_HARNESS], stop=stop, allow_unisolated=confirmed or not own
    )
    try:
        report = json.loads(read_left_file(folder / "report.json", _MAX_REPORT))
        return Execution(outcome, limits, dict(report["measured"]), _failure(report.get("error"), source, own))
    except (ValueError, TypeError, KeyError, RecursionError):  # it was cut short, or wrote a report.json of its own
        return Execution(outcome, limits, {}, None)


def _failure(error: dict[str, Any] | None, source: bytes, own: bool) -> Failure | None:
    if not error:
        return None
    line = int(error["line"] or 0)
    text = b"".join(source.splitlines()[line - 1 : line]).decode("utf-8-sig", "replace") if own else ""
    return Failure.shortened(str(error["kind"]), str(error["message"]), line or None, text)


def read_left_file(path: Path, limit: int) -> bytes:
    """Nothing, unless it is an ordinary file: a program could leave a link to one of the learner's."""
    ordinary = not path.is_symlink() and path.is_file() and path.stat().st_size <= limit
    return path.read_bytes() if ordinary else b""
