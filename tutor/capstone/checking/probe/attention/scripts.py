"""Judges what a script does outside any function, from the values that it computed."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import Any

import numpy as np

from ..arrays import Array, distinct
from ..values import Values
from ..verdict import Verdict
from .calls import Call, role
from .formula import EACH_STAGE, WRONG_OUTPUT, masked, mistakes, weights_of
from .judging import NO_MASK
from .projections import Projections

_MOST_MATRICES, _MOST_PRODUCTS = 40, 4
_REPEATED = Verdict("fail", "Two of Q, K and V are the same matrix.", "Each needs a projection of its own.")


def judge_script(values: Values) -> Verdict | None:
    """For attention that is written without a function. None if there is no sign of it."""
    hints, has_scores = [], False
    for Q, K, V in _projections_in(values):
        with suppress(ValueError):
            plain, causal = (weights_of(Q, K, mode) for mode in (False, True))
            if _computes(values, causal) and (values.find(plain @ V) or values.find(causal @ V)):
                return _judge_right_weights(Q, K, V, values)
            has_scores |= _computes(values, Q @ K.T)
            right = (plain, plain.T, causal, causal.T)  # `find` cannot tell a matrix from its transpose
            for hint, wrong in [*mistakes(Q, K, Q.shape[1], False), *mistakes(Q, K, Q.shape[1], True)]:
                if values.find(wrong) and not any(np.allclose(wrong, one) for one in right):
                    hints.append(hint)
            if _computes(values, causal):
                hints.append(WRONG_OUTPUT)
            elif _computes(values, plain):
                hints.append(NO_MASK.fix)
    measured = "Your script's masked attention differs from an independent computation, or is missing."
    return Verdict("fail", measured, next(iter(hints), EACH_STAGE)) if hints or has_scores else None


def wrong_arguments(call: Call, variables: list[tuple[str, Any]]) -> Verdict | None:
    """A right function of Q, K and V can still be handed the wrong three."""
    named = [(role(name), value) for name, value in variables if role(name) and isinstance(value, Array)]
    for own in call.own_calls[:1] if len(call.inputs) == 3 else []:
        given = [own[name] for name in call.inputs]
        if len(distinct(given)) == 2 and np.unique(given[0]).size > given[0].size / 2:  # not a test on round numbers
            return _REPEATED._replace(measured=f"`{call.name}` is given the same matrix for two of Q, K and V.")
        roles = [{kind for kind, value in named if value is array} for array in given]
        if any(kinds and role(name) not in {"", *kinds} for name, kinds in zip(call.inputs, roles, strict=True)):
            return Verdict("fail", f"`{call.name}` is given Q, K and V in the wrong order.", "Check the call.")
    return None


def _projections_in(values: Values) -> Iterator[Projections]:
    named = {site.name.lower(): value for site, value in values.all if value.ndim == 2}
    if set("qkv") <= set(named):
        yield named["q"], named["k"], named["v"]
        return
    matrices = distinct(one for one in values.arrays() if one.ndim == 2 and one.dtype.kind == "f")[:_MOST_MATRICES]
    for x in matrices:
        products = [x @ W for W in matrices if len(W) == x.shape[1] and W is not x and values.find(x @ W)]
        yield from permutations(distinct(products)[:_MOST_PRODUCTS], 3)


def _computes(values: Values, weights: Array) -> bool:
    candidates = (one.value for one in values.sized(weights.size) if one.value.shape == weights.shape)
    return any(np.allclose(one, weights, atol=1e-7) for one in candidates)


def _judge_right_weights(Q: Array, K: Array, V: Array, values: Values) -> Verdict:
    if len(distinct([Q, K, V])) < 3:
        return _REPEATED
    scores = Q @ K.T / np.sqrt(K.shape[1])
    if not any(values.find(masked(scores, causal).max(axis=1)) for causal in (False, True)):
        return Verdict(
            "fail", "The softmax would overflow on large scores.", "Subtract each row's maximum before `exp`."
        )
    return Verdict(
        "pass", "Your script's masked weights and its output match an independent computation on its own input."
    )
