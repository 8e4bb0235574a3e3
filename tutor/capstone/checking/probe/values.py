"""Finding numbers in a running program, whatever holds them, and looking for an expected one among them."""

import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from .rewriting import Site

Array = np.ndarray
_DEEPEST, _WIDEST = 5, 24


class Seen(NamedTuple):
    site: Site
    value: Array


def project_folder() -> Path:
    """The probe and the copy of the project are put side by side."""
    return Path(__file__).parents[1] / "project"


@cache
def is_learners(file: str | None) -> bool:
    return file is not None and Path(file).is_relative_to(project_folder())


def as_array(value: Any) -> Array | None:
    """Numbers, arrays, tensors, data frames and lists of numbers as an array; None for anything else."""
    if isinstance(value, list | tuple):
        first = value[0] if value else None
        first = first[0] if isinstance(first, list | tuple) and first else first
        if not isinstance(first, int | float | np.number):
            return None
    elif type(value).__module__.startswith("torch") and hasattr(value, "detach"):
        value = value.detach().cpu()
    elif not isinstance(value, int | float | np.generic | Array) and not hasattr(type(value), "to_numpy"):
        return None
    try:
        array = np.asarray(value)
    except (ValueError, TypeError, RuntimeError):
        return None
    return array if array.dtype.kind in "biuf" and array.size else None


def is_own_object(value: Any) -> bool:
    module = value if isinstance(value, ModuleType) else sys.modules.get(type(value).__module__)
    return isinstance(value, SimpleNamespace) or is_learners(getattr(module, "__file__", None))


def arrays_in(value: Any, path: str = "", depth: int = 0) -> Iterator[tuple[str, Array]]:
    """Each array inside nested lists, dicts and the learner's own objects, with a path such as `net.W1`."""
    if (array := as_array(value)) is not None:
        yield path, array
        if not isinstance(value, list | tuple) or len(value) > 3:
            return
    if depth < _DEEPEST:
        for key, inner in _parts(value):
            if not str(key).startswith("__") and not isinstance(inner, ModuleType):
                yield from arrays_in(inner, f"{path}.{key}" if path else str(key), depth + 1)


def _parts(value: Any) -> Iterable[tuple[Any, Any]]:
    if isinstance(value, dict):
        return list(value.items())[:500]
    if isinstance(value, list | tuple):
        return zip(getattr(value, "_fields", range(_WIDEST)), value, strict=False)
    if is_own_object(value):
        slots = [(name, getattr(value, name, None)) for name in getattr(type(value), "__slots__", ())]
        return [*getattr(value, "__dict__", {}).items(), *slots]
    return ()


def same(value: Array, expected: Array) -> bool:
    """Equal but for rounding, and for being stored flat or transposed."""
    if value.size != expected.size:
        return False
    tolerance = 1e-5 if np.float32 in (value.dtype, expected.dtype) else 1e-9
    flat = expected.ravel()
    limit = tolerance * float(np.abs(flat).max())
    return any(np.abs(np.subtract(form.ravel(), flat, dtype=float)).max() <= limit for form in (value, value.T))


def distinct(arrays: Iterable[Array]) -> list[Array]:
    return list({(array.shape, array.tobytes()): array for array in arrays}.values())


class Values:
    """What a stretch of the program computed."""

    def __init__(self, seen: Iterable[Seen]) -> None:
        self.all = list(seen)
        self._by_size: dict[int, list[Seen]] = {}
        for one in self.all:
            self._by_size.setdefault(one.value.size, []).append(one)
        self._firsts = {
            size: np.array([one.value.flat[0] for one in group], dtype=float) for size, group in self._by_size.items()
        }

    def sized(self, size: int) -> list[Seen]:
        return self._by_size.get(size, [])

    def find(self, expected: Array) -> list[Seen]:
        if not (group := self.sized(expected.size)):
            return []
        # Transposing leaves the first entry in place, and most candidates differ there.
        close = np.abs(self._firsts[expected.size] - expected.flat[0]) <= 1e-5 * np.abs(expected).max()
        return [group[at] for at in np.flatnonzero(close) if same(group[at].value, expected)]

    def find_rows(self, expected: Array) -> list[Seen]:
        """Like `find`, but a program that works one row at a time need only show its first row."""
        if not expected.any() or not np.isfinite(expected).all():
            return []
        return self.find(expected) or (self.find(expected[0]) if expected[0].any() and len(expected) > 1 else [])
