"""Results that are slow to make, saved one at a time so that an interrupted run resumes."""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any


class Journal:
    """A JSON Lines file of keys and values that only grows. Files in `shipped` are read too, but never written."""

    def __init__(self, path: Path, *shipped: Path) -> None:
        self._path = path
        self._values: dict[str, Any] = {}
        for file in filter(Path.exists, [path, *shipped]):
            for line in file.read_bytes().splitlines():
                with suppress(ValueError, KeyError, TypeError):  # a kill can cut a line short
                    entry = json.loads(line)
                    self._values[entry["key"]] = entry["value"]

    def recall(self, key: str, make: Callable[[], Any]) -> Any:
        """The saved value, or else a new one, which is saved. Either is as JSON gives it back."""
        if key not in self._values:
            line = json.dumps({"key": key, "value": make()})
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a", encoding="utf-8") as file:
                file.write(f"\n{line}")  # the newline comes first, so that a cut line cannot spoil this one
            self._values[key] = json.loads(line)["value"]
        return self._values[key]
