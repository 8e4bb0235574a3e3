"""The clock, the memory gauge, and the new processes that they are used on."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from tutor.errors import TutorError


def timed(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def run_python(
    arguments: Sequence[str], environment: dict[str, str], typed: str = "", statuses: Sequence[int] = (0,)
) -> str:
    """What a new Python process prints. It must end with one of the exit `statuses`."""
    variables = os.environ | environment | {"PYTHONUTF8": "1"}
    command = [sys.executable, *arguments]
    result = subprocess.run(command, input=typed, env=variables, capture_output=True, encoding="utf-8")
    if result.returncode not in statuses:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise TutorError(f"A timed command failed: {cause}")
    return result.stdout


def peak_megabytes() -> float:
    """The most that this process has held, plus what any processes that it has started hold now."""
    import psutil

    helpers = psutil.Process().children(recursive=True)
    return (_own_peak_bytes() + sum(helper.memory_info().rss for helper in helpers)) / 1e6


def _own_peak_bytes() -> int:
    if sys.platform == "linux":  # here ru_maxrss would start from the peak of the parent process
        [kibibytes] = re.findall(rb"VmHWM:\s*(\d+)", Path("/proc/self/status").read_bytes())
        return int(kibibytes) * 1024
    if sys.platform == "win32":
        import psutil

        return psutil.Process().memory_info().peak_wset
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # macOS counts it in bytes
