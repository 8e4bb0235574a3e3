"""Option D: judges the learner's attention on several shapes, with and without the mask, and on large values."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np

from .attention_calls import SWITCH, Call, Calls, find_calls, reshaped
from .attention_formula import mistakes, weights_of
from .attention_trial import WRONG_OUTPUT, Trial
from .calling import parameters_of
from .executing import Program
from .values import Array, Values, distinct
from .verdict import Verdict

Switches = Callable[[int], dict[str, Any]]
_IS_ATTENTION = re.compile(r"attention|attn|attend|sdpa", re.IGNORECASE)
_IS_ASIDE = re.compile(r"unscaled|no_?scal|without|naive|wrong|bug|broken|ref|cross", re.IGNORECASE)
_MASKS: list[Callable[[int], Array]] = [
    lambda n: np.tri(n, dtype=bool),
    lambda n: ~np.tri(n, dtype=bool),
    lambda n: np.where(np.tri(n), 0, -np.inf),
    lambda n: 1 - np.tri(n),
    lambda n: np.array(True),  # `mask` may be a switch after all
]
_LENGTH, _LARGE = 7, 1000
_NO_MASK = Verdict("fail", "The attention is right, but nothing hides the future.", "Add a `causal` switch.")


def measure(program: Program, traced: Calls, files: list[str]) -> dict[str, Any]:
    values = program.watcher.latest()
    program.load_definitions(files)
    calls = find_calls(program, traced)
    judged = [(call, found) for call in calls if (found := _judge(call, program, traced))]
    right = [verdict for _, verdict in judged if verdict.status in ("pass", "unmasked")]
    counted = [(call, verdict) for call, verdict in judged if not right or _must_be_right(call.name, verdict)]
    wrong = [verdict for _, verdict in counted if verdict.status == "fail"]
    unknown = [verdict for call, verdict in counted if verdict.status == "unknown" and _IS_ATTENTION.search(call.name)]
    if wrong:
        verdict = wrong[0]
    elif unknown:
        verdict = unknown[0]._replace(status="review" if right else "fail")
    else:
        verdict = next((one for one in right if one.status == "pass"), None) or _inline(values, bool(right))
    inputs = [call.arguments[call.inputs[0]] for call, _ in judged if traced.get(call.function.__code__)]
    scores = (
        {
            "shape": list(inputs[0].shape),
            "finite": bool(np.isfinite(inputs[0]).all()),
            "sample": round(float(inputs[0].sum()), 3),
        }
        if inputs
        else {}
    )
    return {"option": "D", "correctness": verdict, "scores": scores}


def _must_be_right(name: str, verdict: Verdict) -> bool:
    """Right attention in one function does not excuse a layer that calls it wrongly."""
    if _IS_ASIDE.search(name):
        return False
    if _IS_ATTENTION.search(name) and "block" not in name.lower():
        return True
    # A block may add stages after its attention, so a different output alone is no mistake.
    is_layer = "block" in name.lower() or name.endswith((".forward", ".__call__"))
    return is_layer and verdict.status == "fail" and verdict.fix != WRONG_OUTPUT


def _modes(call: Call, program: Program, traced: Calls) -> Iterator[tuple[bool | None, list[Switches]]]:
    """Whether the call should be causal (None: either), and the ways that the learner might ask for that."""
    switches = [
        one
        for one in parameters_of(call.function)
        if SWITCH.search(one.name) and not re.search("val|fill|pad", one.name)
    ]
    seen = {one.name: [args.get(one.name) for args in traced.get(call.function.__code__, [])] for one in switches}
    off = {one.name: False if isinstance(one.default, bool) or "mask" not in one.name else None for one in switches}
    attributes = [
        name
        for name, value in getattr(call.owner, "__dict__", {}).items()
        if SWITCH.search(name) and isinstance(value, bool)
    ]

    def switched(state: bool) -> dict[str, Any]:
        for name in attributes:
            setattr(call.owner, name, state)
        return off

    yield (
        (False if switches or attributes else None),
        [
            lambda _: switched(False),
            lambda n: {name: np.ones((n, n), bool) for name in off},
            lambda n: {name: np.zeros((n, n)) for name in off},
        ],
    )
    if attributes:
        yield True, [lambda _: {**switched(True), **{one.name: True for one in switches if off[one.name] is False}}]
        switched(False)
    for name in sorted(off, key=lambda name: off[name] is None)[:1]:
        if off[name] is False or any(value is True for value in seen[name]):
            yield True, [lambda _, name=name: off | {name: True}]  # type: ignore[misc]
            continue
        used = [mask for mask in seen[name] if isinstance(mask, Array) and mask.ndim > 1 and mask.shape[-2] > 2]
        masks = [_resized(mask) for mask in used if len(np.unique(mask.reshape(-1, mask.shape[-1]), axis=0)) > 2]
        masks = (
            masks
            or [one for one in program.functions() if "mask" in one.__name__ and len(parameters_of(one)) == 1]
            or _MASKS
        )
        yield True, [lambda n, mask=mask, name=name: off | {name: mask(n)} for mask in masks]  # type: ignore[misc]


def _resized(mask: Array) -> Callable[[int], Array]:
    """The learner's own mask, continued to another length."""
    square = mask.reshape(-1, *mask.shape[-2:])[0]
    return lambda n: np.array(
        [[square[min(max(i - j, 0), 2), min(max(j - i, 0), 2)] for j in range(n)] for i in range(n)]
    )


def _judge(call: Call, program: Program, traced: Calls) -> Verdict | None:
    """None if the function is not attention at all."""
    shapes = [call, *filter(None, (reshaped(call, *sizes) for sizes in [(6, 4, 4), (10, 3, 5)]))]
    cases = [(one, length, 1.0) for one in shapes for length in (_LENGTH, 11)] + [(call, _LENGTH, _LARGE)]
    largest, hides_future = 0.0, False
    done: set[int] = set()
    for causal, ways in _modes(call, program, traced):
        for number, (shaped, length, size) in enumerate(cases):
            trials, errors = [], []
            for way in ways:
                try:
                    trials.append(Trial.of(shaped, length, size, way(length)))
                except Exception as error:
                    errors.append(error)
            if not done and not any(trial.outputs() and any(True for _ in trial.projections()) for trial in trials):
                return None
            where = (
                "large values"
                if size > 1
                else f"a sequence of shape {(length, shaped.arguments[call.inputs[0]].shape[-1])}"
            )
            where += " with the mask" if causal else ""
            if not trials:
                if number > 1 and shaped is not call and isinstance(errors[0], AssertionError):
                    continue
                return Verdict(
                    "fail",
                    f"On {where}, `{call.name}` stopped with {type(errors[0]).__name__}.",
                    "Take every size from the inputs' shapes.",
                )
            gap, is_causal = min(
                (trial.difference(mode), mode)
                for trial in trials
                for mode in ([False, True] if causal is None else [causal])
            )
            if gap > 1e-6:
                hint = (
                    "Subtract each row's maximum before `exp`, and hide scores with a very negative number."
                    if size > 1
                    else trials[0].hint(is_causal)
                )
                hint = hint or (trials[0].hint(True) if causal is None else "")
                unusable = "gives NaN or infinity" if size > 1 else "gives NaN, infinity or the wrong shape"
                amount = f"differs from an independent computation by {gap:.2g}" if gap < np.inf else unusable
                return Verdict(
                    "fail" if hint or done else "unknown",
                    f"On {where}, `{call.name}` {amount}.",
                    hint or "Check the scores, their scale, the softmax and the mask, in that order.",
                )
            largest, hides_future = max(largest, gap), hides_future or is_causal
            done.add(number)
    measured = (
        f"`{call.name}` matches an independent computation on {len(done) - 1} shapes and on large values (largest "
        f"difference {largest:.1e}): rows sum to 1, and the mask makes the upper triangle 0."
    )
    return Verdict("pass" if hides_future else "unmasked", measured)


def _inline(values: Values, has_plain: bool) -> Verdict:
    """For a script without functions: looks for each stage among the values that it computed."""
    matrices = distinct(one.value for one in values.all if one.value.ndim == 2 and one.value.dtype.kind == "f")[:40]
    named = {site.name.lower(): value for site, value in values.all if value.ndim == 2}
    triples = [(named["q"], named["k"], named["v"])] if set("qkv") <= set(named) else []
    for x in [] if triples else matrices:
        products = [x @ W for W in matrices if len(W) == x.shape[1] and W is not x and values.find(x @ W)]
        triples += permutations(distinct(products)[:4], 3)
    hints = []
    for Q, K, V in triples:
        with suppress(ValueError):
            plain, causal = (weights_of(Q, K, mode) for mode in (False, True))
            has = [
                any(
                    np.allclose(one.value, weights, atol=1e-7)
                    for one in values.sized(weights.size)
                    if one.value.shape == weights.shape
                )
                for weights in (plain, causal)
            ]
            if has[1] and (values.find(plain @ V) or values.find(causal @ V)):
                scores = Q @ K.T / np.sqrt(K.shape[1])
                peaks = [scores.max(axis=1), np.where(np.tri(len(Q)), scores, -np.inf).max(axis=1)]
                if not any(values.find(peak) for peak in peaks):
                    return Verdict(
                        "fail",
                        "The softmax would overflow on large scores.",
                        "Subtract each row's maximum before `exp`.",
                    )
                return Verdict(
                    "pass",
                    "Your script's masked weights and its output match an independent computation on its own input.",
                )
            found = [
                hint
                for mode in (False, True)
                for hint, weights in mistakes(Q, K, Q.shape[1], mode)
                if values.find(weights)
                and not np.allclose(weights, plain)
                and not np.allclose(weights, plain.T)
                and not np.allclose(weights, causal)
            ]
            hints += found or ([_NO_MASK.fix] if has[0] else [])
    if has_plain:
        return _NO_MASK
    if hints:
        return Verdict(
            "fail", "Your script's weights differ from an independent computation, or are never masked.", hints[0]
        )
    return Verdict(
        "missing",
        "I found no attention to check. I looked for a function like `self_attention(x, Wq, Wk, Wv, causal=False)`.",
        "Write it, or give yours that signature.",
    )
