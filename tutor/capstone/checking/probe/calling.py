"""Calls a learner's function without knowing its signature, by reading what each parameter's name asks for."""

import inspect
import re
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

_MEANINGS = {
    "y": r"y_?(true|train|tr|batch|b)?|t|labels?|targets?",
    "p": r"p|y_?(pred|hat|prob)\w*|preds?|predictions?|probs?|proba|probabilities|out(put)?s?|a|al",
    "x": r"xs?_?(train|tr|batch|b|in|seq)?|inputs?|features|data|tokens|embeddings?|emb|seq(uence)?",
    "w": r"w|weights?|theta|beta|coefs?|coeffs",
    "b": r"b|bias|intercept",
    "params": r"params?|parameters|model|net|network",
    "hidden": r"\w*(hid|hidden)\w*|n_?h|h",
    "outputs": r"(n|d|num)_?(out\w*|y)|out(put)?_\w+",
    "key_width": r"d_?(k|q|head|key|attn)|(head|key|attn)_(dim|size)",
    "value_width": r"d_?v|value_dim",
    "width": r"(n|d|num)_?(in\w*|x|feat\w*|model|embe?d?)|d|dim|(in|input|embed|embedding|model)_(dim|size|features)",
    "heads": r"(n|num)?_?heads?",
    "classes": r"(n|num)_?classes",
    "channels": r"in_?(ch|channels)",
    "rate": r"lr|learning_rate|alpha|eta|step(_size)?",
    "epochs": r"(n_|num_|max_)?(epochs?|iters?|iterations|steps)",
    "penalty": r"lam\w*|l2|reg\w*|weight_decay",
}


def meaning(name: str) -> str:
    return next((kind for kind, pattern in _MEANINGS.items() if re.fullmatch(pattern, name.lower())), name)


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        listed = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    return [one for one in listed if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)]


def call(function: Callable[..., Any], offered: dict[str, Any]) -> Any:
    """Parameters with a default keep it. Raises KeyError if another is not on offer."""
    required = [one.name for one in parameters_of(function) if one.default is one.empty]
    return function(**{name: offered[name if name in offered else meaning(name)] for name in required})


def call_and_look_inside(function: Any, offered: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The result, and the function's own variables as it returned."""
    inside: dict[str, Any] = {}

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and frame.f_code is function.__code__:
            inside.update(frame.f_locals)

    sys.setprofile(note)
    try:
        return call(function, offered), inside
    finally:
        sys.setprofile(None)


def methods_of(thing: object) -> list[Any]:
    names = [name for kind in type(thing).__mro__ for name, value in vars(kind).items() if inspect.isfunction(value)]
    return [getattr(thing, name) for name in dict.fromkeys(names) if name == "__call__" or not name.startswith("__")]
