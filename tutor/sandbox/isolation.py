"""The operating system's ways of keeping a program from the network and from other files."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from tutor.sandbox.environment import needed_files
from tutor.sandbox.limits import MB

Isolation = Callable[[Path, Sequence[Path]], list[str]]
"""Given the one writable folder and the readable paths, the words to put before a command."""


def bubblewrap(folder: Path, readable: Sequence[Path]) -> list[str]:
    """New namespaces, in which other files, other processes and the network do not exist."""
    words = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--new-session"]
    words += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev"]
    words += ["--size", str(256 * MB), "--tmpfs", "/dev/shm"]  # where a DataLoader's workers put their batches
    for path in readable:
        if any(parent in readable or parent == folder for parent in path.parents):
            continue
        if path.is_symlink() and path.is_file() and path.resolve() in readable:
            words += ["--symlink", str(path.resolve()), str(path)]  # Python follows it to find its library
        else:
            words += ["--ro-bind", str(path), str(path)]
    words += ["--bind", str(folder), str(folder), "--chdir", str(folder)]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--"]


def landlock(folder: Path, readable: Sequence[Path]) -> list[str]:
    """Rules that the kernel applies to a process and its children. Needs no system package and no namespaces."""
    installed = find_spec("pyseccomp")
    libraries = [str(Path(installed.origin).parent)] if installed and installed.origin else []
    rules = json.dumps([libraries, folder, list(readable)], default=str)
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name("confine.py")), rules]


def works(isolation: Isolation) -> bool:
    """Only a trial can tell: Ubuntu, for one, may have bubblewrap and forbid it."""
    if sys.platform != "linux":
        return False
    program = Path(shutil.which("true") or "/bin/true")
    try:
        words = isolation(Path(__file__).parent, needed_files(program))
        return subprocess.run([*words, program], capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False


@cache
def best_isolation() -> Isolation | None:
    """Bubblewrap comes first because it hides more, and because a DataLoader's workers can run in it."""
    return next(filter(works, (bubblewrap, landlock)), None)
