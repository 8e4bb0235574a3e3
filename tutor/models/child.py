"""Runs a module in a process that ends when the tutor does, however the tutor ends.

Downloads and conversions are slow and cannot be interrupted in a thread.
"""

import os
import runpy
import signal
import subprocess
import sys
import tempfile
from threading import Thread

from tutor.records import Report, silent


def run_in_child(module: str, *arguments: object, report: Report = silent) -> None:
    """Reports each line that the module prints. If it fails, raises `ChildProcessError` with its last words."""
    command = [sys.executable, "-P", "-u", "-m", __name__, str(os.getpid()), module, *map(str, arguments)]
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, errors="replace") as child:
            try:
                for line in child.stdout or ():
                    report(line.strip())
                child.wait()
            finally:
                child.kill()
        if child.returncode:
            errors.seek(0)
            raise ChildProcessError(errors.read().strip().rpartition("\n")[2] or f"exit status {child.returncode}")


def _end_with(parent: int) -> None:
    import psutil

    try:
        psutil.Process(parent).wait()
    finally:
        os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # or the tutor would take Ctrl-C for a failure of the work
    Thread(target=_end_with, args=(int(sys.argv[1]),), daemon=True).start()
    del sys.argv[:2]
    runpy.run_module(sys.argv[0], run_name="__main__")
