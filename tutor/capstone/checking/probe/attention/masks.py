"""Works out how to turn the learner's causal mask off and on."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..arrays import Array
from ..calling import parameters_of
from .calls import SWITCH, Call

Mask = Callable[[int], Any]
"""Gives an argument's value for a sequence of this length."""
_NOT_A_SWITCH = re.compile("val|fill|pad|allow|see|peek")
_HIDE_NOTHING: list[Mask] = [lambda n: np.ones((n, n), bool), lambda n: np.zeros((n, n))]
_HIDE_THE_FUTURE: list[Mask] = [
    lambda n: np.tri(n, dtype=bool),
    lambda n: ~np.tri(n, dtype=bool),
    lambda n: np.where(np.tri(n), 0, -np.inf),
    lambda n: 1 - np.tri(n),
    lambda n: np.array(True),  # `mask` may be a switch after all
]


@dataclass
class Way:
    """One way to ask for a mode: through arguments, through the object's attributes, or both."""

    arguments: dict[str, Any]
    attributes: dict[str, bool]
    masks: dict[str, Mask] = field(default_factory=dict)

    def apply(self, call: Call, length: int) -> dict[str, Any]:
        for name, value in self.attributes.items():
            setattr(call.owner, name, value)
        return self.arguments | {name: mask(length) for name, mask in self.masks.items()}


def modes(call: Call, functions: list[Any]) -> Iterator[tuple[bool | None, list[Way]]]:
    """Whether the call should be causal (None: it has no switch), and the ways that the learner might ask for that."""
    switches = [one for one in parameters_of(call.function) if _is_switch(one.name)]
    flags = [one.name for one in switches if isinstance(one.default, bool) or "mask" not in one.name]
    held = getattr(call.owner, "__dict__", {})
    attributes = [name for name, value in held.items() if _is_switch(name) and isinstance(value, bool)]
    off = Way({one.name: False if one.name in flags else None for one in switches}, dict.fromkeys(attributes, False))

    open_masks = [replace(off, masks=dict.fromkeys(off.arguments, mask)) for mask in _HIDE_NOTHING if switches]
    yield (False if switches or attributes else None), [off, *open_masks]
    if attributes:
        yield True, [Way(off.arguments | dict.fromkeys(flags, True), dict.fromkeys(attributes, True))]
    if switches:
        name = flags[0] if flags else switches[0].name
        given = [arguments.get(name) for arguments in call.own_calls]
        if flags or any(value is True for value in given):
            yield True, [replace(off, arguments=off.arguments | {name: True})]
        else:
            yield True, [replace(off, masks={name: mask}) for mask in _masks(given, functions)]


def other_settings(call: Call) -> Iterator[Call]:
    """The call with one setting changed, in case the switch has a name such as `look_ahead` or `mode`."""
    for one in parameters_of(call.function):
        value = call.arguments.get(one.name, one.default)
        words = {word for own in call.own_calls if isinstance(word := own.get(one.name), str)}
        for other in [not value] if isinstance(value, bool) else sorted(words):
            yield replace(call, arguments=call.arguments | {one.name: other})


def _is_switch(name: str) -> bool:
    return bool(SWITCH.search(name)) and not _NOT_A_SWITCH.search(name)


def _masks(given: list[Any], functions: list[Any]) -> list[Mask]:
    """The masks that the program passed, or else those that it can make, or else the usual kinds."""
    matrices = [mask for mask in given if isinstance(mask, Array) and mask.ndim > 1 and mask.shape[-2] > 2]
    not_padding = [mask for mask in matrices if len(np.unique(mask.reshape(-1, mask.shape[-1]), axis=0)) > 2]
    makers = [one for one in functions if "mask" in one.__name__ and len(parameters_of(one)) == 1]
    return [_resized(mask) for mask in not_padding] or makers or _HIDE_THE_FUTURE


def _resized(mask: Array) -> Mask:
    """The learner's own mask, continued to another length from its diagonal and the two on each side."""
    square = mask.reshape(-1, *mask.shape[-2:])[0]
    return lambda n: np.array(
        [[square[min(max(i - j, 0), 2), min(max(j - i, 0), 2)] for j in range(n)] for i in range(n)]
    )
