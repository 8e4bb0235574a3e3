"""Explains a run that did not reach its end."""

import re
from typing import Any

from tutor.capstone.checking.evidence import Evidence
from tutor.capstone.checking.report import Result, Row, code

_NEEDS_NETWORK = re.compile(r"download|url|network|resol|connect", re.I)
_ADVICE: dict[str, tuple[Result, str]] = {
    "OutOfTime": ("fail", "Look for a loop that never ends, or allow more time with `tutor check --seconds`."),
    "NotImplementedError": ("fail", "Write that part."),
    "SystemExit": ("fail", "It must run to its end with no arguments: give each of them a default."),
    "ModuleNotFoundError": (
        "review",
        "The Python that I ran lacks that package. Install it in your project's environment, "
        "and check again with `--python` and the path to that environment's `python`.",
    ),
}


def trouble(evidence: Evidence) -> Row | None:
    if evidence.cut_short:
        return Row(
            "fail", f"Your program {evidence.cut_short}.", "Make it finish, with less work or output if need be."
        )
    if not evidence.crashes:
        return None
    crash = evidence.crashes[0]
    status, fix = _ADVICE.get(crash["kind"], ("fail", "Fix that line first."))
    if (
        crash["kind"] not in _ADVICE
        and crash["from_outside"]
        and _NEEDS_NETWORK.search(crash["kind"] + crash["message"])
    ):
        status = "review"
        fix = "The check has no network. Run your program once yourself, so that its data is in the project."
    return Row(status, _describe(crash), fix)


def _describe(crash: dict[str, Any]) -> str:
    place = f" at {code(crash['place'])}" if crash["place"] else ""
    if crash["kind"] == "OutOfTime":
        return f"{code(crash['script'])} reached the time limit{place}."
    error = f"{crash['kind']}: {crash['message']}" if crash["message"] else crash["kind"]
    return f"{code(crash['script'])} stopped with {code(error)}{place}."
