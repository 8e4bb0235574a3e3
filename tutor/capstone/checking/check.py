"""One check, from a path to a report."""

import shutil
import sys
import tempfile
from collections.abc import Generator
from pathlib import Path
from threading import Event as Flag

from tutor.capstone.checking import code_rows, readme_rows, reproducibility
from tutor.capstone.checking.evidence import Job, gather
from tutor.capstone.checking.files import files_at, find_python
from tutor.capstone.checking.readme import Readme
from tutor.capstone.checking.report import Report, code
from tutor.capstone.checking.requirements import uncovered
from tutor.capstone.checking.submission import Submission
from tutor.errors import TutorError
from tutor.sandbox.process import NeedsConfirmation, isolation_available

SECONDS = {"A": 60, "B": 60, "C": 600, "D": 60}
"""How long each of the learner's scripts may run."""


class UnknownOption(TutorError):
    """Neither the README nor the code says which option this is."""


def check(
    path: Path,
    stop: Flag,
    option: str | None = None,
    python: Path | None = None,
    seconds: float | None = None,
    confirmed: bool = False,
) -> Generator[str, None, Report]:
    """Yields a line that says what is about to run, and then what it prints."""
    if python and not shutil.which(python):
        raise TutorError(f"{python} is not a program. Give the `python` inside the project's environment.")
    with tempfile.TemporaryDirectory(prefix="tutor-zip-", ignore_cleanup_errors=True) as scratch:
        submission = Submission(files_at(path, Path(scratch)))
        if not submission.program:
            raise TutorError(f"{path} holds no Python file or notebook.")
        named = option or submission.named_option()
        if not (option := named or submission.guessed_option()):
            raise UnknownOption(
                "I cannot tell which option this is. Write it on the README's first line, as in “Option A”."
            )
        if not (isolation_available() or confirmed):
            raise NeedsConfirmation(
                "This computer cannot isolate code, so your program could reach your files and network."
            )
        own = python or find_python(path)
        job = Job(submission, option, not named, own or Path(sys.executable), seconds or SECONDS[option], confirmed)
        where = "in a sandbox with no network" if isolation_available() else "without isolation"
        scripts = " and ".join(map(code, submission.scripts)) or "your code"
        how = f"{scripts} on a copy, {where}, with {code(own) if own else 'my own Python'}"
        yield f"I am about to run {how}. Your files are not changed.\n".replace("`", "")
        evidence = yield from gather(job, stop)

        requirements = submission.text_of(r"requirements\.txt")
        repeats = reproducibility.before_second_run(
            evidence, None if requirements is None else uncovered(submission, requirements)
        )
        if not repeats:
            yield "\nRunning it again, to see whether the results repeat.\n"
            repeats = reproducibility.compare_runs(evidence, (yield from gather(job, stop)))
        option, readme = evidence.option or option, Readme(submission.readme or "")
        rows = {
            "data": readme_rows.data(option, evidence, readme),
            "baseline": code_rows.baseline(option, evidence),
            "correctness": code_rows.correctness(evidence),
            "evaluation": readme_rows.evaluation(option, evidence, readme),
            "errors": readme_rows.errors(option, evidence, readme),
            "reproducibility": repeats,
            "documentation": readme_rows.documentation(readme, submission.readme is not None),
        }
    guessed = (
        [] if named else [f"No README names the option on its first line, so I took it to be {option} from the code."]
    )
    return Report(option, rows, [f"I ran {how}.", *guessed])
