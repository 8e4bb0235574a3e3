"""What every language model that writes has in common."""

from collections.abc import Callable, Generator
from concurrent.futures import Executor
from queue import SimpleQueue
from threading import Event
from typing import Protocol

MAX_NEW_TOKENS = 128
USE_ORIGINAL = "use-original.txt"
"""In a chat model's converted copy, this file says why transformers should run the model instead."""
Messages = list[dict[str, str]]
Emit = Callable[[str], None]
IsStopped = Callable[[], bool]


class Writer(Protocol):
    def write(self, messages: Messages, stop: Event) -> Generator[str, None, None]:
        """Yields text as it is written. Setting `stop` or closing the generator ends the work."""


def streamed(write: Callable[[Emit, IsStopped], object], pool: Executor, stop: Event) -> Generator[str, None, None]:
    """Runs `write` in the pool and yields what it emits, so one sentence is verified while the next is written."""
    texts: SimpleQueue[str | None] = SimpleQueue()
    abandoned = Event()
    work = pool.submit(write, texts.put, lambda: stop.is_set() or abandoned.is_set())
    work.add_done_callback(lambda _: texts.put(None))
    try:
        while (text := texts.get()) is not None and not stop.is_set():
            yield text
    finally:
        abandoned.set()
    if text is None:
        work.result()  # raises what `write` raised
