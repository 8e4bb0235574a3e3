"""What a run may use, and the measurements that tell when it has used more."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

MB = 2**20
_BLOCK = 4096  # even an empty file takes room


@dataclass(frozen=True)
class Limits:
    """Sizes are in bytes. Each limit is for the program and its children together."""

    seconds: float = 60
    memory: int = 3072 * MB
    processes: int = 32
    output: int = 1 * MB
    disk: int = 512 * MB
    """On top of what the folder holds at the start."""

    def describe(self, name: str) -> str:
        """Such as "time limit of 60 seconds", for the field `seconds`."""
        if name == "seconds":
            return f"time limit of {self.seconds:g} seconds"
        if name == "processes":
            return f"limit of {self.processes} processes"
        return f"{name} limit of {getattr(self, name) / MB:g} MB"


def memory_exceeds(processes: list[psutil.Process], limit: int) -> bool:
    # Forked workers share most of their pages. Counting each page once is slow, so it is only done to confirm.
    return _memory(processes, exact=False) > limit and _memory(processes, exact=psutil.LINUX) > limit


def _memory(processes: list[psutil.Process], exact: bool) -> int:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            size = process.memory_info().rss
            with suppress(psutil.AccessDenied):
                size = process.memory_full_info().pss if exact else size
            total += size
    return total


def folder_size(folder: Path) -> int:
    total, waiting = 0, [str(folder)]
    while waiting:
        with suppress(OSError), os.scandir(waiting.pop()) as entries:
            for entry in entries:
                with suppress(OSError):  # the program may delete it at any moment
                    total += max(entry.stat(follow_symlinks=False).st_size, _BLOCK)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
    return total


def nameless_size(processes: list[psutil.Process]) -> int:
    """Temporary files are deleted as soon as they are opened, so that no folder lists them."""
    sizes = {}
    for process in processes:
        with suppress(OSError):
            for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
                with suppress(OSError):
                    if (file := descriptor.stat()).st_nlink == 0:
                        sizes[file.st_dev, file.st_ino] = file.st_size
    return sum(sizes.values())
