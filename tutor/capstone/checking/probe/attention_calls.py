"""Option D: finds each way to call the learner's attention, and calls it on inputs of the probe's choosing."""

import copy
import dis
import inspect
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import product
from types import CodeType, FrameType
from typing import Any

import numpy as np

from .calling import call, meaning, methods_of, parameters_of
from .executing import Program
from .values import Array, arrays_in, is_learners, is_own_object

Calls = dict[CodeType, list[dict[str, Any]]]
SWITCH = re.compile(r"causal|mask|autoregress|future|decoder", re.IGNORECASE)


@contextmanager
def tracing(calls: Calls) -> Iterator[None]:
    """Keeps the arguments of the program's own first calls to each of its functions."""

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "call" and is_learners(frame.f_code.co_filename) and len(calls.setdefault(frame.f_code, [])) < 8:
            calls[frame.f_code].append(dict(frame.f_locals))

    sys.setprofile(note)
    try:
        yield
    finally:
        sys.setprofile(None)


def role(name: str) -> str:
    """ "q", "k" or "v", for names such as `Wq`, `W_k`, `params.value` and `q_proj.W`; otherwise ""."""
    found = re.findall(
        r"(?:^|[._])(?:w|b|weights?|proj|bias)?_?(q|k|v)(?:uer(?:y|ies)|eys?|alues?|w)?(?=$|[._])", name.lower()
    )
    return found[-1] if found else ""


@dataclass
class Call:
    """A function with arguments that it accepts. `inputs` names x, or the queries, keys and values."""

    function: Any
    arguments: dict[str, Any]
    inputs: list[str]

    @property
    def name(self) -> str:
        return str(self.function.__qualname__)

    @property
    def owner(self) -> Any:
        return getattr(self.function, "__self__", None)

    def held(self) -> dict[str, Array]:
        """The numbers that the call can reach, apart from its inputs and its mask."""
        given = {name: value for name, value in self.arguments.items() if name not in self.inputs}
        found = dict(arrays_in({**given, "self": self.owner}))
        if len(self.inputs) == 1 and not any(
            array.ndim > 1 and not SWITCH.search(path) for path, array in found.items()
        ):
            found |= dict(arrays_in(self._outer()))
        return {path: array for path, array in found.items() if not SWITCH.search(path)}

    def has_fixed_key_width(self) -> bool:
        """A module constant such as `D_K` ties the function to one size, which is no mistake."""
        numbers = [name for name, value in self._outer().items() if isinstance(value, int | float)]
        return any(meaning(name) == "key_width" or "scale" in name.lower() for name in numbers)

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


def find_calls(program: Program, traced: Calls) -> list[Call]:
    objects = [value for _, value in program.variables() if is_own_object(value) and not inspect.ismodule(value)]
    objects += [seen["self"] for calls in traced.values() for seen in calls if "self" in seen]
    for kind, sizes in product(program.classes(), [(8, 8, 8), (6, 4, 4)]):
        with suppress(Exception):
            offered = _offer(*sizes)
            optional = {
                one.name: offered[meaning(one.name)] for one in parameters_of(kind) if meaning(one.name) == "key_width"
            }
            objects.append(kind(**_arguments(kind, offered) | optional))
    functions = program.functions() + [
        one for thing in {id(one): one for one in objects}.values() for one in methods_of(thing)
    ]
    found = []
    for function in functions:
        if not hasattr(function, "__code__") or re.match(
            r"_?(test|check|main|plot|show|print|run|demo)", function.__name__
        ):
            continue
        names = [one.name for one in parameters_of(function)]
        owner = getattr(function, "__self__", None)
        own = [seen for seen in traced.get(function.__code__, []) if seen.get("self", owner) is owner]
        templates = [{name: seen[name] for name in names if name in seen} for seen in own[:1]]
        if not templates:
            with suppress(Exception):
                width = next((len(a) for path, a in arrays_in(owner) if a.ndim == 2 and role(path) == "q"), 8)
                templates = [_arguments(function, _offer(width, width, width, program))]
        for arguments in templates:
            if inputs := _inputs(arguments):
                found.append(Call(function, arguments, inputs))
    return found


def _offer(width: int, keys: int, values: int, program: Program | None = None) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    matrices = {name: rng.normal(size=(width, values if name == "Wv" else keys)) for name in ("Wq", "Wk", "Wv")}
    offered = {"width": width, "key_width": keys, "value_width": values, "heads": 2, "seed": 0, "rng": rng}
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
    arrays = {name: value for name, value in arguments.items() if not SWITCH.search(name)}
    names = [name for name, value in arrays.items() if isinstance(value, Array) and value.ndim > 1]
    if len(names) == 3 and not any(meaning(name) == "x" for name in names):
        return sorted(names, key=lambda name: "qkv".find(role(name)))
    return sorted(names, key=lambda name: (meaning(name) != "x", bool(role(name)), name.lower().startswith("w")))[:1]


def reshaped(template: Call, width: int, keys: int, values: int) -> Call | None:
    """The call with projections of other sizes, if it takes them as plain arguments."""
    arguments = copy.deepcopy(template.arguments)
    others = {
        name: value for name, value in arguments.items() if name not in template.inputs and not SWITCH.search(name)
    }
    if template.owner is not None or template.has_fixed_key_width() or any(type(one) is int for one in others.values()):
        return None
    rng = np.random.default_rng(width)
    lead = arguments[template.inputs[0]].shape[:-1]
    if len(template.inputs) == 3:
        arguments |= {
            name: np.zeros((*lead, size)) for name, size in zip(template.inputs, (keys, keys, values), strict=True)
        }
        return Call(template.function, arguments, template.inputs)
    holder = next((value for value in others.values() if isinstance(value, dict)), arguments)
    names = [
        name
        for name, value in holder.items()
        if isinstance(value, Array) and name not in template.inputs and not SWITCH.search(name)
    ]
    if sorted(map(role, names)) != ["k", "q", "v"]:
        return None
    holder.update({name: rng.normal(size=(width, values if role(name) == "v" else keys)) for name in names})
    arguments[template.inputs[0]] = np.zeros((*lead, width))
    return Call(template.function, arguments, template.inputs)
