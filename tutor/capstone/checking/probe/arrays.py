"""Finds the numbers in a running program, whatever holds them."""

from collections.abc import Hashable, Iterable, Iterator
from types import ModuleType
from typing import Any

import numpy as np

from .project import is_own_object

Array = np.ndarray
_DEEPEST, _LONGEST_LIST, _LARGEST_DICT = 5, 24, 500
_LARGE, _ROWS_SAMPLED = 20_000, 16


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
        return list(value.items())[:_LARGEST_DICT]
    if isinstance(value, list | tuple):
        return zip(getattr(value, "_fields", range(_LONGEST_LIST)), value, strict=False)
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


def identity(array: Array) -> Hashable:
    """Equal for equal arrays. A data set is known by some of its rows, because reading it all is slow."""
    step = max(1, len(array) // _ROWS_SAMPLED) if array.size > _LARGE else None
    return array.shape, (array[::step] if step else array).tobytes()


def distinct(arrays: Iterable[Array]) -> list[Array]:
    return list({identity(array): array for array in arrays}.values())
