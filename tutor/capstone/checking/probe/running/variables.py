"""Takes snapshots of the variables that a loop can reach."""

import sys
from types import FrameType, ModuleType
from typing import Any

import numpy as np

from ..arrays import Array, arrays_in
from ..project import is_learners
from ..values import Site

State = dict[str, Array]
"""Arrays by paths such as `fit():self.W1`."""

_SMALL, _LARGEST_COPY = 200, 500_000
# One vector may hold the weights with the bias at either end.
_PARTS = {"[1:]": slice(1, None), "[0]": slice(1), "[:-1]": slice(-1), "[-1]": slice(-1, None)}


class Variables:
    def __init__(self) -> None:
        self.modules: list[ModuleType] = []
        self.used_by_functions: set[str] = set()
        self._copies: dict[int, Array] = {}

    def snapshot(self, loop: Site) -> State:
        state = {
            f"{scope}:{path}": self.copy(array)
            for scope, names in self._scopes(loop).items()
            for path, array in arrays_in(names)
        }
        for path, array in list(state.items()):
            if array.ndim == 1 and array.dtype.kind == "f" and len(array) > 2:
                state |= {path + name: array[part] for name, part in _PARTS.items()}
        return state

    def copy(self, array: Array) -> Array:
        """Weights change in place, so they must be copied. Data do not, so their copy is reused."""
        if array.size > _LARGEST_COPY:
            return array
        if array.size < _SMALL:
            return array.copy()
        if not np.array_equal(self._copies.get(id(array), ()), array):
            self._copies[id(array)] = array.copy()
        return self._copies[id(array)]

    def _scopes(self, loop: Site) -> dict[str, dict[str, Any]]:
        """A long notebook has hundreds of globals. Only those that the loop or a function names can matter."""
        scopes = {
            module.__name__: {
                name: value
                for name, value in vars(module).items()
                if name in loop.mentions or name in self.used_by_functions
            }
            for module in self.modules
        }
        frame: FrameType | None = sys._getframe()
        while frame:
            if is_learners(frame.f_code.co_filename) and frame.f_locals is not frame.f_globals:
                scopes[frame.f_code.co_name + "()"] = dict(frame.f_locals)
            frame = frame.f_back
        return scopes
