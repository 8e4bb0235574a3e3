"""Records what the learner's program computes: sample turns of each loop, and the latest value of each expression."""

import builtins
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from .rewriting import EACH, LOOP, RESULT_ROLES, SEE, TURN, Site
from .values import Array, Seen, Values, arrays_in, as_array, is_learners

State = dict[str, Array]
_SAMPLED_TURNS = {0, 1, 2, 3, 10, 50, 300}
_SAMPLED_NUMBERS = {1, 2, 3, 5, 41, 302}
_RUNS_SAMPLED, _VALUES_PER_SITE, _MOST_KEPT, _LARGEST_COPY = 8, 12, 4000, 500_000
# One vector may hold the weights with the bias at either end.
_PARTS = (("[1:]", slice(1, None)), ("[0]", slice(1)), ("[:-1]", slice(-1)), ("[-1]", slice(-1, None)))


@dataclass
class Turn:
    """One turn of a loop, with every variable as it was before and after."""

    loops: tuple[Site, ...]
    """The loops that were running, outermost first."""
    before: State
    after: State = field(default_factory=dict)
    seen: list[Seen] = field(default_factory=list)
    counts: Counter[Site] = field(default_factory=Counter)


@dataclass
class Series:
    """A number that one expression computed again and again, such as a loss."""

    first: float
    last: float = 0.0
    count: int = 0
    samples: list[tuple[float, Values]] = field(default_factory=list)


@dataclass
class Run:
    """An outermost loop, from start to end."""

    turns: list[Turn] = field(default_factory=list)
    counts: Counter[Site] = field(default_factory=Counter)
    series: dict[Site, Series] = field(default_factory=dict)
    end: State = field(default_factory=dict)


class Watcher:
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.runs: list[Run] = []
        self._latest: dict[tuple[Site, Any], Any] = {}
        self._loops: list[Site] = []
        self._run: Run | None = None
        self._started: Counter[Site] = Counter()
        self._recording: list[Turn] = []
        self._copies: dict[int, Array] = {}

    def install(self) -> None:
        vars(builtins).update({SEE: self._see, LOOP: self._loop, TURN: self._turn, EACH: self._each})

    def latest(self) -> Values:
        """The last value of each shape at each site, oldest first."""
        arrays = [(site, as_array(value)) for (site, _), value in self._latest.items()]
        return Values(Seen(site, self._copy(array)) for site, array in arrays if array is not None)

    def _see(self, number: int, value: Any) -> Any:
        site = self.sites[number]
        shape = len(value) if type(value) is list else getattr(value, "shape", () if type(value) is float else None)
        if isinstance(shape, tuple | int) and not getattr(value, "requires_grad", False):
            if self._latest.pop((site, shape), None) is not None or len(self._latest) < _MOST_KEPT:
                self._latest[site, shape] = value
            if self._run and site.role in RESULT_ROLES and shape in ((), (1,), (1, 1)):
                self._follow(self._run, site, value)
        for turn in self._recording:
            turn.counts[site] += 1
            if turn.counts[site] <= _VALUES_PER_SITE and (array := as_array(value)) is not None:
                turn.seen.append(Seen(site, self._copy(array)))
        return value

    def _follow(self, run: Run, site: Site, value: Any) -> None:
        if isinstance(value, float | np.floating) or (isinstance(value, Array) and value.dtype.kind == "f"):
            number = value if isinstance(value, float) else value.item()
            series = run.series.get(site) or run.series.setdefault(site, Series(number))
            series.last, series.count = number, series.count + 1
            if series.count in _SAMPLED_NUMBERS:
                series.samples.append((number, self.latest()))

    @contextmanager
    def _loop(self, number: int) -> Iterator[None]:
        site, outermost = self.sites[number], not self._loops
        self._started[site] += outermost
        if outermost and self._started[site] <= _RUNS_SAMPLED:
            self._run = Run()
            self.runs.append(self._run)
        self._loops.append(site)
        try:
            yield
        finally:
            self._loops.pop()
            if outermost and self._run:
                self._run.end, self._run = self._state(), None

    def _each(self, number: int, items: Iterable[Any]) -> Iterator[Any]:
        with self._loop(number):
            for item in items:
                with self._turn(number):
                    yield item

    def _turn(self, number: int) -> AbstractContextManager[None]:
        if self._run:
            site = self.sites[number]
            self._run.counts[site] += 1
            if self._run.counts[site] - 1 in _SAMPLED_TURNS:
                return self._record(self._run)
        return nullcontext()

    @contextmanager
    def _record(self, run: Run) -> Iterator[None]:
        turn = Turn(tuple(self._loops), self._state())
        self._recording.append(turn)
        try:
            yield
        finally:
            self._recording.pop()
        turn.after = self._state()
        run.turns.append(turn)

    def _state(self) -> State:
        modules = {name: module for name, module in list(sys.modules.items()) if module is not None}
        scopes = {name: vars(module) for name, module in modules.items() if _is_own(module)}
        frame: FrameType | None = sys._getframe()
        while frame:
            if is_learners(frame.f_code.co_filename) and frame.f_locals is not frame.f_globals:
                scopes[frame.f_code.co_name + "()"] = dict(frame.f_locals)
            frame = frame.f_back
        state = {
            f"{scope}:{path}": self._copy(array) for scope, names in scopes.items() for path, array in arrays_in(names)
        }
        vectors = [(path, array) for path, array in state.items() if array.ndim == 1 and array.dtype.kind == "f"]
        return state | {path + name: array[part] for path, array in vectors for name, part in _PARTS if len(array) > 2}

    def _copy(self, array: Array) -> Array:
        """Weights change in place, so they must be copied. Data do not, so their copy is reused."""
        if array.size > _LARGEST_COPY:
            return array
        if array.size < 200:
            return array.copy()
        if not np.array_equal(self._copies.get(id(array), ()), array):
            self._copies[id(array)] = array.copy()
        return self._copies[id(array)]


def _is_own(module: object) -> bool:
    return type(module) is type(sys) and is_learners(vars(module).get("__file__"))
