"""Keeps a slow or chatty program inside the sandbox's limits, so that what was measured is not lost with it."""

import _thread
import io
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

_FIRST_LINES, _LAST_LINES = 1000, 100
_MOST_BYTES = 200_000
"""For the first lines, and again for the last."""


class OutOfTime(BaseException):
    """Not an `Exception`, so that the learner's own `except` does not swallow it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise OutOfTime

    signal.signal(signal.SIGINT, expire)
    timer = threading.Timer(seconds, _thread.interrupt_main)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


class _Abridged(io.RawIOBase):
    """Passes on the first lines as they come, and holds back the rest."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._held = descriptor, bytearray()
        self._lines = self._bytes = 0

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._descriptor

    def write(self, data: Any) -> int:
        self._bytes += len(data)
        if self._lines < _FIRST_LINES and self._bytes < _MOST_BYTES:
            self._lines += bytes(data).count(b"\n")
            os.write(self._descriptor, data)
        else:
            self._held += data
            del self._held[:-_MOST_BYTES]
        return len(data)

    def write_last_lines(self) -> None:
        lines = self._held.splitlines(keepends=True)
        gap = b"[Some output is left out here.]\n" * (len(lines) > _LAST_LINES or len(self._held) == _MOST_BYTES)
        os.write(self._descriptor, gap + b"".join(lines[-_LAST_LINES:]))


@contextmanager
def abridged_output() -> Iterator[None]:
    streams: list[Any] = [_Abridged(1), _Abridged(2)]
    out, errors = (io.TextIOWrapper(stream, "utf-8", "replace", write_through=True) for stream in streams)
    with redirect_stdout(out), redirect_stderr(errors):
        yield
    for stream in streams:
        stream.write_last_lines()
