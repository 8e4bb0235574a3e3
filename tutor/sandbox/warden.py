"""Stands between the tutor and a program, and outlives the tutor just long enough to end that program.

Run as `python warden.py MEMORY DISK COMMAND...`. The tutor holds the other end of standard input and writes nothing,
so the input ends exactly when the tutor closes it or dies.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

_SET_CHILD_SUBREAPER = 36
_SPARE_MEMORY = 4 * 2**30  # libraries reserve far more than they touch
_SPARE_THREADS = 2048


def _set_backstops(memory: int, disk: int) -> None:
    """The tutor measures a run many times a second. These caps, kept by the kernel, hold between measurements."""
    if sys.platform == "win32":
        return
    import resource

    caps = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: disk + 2**20}
    if sys.platform == "linux":
        threads = int(Path("/proc/loadavg").read_text().split()[3].split("/")[1])
        caps |= {resource.RLIMIT_DATA: memory + _SPARE_MEMORY, resource.RLIMIT_NPROC: threads + _SPARE_THREADS}
        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # orphans stay below the warden, and are measured
    for kind, cap in caps.items():
        with suppress(ValueError):  # a lower cap is already in force
            resource.setrlimit(kind, (cap, cap))


def _kill(program: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(program.pid)], capture_output=True)
    else:
        with suppress(OSError):
            os.killpg(program.pid, signal.SIGKILL)


def _kill_when_abandoned(program: subprocess.Popen[bytes]) -> None:
    os.read(0, 1)
    _kill(program)


def _kill_orphans() -> None:
    """Each one killed hands its own children to the warden, until it has none."""
    with suppress(ChildProcessError):
        while sys.platform == "linux":
            if os.waitpid(-1, os.WNOHANG)[0]:
                continue
            for process in Path("/proc").glob("[0-9]*"):
                with suppress(OSError):
                    if f"\nPPid:\t{os.getpid()}\n".encode() in (process / "status").read_bytes():
                        os.kill(int(process.name), signal.SIGKILL)


def main(memory: str, disk: str, *command: str) -> int:
    _set_backstops(int(memory), int(disk))
    program = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True)
    threading.Thread(target=_kill_when_abandoned, args=(program,), daemon=True).start()
    code = program.wait()
    _kill(program)
    _kill_orphans()
    return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
