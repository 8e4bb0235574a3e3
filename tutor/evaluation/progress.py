"""Progress through a long list."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tutor.records import Report

Track = Callable[[Sequence[Any]], Iterator[Any]]
_SECONDS_BETWEEN_LINES = 10


def tracker(report: Report, task: str) -> Track:
    """Wraps a list so that walking it reports how far `task` has got."""

    def track(items: Sequence[Any]) -> Iterator[Any]:
        reported = -float("inf")
        for number, item in enumerate(items, start=1):
            if time.monotonic() - reported >= _SECONDS_BETWEEN_LINES:
                report(f"{task}: {number} of {len(items)}")
                reported = time.monotonic()
            yield item

    return track
