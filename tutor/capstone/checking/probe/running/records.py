"""What the watcher keeps about a loop."""

from dataclasses import dataclass, field

from ..values import Seen, Site, Values
from .variables import State


@dataclass
class Turn:
    """One turn of a loop: what it computed, and every variable as it was before and after."""

    loops: tuple[Site, ...]
    """The loops that were running, outermost first."""
    before: State
    seen: list[Seen]
    after: State


@dataclass
class Series:
    """A number that one expression computed again and again, such as a loss."""

    first: float
    last: float = 0.0
    count: int = 0
    samples: list[tuple[float, Values]] = field(default_factory=list)
    """Some of the numbers, each with the values that led up to it."""


@dataclass
class Run:
    """An outermost loop, from start to end."""

    turns: list[Turn] = field(default_factory=list)
    counts: dict[int, int] = field(default_factory=dict)
    """How many turns each loop in it made."""
    series: dict[Site, Series] = field(default_factory=dict)
    end: State = field(default_factory=dict)
