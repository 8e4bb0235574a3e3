"""Compares the learner's gradient function with finite differences of their loss function, on several shapes."""

import re
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..running.program import Program
from ..running.records import Run
from ..verdict import Verdict
from .cases import Case, cases
from .comparison import Comparison
from .formulas import sigmoid
from .objective import NAMES_A_LOSS

_GRADIENT = re.compile(r"grad|back")
_SHAPES = ((17, 2), (9, 5), (40, 30))
_LARGEST_OWN_DATA = 50_000


class Called(NamedTuple):
    verdict: Verdict
    is_sometimes_right: bool
    """If so, a failure is the function's own, and not a wrong guess at how to call it."""


def judge_functions(program: Program, option: str, own_shapes: list[tuple[int, int]]) -> Called | None:
    """None if no gradient function could be called."""
    shapes = [*_SHAPES, *((rows, width) for rows, width in own_shapes if rows * width < _LARGEST_OWN_DATA)]
    results = [(shape, found) for shape in shapes if (found := _kindest_reading(program, option, *shape))]
    if not results:
        return None
    is_sometimes_right = any(all(one.agrees for one in found[:2]) for _, found in results)
    for (rows, width), found in results:
        for number, one in enumerate(found):
            if not one.agrees:
                is_large = option == "A" and number > 0 and one.name == "w"
                where = "large values" if is_large else f"{rows} rows of {width} features"
                measured = (
                    f"On {where}, your gradient for `{one.name}` is off by {one.difference:.2g} (the line is 1e-6)."
                )
                return Called(Verdict("fail", measured, one.mistake(rows)), is_sometimes_right)
    largest = max(one.difference for _, found in results for one in found)
    measured = f"Called on {len(results)} shapes of data, your gradient function was off by at most {largest:.1e}."
    return Called(Verdict("pass", measured), True)


def is_used_in(run: Run) -> bool:
    """Whether the loop calls a gradient function."""
    return any(_GRADIENT.search(site.function) for turn in run.turns for site, _ in turn.seen)


def _kindest_reading(program: Program, option: str, rows: int, width: int) -> list[Comparison]:
    readings = []
    for case in cases(program, option, rows, width):
        with suppress(Exception):
            found = _compare(case, option)
            if found and "w" in case.offered and all(one.agrees for one in found):
                found += filter(None, [_on_large_values(case)])
            if found and all(one.agrees for one in found):
                return found
            readings += [found] if found else []
    return min(readings, key=lambda found: sum(not one.agrees for one in found), default=[])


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
