"""Joins what was found about each function, and about the script around them."""

import re
from typing import Any

import numpy as np

from ..running.program import Program
from ..values import Values
from ..verdict import Verdict
from .calls import Call
from .finding import Traced, find_calls
from .formula import WRONG_OUTPUT
from .judging import NO_MASK, Finding, judge
from .scripts import judge_script, wrong_arguments

_IS_ATTENTION = re.compile(r"attention|attn|attend|sdpa", re.IGNORECASE)
_IS_ASIDE = re.compile(r"unscaled|no_?scal|without|naive|wrong|bug|broken|ref|cross", re.IGNORECASE)
_NO_ATTENTION = Verdict(
    "missing",
    "I found no attention to check. I looked for a function like `self_attention(x, Wq, Wk, Wv, causal=False)`.",
    "Write it, or give yours that signature.",
)


def measure(program: Program, traced: Traced) -> dict[str, Any]:
    values = program.watcher.latest()
    program.load_definitions()
    judged = [(call, found) for call in find_calls(program, traced) if (found := judge(call, program))]
    verdict = _join(judged, values)
    if verdict.status == "pass":
        faults = (wrong_arguments(call, program.variables()) for call, found in judged if found.kind == "right")
        verdict = next(filter(None, faults), verdict)
    scores = {}
    if called := [call for call, _ in judged if call.own_calls]:
        x = called[0].arguments[called[0].inputs[0]]
        scores = {"shape": list(x.shape), "finite": bool(np.isfinite(x).all()), "sample": round(float(x.sum()), 3)}
    return {"option": "D", "correctness": verdict, "scores": scores}


def _join(judged: list[tuple[Call, Finding]], values: Values) -> Verdict:
    verdicts = {found.kind: found.verdict for _, found in judged[::-1]}  # the first of each kind
    has_right = bool(verdicts.keys() & {"right", "unmasked", "right inside"})
    counted = [(call, found) for call, found in judged if not has_right or _must_be_right(call.name, found)]
    for _, found in counted:
        if found.kind == "mistaken":
            return found.verdict
    for call, found in counted:
        if found.kind == "different" and _IS_ATTENTION.search(call.name):
            return found.verdict._replace(status="review") if has_right else found.verdict
    if verdict := verdicts.get("right") or verdicts.get("right inside"):
        return verdict
    script = judge_script(values)
    if has_right and not (script and script.status == "pass"):
        return NO_MASK
    return script or _NO_ATTENTION


def _must_be_right(name: str, found: Finding) -> bool:
    """Right attention in one function does not excuse a layer that calls it wrongly."""
    if _IS_ASIDE.search(name):
        return False
    if _IS_ATTENTION.search(name) and "block" not in name.lower():
        return True
    # A block may add stages after its attention, so a different output alone is no mistake.
    is_layer = "block" in name.lower() or name.endswith((".forward", ".__call__"))
    return is_layer and found.kind == "mistaken" and found.verdict.fix != WRONG_OUTPUT
