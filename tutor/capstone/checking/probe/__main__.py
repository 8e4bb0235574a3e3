"""Reads job.json, runs the learner's scripts under watch, and writes evidence.json."""

import io
import json
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from typing import Any

from .project import project_folder
from .running.limits import OutOfTime, abridged_output, time_limit
from .running.program import Program


def prepare(program: Program, option: str, is_guess: bool) -> Callable[[], dict[str, Any]]:
    """Sets up what this option needs watched. Returns the function that measures, once the scripts have run."""
    if option == "C":
        from .cnn import measure as cnn
        from .cnn.watching import TorchWatcher, could_be_data

        program.watcher.is_worth_keeping = could_be_data
        return partial(cnn.measure, program, TorchWatcher())
    if option == "D":
        from .attention import measure as attention
        from .attention.finding import trace_calls

        return partial(attention.measure, program, trace_calls())
    from .from_scratch import measure as from_scratch

    return partial(from_scratch.measure, program, option, is_guess)


def main() -> None:
    here = project_folder().parent
    job = json.loads((here / "job.json").read_text(encoding="utf-8"))
    program = Program(job["files"], watch_loops=job["option"] in "AB")
    measure = prepare(program, job["option"], job["is_guess"])
    with abridged_output():
        for script in job["scripts"]:
            program.run(script, job["seconds"])
    sys.settrace(None)  # option D traces the scripts
    print(job["end_mark"], flush=True)

    warnings.simplefilter("ignore")
    try:
        with redirect_stdout(io.StringIO()), time_limit(job["seconds_to_measure"]):
            evidence = measure()
    except (Exception, OutOfTime, SystemExit) as error:
        traceback.print_exc()
        evidence = {"checker_fault": type(error).__name__}
    (here / "evidence.json").write_text(json.dumps(evidence | {"crashes": program.crashes}), encoding="utf-8")


if __name__ == "__main__":
    main()
