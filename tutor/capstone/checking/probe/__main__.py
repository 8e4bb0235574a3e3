"""Reads job.json, runs the learner's scripts under watch, and writes evidence.json."""

import json
import os
import sys
import traceback
import warnings
from contextlib import nullcontext, redirect_stdout
from typing import Any

from .values import project_folder


def main() -> None:
    from . import attention, attention_calls, from_scratch
    from .executing import OutOfTime, Program, time_limit
    from .watching import Watcher

    here = project_folder().parent
    job = json.loads((here / "job.json").read_text(encoding="utf-8"))
    option, files = job["option"], job["files"]
    program = Program(Watcher(), only_assignments=option == "C")
    calls: attention_calls.Calls = {}
    if option == "C":
        from . import cnn, torch_watching

        torch_watcher = torch_watching.TorchWatcher()
        torch_watcher.install()
    program.install()
    for script in job["scripts"]:
        with attention_calls.tracing(calls) if option == "D" else nullcontext():
            program.run(script, job["seconds"])
    print(job["end_mark"], file=sys.__stdout__, flush=True)

    evidence: dict[str, Any] = {}
    warnings.simplefilter("ignore")
    with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):  # noqa: PTH123
        try:
            with time_limit(job["seconds_to_measure"]):
                if option == "C":
                    evidence = cnn.measure(program, torch_watcher, files)
                elif option == "D":
                    evidence = attention.measure(program, calls, files)
                else:
                    evidence = from_scratch.measure(program, option, files, job["is_guess"])
        except (Exception, OutOfTime, SystemExit) as error:
            traceback.print_exc()
            evidence = {"checker_fault": type(error).__name__}
    (here / "evidence.json").write_text(json.dumps(evidence | {"crashes": program.crashes}), encoding="utf-8")


if __name__ == "__main__":
    main()
