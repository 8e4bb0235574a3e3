"""Judges one function or method on several shapes, with and without the mask, and on large values."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ..running.program import Program
from ..verdict import Verdict
from .calls import Call
from .formula import WRONG_OUTPUT
from .masks import Way, modes, other_settings
from .trial import LINE, Trial

Kind = Literal["right", "unmasked", "right inside", "mistaken", "different"]
"""A "mistaken" function has a fault that can be named. A "different" one may not be meant as plain attention."""
_LENGTHS, _LARGE = (7, 11), 1000
_OTHER_WIDTHS = [(4, 4, 4), (6, 4, 4), (10, 3, 5)]  # of the input, the keys and the values
NO_MASK = Verdict("fail", "The attention is right, but nothing hides the future.", "Add a `causal` switch.")
_OVERFLOWS = "Subtract each row's maximum before `exp`, and hide scores with a very negative number."


class Finding(NamedTuple):
    kind: Kind
    verdict: Verdict


@dataclass(frozen=True)
class _Case:
    call: Call
    length: int
    size: float = 1
    is_square: bool = True

    def describe(self, causal: bool | None) -> str:
        width = self.call.arguments[self.call.inputs[0]].shape[-1]
        where = "large values" if self.size > 1 else f"a sequence of shape {(self.length, width)}"
        where += "" if self.is_square else " with narrower keys"
        return f"On {where}{' with the mask' if causal else ''}, `{self.call.name}`"


def judge(call: Call, program: Program) -> Finding | None:
    """None if the function is not attention at all."""
    found = _judge(call, program)
    if found and found.kind == "unmasked":
        others = (_judge(other, program) for other in other_settings(call))
        return next((other for other in others if other and other.kind == "right"), found)
    return found


def _judge(call: Call, program: Program) -> Finding | None:
    cases = _cases(call)
    matched: set[int] = set()
    largest, hides_future, has_other_stages = 0.0, False, False
    for causal, ways in modes(call, program.functions()):
        allowed = [False, True] if causal is None else [causal]
        for number, case in enumerate(cases):
            trials, error = _try(case, ways, program)
            if not matched and not any(trial.could_be_attention() for trial in trials):
                return None
            if not trials:
                if case.call is not call and (isinstance(error, AssertionError) or not case.is_square):
                    continue  # an `assert` or a residual connection may rule these sizes out
                measured = f"{case.describe(causal)} stopped with {type(error).__name__}."
                return Finding("mistaken", Verdict("fail", measured, "Take every size from the inputs' shapes."))
            gap, is_causal = min((trial.difference(mode), mode) for trial in trials for mode in allowed)
            if gap > LINE:
                mismatch = _mismatch(case, trials[0], causal, gap, is_first=not matched)
                inside = [mode for mode in allowed if any(trial.is_right_inside(mode) for trial in trials)]
                is_unexplained = mismatch.kind == "different" or mismatch.verdict.fix == WRONG_OUTPUT
                if not (inside and (has_other_stages or is_unexplained)):
                    return mismatch
                gap, is_causal, has_other_stages = 0, inside[-1], True
            largest, hides_future = max(largest, gap), hides_future or is_causal
            matched.add(number)
    if not hides_future:
        return Finding("unmasked", NO_MASK)
    if has_other_stages:
        measured = f"The attention inside `{call.name}` is right and hides the future, but it has other stages."
        return Finding("right inside", Verdict("review", measured, "Check those yourself, or move them out of it."))
    measured = (
        f"`{call.name}` matches an independent computation on {len(matched) - 1} shapes and on large values (largest "
        f"difference {largest:.1e}): rows sum to 1, and the mask makes the upper triangle 0."
    )
    return Finding("right", Verdict("pass", measured))


def _cases(call: Call) -> list[_Case]:
    cases = [_Case(call, length) for length in _LENGTHS]
    for widths in _OTHER_WIDTHS:
        if other := call.reshaped(*widths):
            cases += [_Case(other, length, is_square=len(set(widths)) == 1) for length in _LENGTHS]
    return [*cases, _Case(call, _LENGTHS[0], _LARGE)]


def _try(case: _Case, ways: list[Way], program: Program) -> tuple[list[Trial], Exception | None]:
    """The trials that ran, and the first error of those that did not."""
    trials, first_error = [], None
    for way in ways:
        try:
            switches = way.apply(case.call, case.length)
            trials.append(Trial.of(case.call, case.length, case.size, switches, program.watcher))
        except Exception as error:
            first_error = first_error or error
    return trials, first_error


def _mismatch(case: _Case, trial: Trial, causal: bool | None, gap: float, is_first: bool) -> Finding:
    if case.size > 1:
        hint, unusable = _OVERFLOWS, "gives NaN or infinity"
    else:
        hint = trial.hint(causal is not False) or (trial.hint(False) if causal is None else "")
        unusable = "gives NaN, infinity or the wrong shape"
    amount = f"differs from an independent computation by {gap:.2g}" if gap < np.inf else unusable
    fix = hint or trial.general_hint()
    kind: Kind = "different" if is_first and not hint else "mistaken"
    return Finding(kind, Verdict("fail", f"{case.describe(causal)} {amount}.", fix))
