"""Finds each function or method that could be the learner's attention, and arguments that it accepts."""

import inspect
import re
import sys
from contextlib import suppress
from itertools import product
from types import CodeType, FrameType
from typing import Any

import numpy as np

from ..arrays import Array, arrays_in
from ..calling import call, meaning, methods_of, parameters_of
from ..project import is_learners, is_own_object
from ..running.program import Program
from .calls import SWITCH, Call, role

Traced = dict[CodeType, list[dict[str, Any]]]
_CALLS_KEPT, _WIDTH = 8, 8
_DRIVER = re.compile(r"_?(test|check|main|plot|show|print|run|demo)")


def trace_calls() -> Traced:
    """From here on, keeps the arguments of the program's own first calls to each of its functions."""
    traced: Traced = {}

    def note(frame: FrameType, *_: Any) -> None:
        if is_learners(frame.f_code.co_filename) and len(calls := traced.setdefault(frame.f_code, [])) < _CALLS_KEPT:
            calls.append(dict(frame.f_locals))

    sys.settrace(note)
    return traced


def find_calls(program: Program, traced: Traced) -> list[Call]:
    methods = [method for thing in _objects(program, traced) for method in methods_of(thing)]
    found = []
    for function in program.functions() + methods:
        if not hasattr(function, "__code__") or _DRIVER.match(function.__name__):
            continue
        names, owner = [one.name for one in parameters_of(function)], getattr(function, "__self__", None)
        own = traced.get(function.__code__, [])
        on_this_owner = [seen for seen in own if seen.get("self", owner) is owner]
        with suppress(Exception):
            if on_this_owner:
                arguments = {name: value for name, value in on_this_owner[0].items() if name in names}
            else:
                width = next((len(a) for path, a in arrays_in(owner) if a.ndim == 2 and role(path) == "q"), _WIDTH)
                arguments = _arguments(function, _offer(width, width, program))
            if inputs := _inputs(arguments):
                found.append(Call(function, arguments, inputs, own))
    return found


def _objects(program: Program, traced: Traced) -> list[Any]:
    """Those that the program made, and new ones whose keys are as wide as their input, and narrower."""
    objects = [value for _, value in program.variables() if is_own_object(value) and not inspect.ismodule(value)]
    objects += [seen["self"] for calls in traced.values() for seen in calls if "self" in seen]
    for kind, (width, keys) in product(program.classes(), [(_WIDTH, _WIDTH), (6, 4)]):
        with suppress(Exception):
            optional = {one.name: keys for one in parameters_of(kind) if meaning(one.name) == "key_width"}
            objects.append(kind(**_arguments(kind, _offer(width, keys)) | optional))
    return list({id(one): one for one in objects}.values())


def _offer(width: int, keys: int, program: Program | None = None) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    matrices = {name: rng.normal(size=(width, keys)) for name in ("Wq", "Wk", "Wv")}
    offered = {"width": width, "key_width": keys, "value_width": keys, "heads": 2, "seed": 0, "rng": rng}
    offered |= {"x": rng.normal(size=(5, width)), "params": matrices, **matrices}
    for function in program.functions() if program else []:
        if re.match(r"(init|make|create)\w*(param|weight)", function.__name__):
            with suppress(Exception):
                offered["params"] = call(function, offered)
    return offered | {"w": offered["params"]}


def _arguments(function: Any, offered: dict[str, Any]) -> dict[str, Any]:
    arguments: dict[str, Any] = {}
    for name in [one.name for one in parameters_of(function) if one.default is one.empty]:
        if SWITCH.search(name):
            arguments[name] = None
        elif kind := role(name) if meaning(name) == name else "":
            is_matrix = re.search("w|proj", name.lower())
            arguments[name] = offered[f"W{kind}"] if is_matrix else offered["x"] @ offered[f"W{kind}"]
        else:
            arguments[name] = offered.get(name, offered.get(meaning(name), offered["x"]))
    return arguments


def _inputs(arguments: dict[str, Any]) -> list[str]:
    """The names of Q, K and V if there are three matrices and none is called x. Otherwise the likeliest for x."""
    arrays = {name: value for name, value in arguments.items() if not SWITCH.search(name)}
    names = [name for name, value in arrays.items() if isinstance(value, Array) and value.ndim > 1]
    if len(names) == 3 and not any(meaning(name) == "x" for name in names):
        return sorted(names, key=lambda name: "qkv".find(role(name)))
    return sorted(names, key=lambda name: (meaning(name) != "x", bool(role(name)), name.lower().startswith("w")))[:1]
