"""Runs a command in isolation and within limits, streaming what it prints."""

import codecs
import io
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread

import psutil

from tutor.errors import TutorError
from tutor.sandbox.environment import clean_variables, needed_files
from tutor.sandbox.isolation import best_isolation
from tutor.sandbox.limits import Limits, folder_size, memory_exceeds, nameless_size

__all__ = ["Limits", "NeedsConfirmation", "Outcome", "isolation_available", "run_sandboxed"]

_WARDEN = Path(__file__).with_name("warden.py")
_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BETWEEN_READS = 0.02
_REST, _LONGEST_REST = 20, 1.0  # times as long as the look took, and seconds
_OWN_PROCESSES = 2  # bubblewrap's


class NeedsConfirmation(TutorError):
    """This computer cannot isolate code, and the learner has not agreed to run it anyway."""


@dataclass(frozen=True)
class Outcome:
    exit_code: int
    output: str
    """Standard output and standard error, as they came."""
    ended_by: str | None = None
    """The field of `Limits` that ended the run, or "stop". None if the program ended by itself."""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.ended_by is None


def isolation_available() -> bool:
    return best_isolation() is not None


def run_sandboxed(
    command: Sequence[str | Path],
    folder: Path,
    *,
    limits: Limits,
    readable: Sequence[Path] = (),
    stop: Event | None = None,
    allow_unisolated: bool = False,
) -> Generator[str, None, Outcome]:
    """Yields output as it comes. Closing the generator ends the run.

    `folder` is the working directory and the only writable place. Besides `readable`, the program can read the system's
    libraries and its own Python environment. Treat what it leaves in `folder` as untrusted: a file may be a link.
    """
    isolation = best_isolation()
    if not isolation and not allow_unisolated:
        raise NeedsConfirmation("This computer cannot isolate code, so the code could reach your files and network.")
    if not (found := shutil.which(command[0])):
        raise TutorError(f"{command[0]} is not a program that can be run.")
    program, folder = Path(found).absolute(), folder.resolve()
    visible = needed_files(program) + [path.absolute() for path in readable if path.exists()]
    words = [*(isolation(folder, visible) if isolation else []), str(program), *map(str, command[1:])]
    with tempfile.TemporaryDirectory(prefix=".", dir=folder, ignore_cleanup_errors=True) as scratch:
        run = _Run(words, folder, clean_variables(program, Path(scratch)), limits, stop or Event())
        output = []
        try:
            for text in iter(run.printed.get, None):
                output.append(text)
                yield text
        finally:
            run.end()
    return Outcome(run.warden.returncode, "".join(output), run.ended_by)


class _Run:
    """Threads do the reading and the watching, so that the limits hold however slowly the output is taken."""

    def __init__(self, words: list[str], folder: Path, variables: dict[str, str], limits: Limits, stop: Event) -> None:
        self.folder, self.limits, self.stop = folder, limits, stop
        self.disk = folder_size(folder) + limits.disk
        self.deadline = time.monotonic() + limits.seconds
        self.next_disk_look = 0.0
        self.printed: SimpleQueue[str | None] = SimpleQueue()
        self.ended_by: str | None = None
        self.over = Event()
        self.warden = subprocess.Popen(
            [sys.executable, "-I", "-S", _WARDEN, str(limits.memory), str(limits.disk), *words],
            cwd=folder,
            env=variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
            start_new_session=True,
        )
        self.reader, self.watcher = Thread(target=self._read, daemon=True), Thread(target=self._watch, daemon=True)
        self.reader.start()
        self.watcher.start()

    def end(self) -> None:
        self.over.set()
        self.watcher.join()

    def _read(self) -> None:
        assert self.warden.stdout
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder("utf-8")("replace"), translate=True)
        room = self.limits.output
        with self.warden.stdout as pipe:
            while room >= 0 and (data := pipe.read(65536)):
                self.printed.put(decoder.decode(data[:room]))
                room -= len(data)
                time.sleep(_SECONDS_BETWEEN_READS)  # so that a burst of prints arrives as one piece
        if room < 0:
            self.ended_by = self.ended_by or "output"
        self.over.set()

    def _watch(self) -> None:
        assert self.warden.stdin
        try:
            while not self.over.wait(_SECONDS_BETWEEN_LOOKS) and self.warden.poll() is None:
                if reason := self._reason_to_end():
                    self.ended_by = self.ended_by or reason
                    break
        finally:
            self.warden.stdin.close()  # the warden's signal to kill everything
            self.warden.wait()
            self.reader.join(timeout=2)  # without isolation, a child that got away may hold the pipe open
            if not self.ended_by and folder_size(self.folder) > self.disk:
                self.ended_by = "disk"
            self.printed.put(None)

    def _reason_to_end(self) -> str | None:
        processes = []
        with suppress(psutil.Error):
            processes = psutil.Process(self.warden.pid).children(recursive=True)
        if self.stop.is_set():
            return "stop"
        if time.monotonic() > self.deadline:
            return "seconds"
        if len(processes) > self.limits.processes + _OWN_PROCESSES:
            return "processes"
        if memory_exceeds(processes, self.limits.memory):
            return "memory"
        return "disk" if self._disk_is_full(processes) else None

    def _disk_is_full(self, processes: list[psutil.Process]) -> bool:
        """Measuring thousands of files ten times a second would take a whole core, so a slow look earns a rest."""
        if time.monotonic() < self.next_disk_look:
            return False
        started = time.thread_time()
        size = folder_size(self.folder) + nameless_size(processes)
        self.next_disk_look = time.monotonic() + min(_REST * (time.thread_time() - started), _LONGEST_REST)
        return size > self.disk
