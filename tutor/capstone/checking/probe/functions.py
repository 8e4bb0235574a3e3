"""Options A and B: calls the learner's loss and gradient functions on fresh data of several shapes."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from .calling import call, call_and_look_inside, meaning, methods_of, parameters_of
from .executing import Program
from .network import sigmoid
from .objective import NAMES_A_LOSS
from .steps import Comparison
from .values import Array, arrays_in
from .verdict import Verdict

_GRADIENT, _NOT_ONE = (
    re.compile(r"grad|back"),
    re.compile(r"check|num|finite|approx|desc|test|zero|clip|relu|sigm|tanh"),
)
_SHAPES = ((17, 2), (9, 5), (40, 30))
_NUDGE = 1e-6


@dataclass
class Case:
    functions: list[Any]
    offered: dict[str, Any]
    parameters: dict[str, Array]

    def named(self, pattern: str | re.Pattern[str]) -> list[Any]:
        found = [one for one in self.functions if re.search(pattern, one.__name__)]
        return [one for one in found if not _NOT_ONE.search(one.__name__)]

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


def _cases(program: Program, option: str, rows: int, width: int) -> Iterator[Case]:
    """One for each way to hold the parameters and the labels."""
    rng = np.random.default_rng(rows)
    X, y = rng.normal(size=(rows, width)) / width**0.25, rng.permutation(np.arange(rows) % 3 == 0).astype(float)
    sizes = {"width": width, "hidden": 4, "outputs": 1, "seed": 0, "rng": rng, "rate": 0.1, "epochs": 5, "penalty": 0.1}
    layouts = [(X, y), (X, y[:, None]), *([(X.T, y[None])] if option == "B" else [])]
    takes = {meaning(one.name) for function in program.functions() for one in parameters_of(function)}
    for (inputs, labels), owner in product(layouts, [None, *program.classes()]):
        with suppress(Exception):
            offered: dict[str, Any] = {**sizes, "x": inputs, "y": labels}
            functions = program.functions()
            if owner:
                held = offered["params"] = call(owner, offered)
                functions = methods_of(held) + functions
                vars(held).update(
                    {
                        name: np.array(0.0)
                        for name, value in vars(held).items()
                        if re.fullmatch("b|bias", name) and np.ndim(value) == 0
                    }
                )
            elif option == "A":
                held = offered["params"] = {"w": np.zeros((width, *labels.shape[1:])), "b": np.array(0.0)}
                offered |= held
                if not takes & {"b", "params"}:
                    del held["b"]
            else:
                shapes = {"W1": (width, 4), "b1": (1, 4), "W2": (4, 1), "b2": (1, 1)}
                held = {name: np.zeros(shape) for name, shape in shapes.items()}
                for initialise in [one for one in functions if "init" in one.__name__][:1]:
                    held = call(initialise, offered)
                arrays = [array for _, array in arrays_in(held)]
                offered |= {
                    "params": held,
                    **dict(zip(shapes, arrays, strict=False)),
                    **(held if isinstance(held, dict) else {}),
                }
            parameters = {
                path: array
                for path, array in arrays_in(held)
                if array.dtype == float and array.flags.writeable and (array.ndim or path in ("b", "bias"))
            }
            for array in parameters.values():
                array[...] = rng.normal(size=array.shape) * 0.4
            if parameters:
                yield Case(functions, offered, parameters)


def _compare(case: Case, option: str) -> list[Comparison]:
    gradient = case.named(_GRADIENT)[0]
    own = case.arrays_from(gradient)
    others = []
    for other in case.named(_GRADIENT)[1:]:  # each parameter may have a function of its own
        with suppress(Exception):
            others += case.arrays_from(other)
    losses = [one for one in case.named(NAMES_A_LOSS) if one is gradient or not _GRADIENT.search(one.__name__)]
    if not losses and option == "B":
        return []
    comparisons = []
    for name, parameter in case.parameters.items():
        true = case.finite_differences(losses[0] if losses else _textbook_loss, parameter)
        fitting = [one for one in own if one.size == true.size] or [one for one in others if one.size == true.size]
        options = [Comparison(name, array.reshape(true.shape), true) for array in fitting]
        if not options and name == "b" and any(one.size == np.size(case.offered["y"]) for one in own[1:]):
            options = [Comparison(name, own[1], true)]
        if options or (losses and true.any() and name != "b"):
            comparisons.append(min(options, key=lambda one: one.difference))
    return comparisons


def _textbook_loss(p: Array, y: Array) -> float:
    p, y = p.ravel(), y.ravel()
    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))


def _on_large_values(case: Case) -> Comparison | None:
    """There the loss's own guard against log(0) flattens it, so the formula is the reference."""
    X, y, w = (case.offered[name] for name in "xyw")
    for size in (1, 20):
        case.offered["x"] = X * size
        true = X.T * size @ (sigmoid(X * size @ w + case.parameters.get("b", 0)) - y) / len(y)
        own = [array for one in case.named(_GRADIENT)[:1] for array in case.arrays_from(one) if array.size == true.size]
        if not own:
            return None
        found = Comparison("w", own[0].reshape(true.shape), true)
        if size == 1 and not found.agrees:
            return None
    return found


def judge_functions(program: Program, option: str, own_shapes: list[tuple[int, int]]) -> tuple[Verdict | None, bool]:
    """The verdict, if a gradient function could be called, and whether it was right on some input."""
    results = []
    for rows, width in [*_SHAPES, *(shape for shape in own_shapes if shape[0] * shape[1] < 50_000)]:
        readings = []
        for case in _cases(program, option, rows, width):
            with suppress(Exception):
                found = _compare(case, option)
                if found and "w" in case.offered and all(one.agrees for one in found):
                    found += filter(None, [_on_large_values(case)])
                readings += [found] if found else []
        if readings:
            results.append((rows, width, min(readings, key=lambda found: sum(not one.agrees for one in found))))
    sometimes_right = any(all(one.agrees for one in found[:2]) for *_, found in results)
    for rows, width, found in results:
        for number, one in enumerate(found):
            if not one.agrees:
                where = (
                    "large values"
                    if option == "A" and number and one.name == "w"
                    else f"{rows} rows of {width} features"
                )
                measured = (
                    f"On {where}, your gradient for `{one.name}` is off by {one.difference:.2g} (the line is 1e-6)."
                )
                return Verdict("fail", measured, one.mistake(rows)), sometimes_right
    if not results:
        return None, False
    largest = max(one.difference for *_, found in results for one in found)
    measured = f"Called on {len(results)} shapes of data, your gradient function was off by at most {largest:.1e}."
    return Verdict("pass", measured), True


def train_on_sample_data(program: Program) -> None:
    """For code that defines its training but never starts it. The watcher sees the loop as it would any other."""
    rng = np.random.default_rng(0)
    y = np.arange(120) % 2
    angle = rng.uniform(0, np.pi, len(y))
    X = np.stack([np.cos(angle) + y, np.sin(angle) * (1 - 2 * y)], axis=1) + rng.normal(size=(len(y), 2)) * 0.1
    sizes = {"width": 2, "hidden": 8, "outputs": 1, "seed": 0, "rng": rng, "rate": 0.5, "epochs": 500, "penalty": 0.01}
    for labels, owner in product((y[:, None], y), [None, *program.classes()]):
        offered = {**sizes, "x": X, "y": labels, "w": np.zeros(2), "b": 0.0}
        runs = len(program.watcher.runs)
        try:
            functions = methods_of(call(owner, offered)) if owner else program.functions()
            train = next(
                one for one in functions if re.match("fit|train(?!_test|_step)|gradient_descent", one.__name__)
            )
            unknown = [one.name for one in parameters_of(train)[:2] if meaning(one.name) not in offered]
            call(train, offered | dict(zip(unknown, (X, labels), strict=False)))
            shapes = {
                array.shape for one in program.watcher.runs[runs:] for turn in one.turns for _, array in turn.seen
            }
            if (len(y), len(y)) not in shapes:  # what labels of the wrong shape broadcast to
                return
        except Exception:
            pass
        del program.watcher.runs[runs:]
