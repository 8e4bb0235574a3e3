"""One way to call the learner's attention, and the same call with other sizes."""

import copy
import dis
import inspect
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import CodeType
from typing import Any

import numpy as np

from ..arrays import Array, arrays_in
from ..calling import meaning

SWITCH = re.compile(r"causal|mask|autoregress|future|decoder", re.IGNORECASE)
_ROLE = re.compile(r"(?:^|[._])(?:w|b|weights?|proj|bias)?_?(q|k|v)(?:uer(?:y|ies)|eys?|alues?|w)?(?=$|[._])")


def role(name: str) -> str:
    """One of q, k and v, for names such as `Wq`, `W_k`, `params.value` and `q_proj.W`. Otherwise empty."""
    found = _ROLE.findall(name.lower())
    return found[-1] if found else ""


@dataclass
class Call:
    """A function with arguments that it accepts. `inputs` names x, or the queries, keys and values."""

    function: Any
    arguments: dict[str, Any]
    inputs: list[str]
    own_calls: list[dict[str, Any]] = field(default_factory=list)
    """The arguments that the program itself gave it."""

    @property
    def name(self) -> str:
        return str(self.function.__qualname__)

    @property
    def owner(self) -> Any:
        return getattr(self.function, "__self__", None)

    def held(self) -> dict[str, Array]:
        """The numbers that the call can reach, apart from its inputs and its mask."""
        found = {
            path: one for path, one in arrays_in({**self._others(), "self": self.owner}) if not SWITCH.search(path)
        }
        if len(self.inputs) == 1 and not any(array.ndim > 1 for array in found.values()):
            found |= {path: array for path, array in arrays_in(self._outer) if not SWITCH.search(path)}
        return found

    def reshaped(self, width: int, keys: int, values: int) -> "Call | None":
        """The call with projections of other sizes, if it takes them as plain arguments."""
        if self.owner is not None or self._has_fixed_size():
            return None
        other = replace(self, arguments=copy.deepcopy(self.arguments))
        sizes = (keys, keys, values) if len(self.inputs) == 3 else (width,)
        for name, size in zip(self.inputs, sizes, strict=True):
            other.arguments[name] = np.zeros((*self.arguments[name].shape[:-1], size))
        if len(self.inputs) == 3:
            return other
        holder = next((value for value in other._others().values() if isinstance(value, dict)), other.arguments)
        names = [name for name, value in holder.items() if isinstance(value, Array) and self._is_other(name)]
        if sorted(map(role, names)) != ["k", "q", "v"]:
            return None
        rng = np.random.default_rng(width)
        holder.update({name: rng.normal(size=(width, values if role(name) == "v" else keys)) for name in names})
        return other

    def _is_other(self, name: str) -> bool:
        return name not in self.inputs and not SWITCH.search(name)

    def _others(self) -> dict[str, Any]:
        return {name: value for name, value in self.arguments.items() if self._is_other(name)}

    def _has_fixed_size(self) -> bool:
        """A size among the arguments, or a module constant such as `D_K`, ties the call to it. That is no mistake."""
        constants = [name for name, value in self._outer.items() if isinstance(value, int | float)]
        is_given = any(type(value) is int for value in self._others().values())
        return is_given or any(meaning(name) == "key_width" or "scale" in name.lower() for name in constants)

    @cached_property
    def _outer(self) -> dict[str, Any]:
        """The variables that the function, or one that it calls, reads from outside itself."""
        scope, waiting = self.function.__globals__, [self.function.__code__]
        outer: dict[str, Any] = {}
        for code in waiting:
            read = {one.argval for one in dis.get_instructions(code) if one.opname == "LOAD_GLOBAL"}
            found = {name: scope.get(name) for name in sorted(read - set(outer))}
            outer |= found
            waiting += [part for part in code.co_consts if isinstance(part, CodeType)]
            waiting += [one.__code__ for one in found.values() if inspect.isfunction(one) and one.__globals__ is scope]
        return outer | dict(inspect.getclosurevars(self.function).nonlocals)
