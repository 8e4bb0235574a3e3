"""Runs the probe on a copy of the project, in the sandbox, and reads what it measured."""

import json
import secrets
import shutil
import tempfile
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event as Flag
from typing import Any

from tutor.capstone.checking.submission import Submission
from tutor.errors import TutorError
from tutor.sandbox.limits import MB
from tutor.sandbox.process import Limits, Outcome, run_sandboxed

_SECONDS_TO_MEASURE = 90


@dataclass(frozen=True)
class Job:
    submission: Submission
    option: str
    is_guess: bool
    python: Path
    seconds: float
    """For each script."""
    allow_unisolated: bool


@dataclass(frozen=True)
class Evidence:
    output: str
    """What the learner's scripts printed."""
    option: str = ""
    correctness: list[str] = field(default_factory=list)
    scores: dict[str, Any] = field(default_factory=dict)
    crashes: list[dict[str, Any]] = field(default_factory=list)
    checker_fault: str = ""
    cut_short: str = ""
    """Why the run left no measurements."""


def gather(job: Job, stop: Flag) -> Generator[str, None, Evidence]:
    """Yields what the learner's scripts print. Each run starts from a fresh copy."""
    scripts, end_mark = job.submission.scripts, secrets.token_hex(8)
    limits = Limits(seconds=job.seconds * len(scripts) + 2 * _SECONDS_TO_MEASURE, memory=4096 * MB)
    with tempfile.TemporaryDirectory(prefix="tutor-check-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        job.submission.copy_to(folder / "project")
        shutil.copytree(
            Path(__file__).with_name("probe"), folder / "_probe", ignore=shutil.ignore_patterns("__pycache__")
        )
        fields = {"option": job.option, "is_guess": job.is_guess, "scripts": scripts, "files": job.submission.in_use}
        fields |= {"seconds": job.seconds, "seconds_to_measure": _SECONDS_TO_MEASURE, "end_mark": end_mark}
        (folder / "job.json").write_text(json.dumps(fields), encoding="utf-8")
        run = run_sandboxed(
            [job.python, "-m", "_probe"], folder, limits=limits, stop=stop, allow_unisolated=job.allow_unisolated
        )
        with closing(run):
            while True:
                try:
                    yield next(run).replace(end_mark + "\n", "").replace(f"{folder / 'project'}/", "")
                except StopIteration as end:
                    outcome = end.value
                    break
        output = outcome.output.partition(end_mark)[0].replace(str(folder), "")
        return _read(folder, output, outcome, limits, job.python)


def _read(folder: Path, output: str, outcome: Outcome, limits: Limits, python: Path) -> Evidence:
    if outcome.ended_by:
        reason = "was stopped" if outcome.ended_by == "stop" else f"reached the {limits.describe(outcome.ended_by)}"
        return Evidence(output, cut_short=reason)
    written = folder / "evidence.json"
    if written.is_file() and not written.is_symlink():
        try:
            return Evidence(output, **json.loads(written.read_bytes()))
        except (ValueError, TypeError):
            return Evidence(output, cut_short="damaged the measurements")
    traceback = output.replace("\\", "/")
    if "/_probe/" in traceback and "/project/" not in traceback:  # it failed before any of the learner's code ran
        last = output.strip().rpartition("\n")[2]
        raise TutorError(
            f"{python} cannot run the check ({last}). It needs Python 3.10 or later with NumPy, and torch for option C."
        )
    return Evidence(output, cut_short=f"ended Python itself (exit status {outcome.exit_code})")
