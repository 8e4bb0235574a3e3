"""What a stretch of the program computed, and the search for an expected result in it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .arrays import Array, same


@dataclass(frozen=True, eq=False)
class Site:
    """An expression or a loop in the learner's code."""

    place: str
    """The file and the line on which its statement starts."""
    role: str
    name: str = ""
    function: str = ""
    """The function that it is in, if any."""
    mentions: frozenset[str] = frozenset()
    """The names that a loop uses."""


class Seen(NamedTuple):
    site: Site
    value: Array


class Values:
    def __init__(self, seen: Iterable[Seen]) -> None:
        self.all = list(seen)
        self._by_size: dict[int, list[Seen]] = {}
        self._firsts: dict[int, Array] = {}
        for one in self.all:
            self._by_size.setdefault(one.value.size, []).append(one)

    def arrays(self) -> list[Array]:
        return [one.value for one in self.all]

    def sized(self, size: int) -> list[Seen]:
        return self._by_size.get(size, [])

    def starting_with(self, first: float, size: int, tolerance: float) -> list[Seen]:
        """A quick sieve: transposing leaves the first entry in place, and most candidates differ there."""
        if not (group := self.sized(size)):
            return []
        if size not in self._firsts:
            self._firsts[size] = np.array([one.value.flat[0] for one in group], dtype=float)
        return [group[at] for at in np.flatnonzero(np.abs(self._firsts[size] - first) <= tolerance)]

    def find(self, expected: Array) -> list[Seen]:
        close = self.starting_with(expected.flat[0], expected.size, 1e-5 * np.abs(expected).max())
        return [one for one in close if same(one.value, expected)]

    def find_rows(self, expected: Array) -> list[Seen]:
        """Like `find`, but a program that works one row at a time need only show its first row."""
        if not expected.any() or not np.isfinite(expected).all():
            return []
        return self.find(expected) or (self.find(expected[0]) if expected[0].any() and len(expected) > 1 else [])
