"""Records what the learner's program computes: sample turns of each loop, and the latest value of each expression."""

import builtins
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import takewhile
from typing import Any

import numpy as np

from ..arrays import Array, as_array
from ..values import Seen, Site, Values
from .records import Run, Series, Turn
from .rewriting import EACH, LOOP, RESULT_ROLES, SEE, TURN
from .variables import Variables

_SAMPLED_TURNS = {0, 1, 2, 3, 10, 50, 300}
_SAMPLED_NUMBERS = {1, 2, 3, 5, 41, 302}
_RUNS_PER_LOOP, _VALUES_PER_SITE, _SHAPES_PER_SITE = 8, 12, 8
_RUN_STARTED = (-1, ())  # a bookmark among the latest values
_UNRECORDED = nullcontext()


class Watcher:
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self.runs: list[Run] = []
        self.variables = Variables()
        self.is_worth_keeping: Callable[[Any], bool] | None = None
        self._latest: dict[tuple[int, tuple[int, ...]], Any] = {}
        self._shapes: defaultdict[int, list[tuple[int, ...]]] = defaultdict(list)
        self._loops = _Loops()
        self._run: Run | None = None
        self._started: Counter[int] = Counter()
        self._recordings: list[tuple[list[Seen], dict[int, int]]] = []
        vars(builtins).update({SEE: self._see, LOOP: self._loop, TURN: self._turn, EACH: self._each})

    def latest(self) -> Values:
        """The last value of each shape at each site, oldest first."""
        return self._values(key for key in self._latest if key != _RUN_STARTED)

    @contextmanager
    def recording(self) -> Iterator[list[Seen]]:
        """Collects the first few values of each expression that runs inside the block."""
        seen: list[Seen] = []
        self._recordings.append((seen, {}))
        try:
            yield seen
        finally:
            self._recordings.pop()

    def _see(self, number: int, value: Any) -> Any:
        """Runs for every expression, millions of times in a plain Python loop: its common paths must be short."""
        for seen, counts in self._recordings:
            if (count := counts.get(number, 0)) < _VALUES_PER_SITE:
                counts[number] = count + 1
                if (array := as_array(value)) is not None:
                    seen.append(Seen(self.sites[number], self.variables.copy(array)))
        kind = type(value)
        shape = () if kind is float else (len(value),) if kind is list else getattr(value, "shape", None)
        if not isinstance(shape, tuple) or (self.is_worth_keeping and not self.is_worth_keeping(value)):
            return value
        key = number, shape
        if self._latest.pop(key, None) is None:
            self._make_room(number, shape)
        self._latest[key] = value
        if self._run and self.sites[number].role in RESULT_ROLES and shape in ((), (1,), (1, 1)):
            self._follow(self._run, self.sites[number], value)
        return value

    def _make_room(self, number: int, shape: tuple[int, ...]) -> None:
        """A list that grows has a new shape each time."""
        shapes = self._shapes[number]
        shapes.append(shape)
        if len(shapes) > _SHAPES_PER_SITE:
            self._latest.pop((number, shapes.pop(0)), None)

    def _follow(self, run: Run, site: Site, value: Any) -> None:
        if isinstance(value, float) or (isinstance(value, (np.floating, Array)) and value.dtype.kind == "f"):
            number = value if isinstance(value, float) else value.item()
            series = run.series.get(site) or run.series.setdefault(site, Series(number))
            series.last, series.count = number, series.count + 1
            if series.count in _SAMPLED_NUMBERS:
                in_this_run = list(takewhile(lambda key: key != _RUN_STARTED, reversed(self._latest)))
                series.samples.append((number, self._values(reversed(in_this_run))))

    def _values(self, keys: Iterable[tuple[int, tuple[int, ...]]]) -> Values:
        arrays = [(self.sites[key[0]], as_array(self._latest[key])) for key in keys]
        return Values(Seen(site, self.variables.copy(array)) for site, array in arrays if array is not None)

    def _loop(self, number: int) -> AbstractContextManager[None]:
        self._loops.append(self.sites[number])
        if len(self._loops) > 1:
            return self._loops
        self._started[number] += 1
        return self._watch_run() if self._started[number] <= _RUNS_PER_LOOP else self._loops

    @contextmanager
    def _watch_run(self) -> Iterator[None]:
        self._run = run = Run()
        self.runs.append(run)
        self._latest[_RUN_STARTED] = self._latest.pop(_RUN_STARTED, None)
        try:
            yield
        finally:
            self._run, run.end = None, self.variables.snapshot(self._loops.pop())

    def _each(self, number: int, items: Iterable[Any]) -> Iterator[Any]:
        with self._loop(number):
            for item in items:
                with self._turn(number):
                    yield item

    def _turn(self, number: int) -> AbstractContextManager[None]:
        if not (run := self._run):
            return _UNRECORDED
        count = run.counts.get(number, 0)
        run.counts[number] = count + 1
        return self._record_turn(run) if count in _SAMPLED_TURNS else _UNRECORDED

    @contextmanager
    def _record_turn(self, run: Run) -> Iterator[None]:
        loops = tuple(self._loops)
        before = self.variables.snapshot(loops[0])
        with self.recording() as seen:
            yield
        run.turns.append(Turn(loops, before, seen, self.variables.snapshot(loops[0])))


class _Loops(list[Site]):
    """The loops that are running. Leaving a `with` block on it ends the innermost."""

    def __enter__(self) -> None:
        return None

    def __exit__(self, *_: object) -> None:
        self.pop()
