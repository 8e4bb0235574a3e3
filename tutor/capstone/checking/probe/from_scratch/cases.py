"""Sets up calls to the learner's loss and gradient functions, on fresh data and parameters."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ..arrays import Array, arrays_in
from ..calling import call, call_and_look_inside, meaning, methods_of, parameters_of
from ..running.program import Program
from .formulas import sigmoid

_HELPER = re.compile(r"check|num|finite|approx|desc|test|zero|clip|relu|sigm|tanh")
"""In names such as `gradient_check` and `relu_backward`, which are not the gradient itself."""
_HIDDEN, _NUDGE = 4, 1e-6


@dataclass
class Case:
    functions: list[Any]
    offered: dict[str, Any]
    parameters: dict[str, Array]

    def named(self, pattern: str | re.Pattern[str]) -> list[Any]:
        found = [one for one in self.functions if re.search(pattern, one.__name__)]
        return [one for one in found if not _HELPER.search(one.__name__)]

    def result_of(self, function: Callable[..., Any]) -> Any:
        """Runs the forward pass first, in case the function wants its prediction, cache or an activation."""
        offered = dict(self.offered)
        for forward in self.named("forward|predict_proba|__call__")[:1]:
            with suppress(Exception):
                result, inside = call_and_look_inside(forward, offered)
                offered = {name: value for name, value in inside.items() if meaning(name) not in ("x", "y")} | offered
                parts = list(result) if isinstance(result, tuple) else [result]
                rows = np.size(offered["y"])
                offered["p"] = [a for _, a in arrays_in(parts) if a.size == rows and 0 <= a.min() <= a.max() <= 1][-1]
                offered["cache"] = next((part for part in parts if isinstance(part, dict | tuple | list)), result)
        if "w" in offered and "p" not in offered:
            offered["p"] = sigmoid(offered["x"] @ offered["w"] + self.parameters.get("b", 0))
        return call(function, offered)

    def arrays_from(self, gradient: Callable[..., Any]) -> list[Array]:
        result = self.result_of(gradient)
        return [array.copy() for _, array in arrays_in(self.offered["params"] if result is None else result)]

    def loss(self, function: Callable[..., Any]) -> float:
        return next(float(array.item()) for _, array in arrays_in(self.result_of(function)) if array.size == 1)

    def finite_differences(self, loss: Callable[..., Any], parameter: Array) -> Array:
        slopes = np.zeros(parameter.shape)
        for at in np.ndindex(parameter.shape):
            kept = float(parameter[at])
            for sign in (1, -1):
                parameter[at] = kept + sign * _NUDGE
                slopes[at] += sign * self.loss(loss) / (2 * _NUDGE)
            parameter[at] = kept
        return slopes


def cases(program: Program, option: str, rows: int, width: int) -> Iterator[Case]:
    """One for each way to hold the parameters and the labels."""
    rng = np.random.default_rng(rows)
    X, y = rng.normal(size=(rows, width)) / width**0.25, rng.permutation(np.arange(rows) % 3 == 0).astype(float)
    sizes = {"width": width, "hidden": _HIDDEN, "outputs": 1}
    settings = {"seed": 0, "rng": rng, "rate": 0.1, "epochs": 5, "penalty": 0.1}
    layouts = [(X, y), (X, y[:, None]), *([(X.T, y[None])] if option == "B" else [])]
    functions = program.functions()
    for (inputs, labels), owner in product(layouts, [None, *program.classes()]):
        with suppress(Exception):
            offered: dict[str, Any] = {**sizes, **settings, "x": inputs, "y": labels}
            if owner:
                offered["params"] = _instance(owner, offered)
            else:
                offered |= (_one_layer if option == "A" else _two_layers)(functions, offered)
            if parameters := _randomised(offered["params"], rng):
                yield Case((methods_of(offered["params"]) if owner else []) + functions, offered, parameters)


def _instance(owner: type, offered: dict[str, Any]) -> Any:
    model = call(owner, offered)
    for name in ("b", "bias"):
        if name in vars(model) and np.ndim(getattr(model, name)) == 0:
            vars(model)[name] = np.array(0.0)  # unlike a float, this can be nudged in place
    return model


def _one_layer(functions: list[Any], offered: dict[str, Any]) -> dict[str, Any]:
    w, b = np.zeros((offered["width"], *offered["y"].shape[1:])), np.array(0.0)
    has_bias = any(meaning(one.name) in ("b", "params") for function in functions for one in parameters_of(function))
    return {"w": w, "b": b, "params": {"w": w, "b": b} if has_bias else {"w": w}}


def _two_layers(functions: list[Any], offered: dict[str, Any]) -> dict[str, Any]:
    """The parameters together, and each under its usual name."""
    shapes = {"W1": (offered["width"], _HIDDEN), "b1": (1, _HIDDEN), "W2": (_HIDDEN, 1), "b2": (1, 1)}
    initialise = next((one for one in functions if "init" in one.__name__), None)
    held = call(initialise, offered) if initialise else {name: np.zeros(shape) for name, shape in shapes.items()}
    in_order = dict(zip(shapes, (array for _, array in arrays_in(held)), strict=False))
    return {"params": held, **in_order, **(held if isinstance(held, dict) else {})}


def _randomised(held: Any, rng: np.random.Generator) -> dict[str, Array]:
    parameters = {}
    for path, array in arrays_in(held):
        if array.dtype == float and array.flags.writeable and (array.ndim or path in ("b", "bias")):
            array[...] = rng.normal(size=array.shape) * 0.4
            parameters[path] = array
    return parameters
