"""What every language model that writes has in common."""

from collections.abc import Generator
from threading import Event
from typing import Protocol

MAX_NEW_TOKENS = 128
USE_ORIGINAL = "use-original.txt"
"""In a chat model's converted copy, this file says why transformers should run the model instead."""
Messages = list[dict[str, str]]


class Writer(Protocol):
    def write(self, messages: Messages, stop: Event) -> Generator[str, None, None]:
        """Yields text as it is written. Setting `stop` or closing the generator ends the work."""
