"""Indexes on disk. Each is a NumPy archive, named by a hash of all that it was built from."""

import zipfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from tutor.config import INDEXES
from tutor.storage import replacing

Arrays = dict[str, np.ndarray]
_DAMAGED = (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error)


def cached_arrays(name: str, folder: Path, build: Callable[[], Arrays]) -> Arrays:
    """The shipped index of that name, else the one in `folder`, which is built if missing or damaged."""
    for path in (INDEXES / name, folder / name):
        with suppress(*_DAMAGED), path.open("rb") as file:
            return dict(np.load(file))
    arrays = build()
    with suppress(OSError), replacing(folder / name) as scratch:  # on a full or read-only disk, go on without it
        np.savez(scratch, allow_pickle=False, **arrays)
    return arrays


def pack(words: list[str]) -> np.ndarray:
    """As bytes: in an array of strings, every word would be as wide as the longest."""
    return np.frombuffer(" ".join(words).encode(), np.uint8)


def unpack(packed: np.ndarray) -> list[str]:
    return packed.tobytes().decode().split()
