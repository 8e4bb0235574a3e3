"""Attention computed independently: the right way, and the ways that it commonly goes wrong."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array

WRONG_OUTPUT = "The weights are right but the output is not. What should the weights multiply?"
EACH_STAGE = "Check the scores, their scale, the softmax and the mask, in that order."


def softmax(scores: Array, axis: int = -1) -> Array:
    e = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return e / e.sum(axis=axis, keepdims=True)


def masked(scores: Array, causal: bool, offset: int = 0) -> Array:
    return np.where(np.tri(len(scores), k=offset, dtype=bool), scores, -np.inf) if causal else scores


def weights_of(Q: Array, K: Array, causal: bool) -> Array:
    return softmax(masked(Q @ K.T / np.sqrt(K.shape[1]), causal))


def mistakes(Q: Array, K: Array, width: int, causal: bool) -> Iterator[tuple[str, Array]]:
    """Each hint, with the weights that its mistake would give."""
    raw, keys, below = Q @ K.T, K.shape[1], np.tri(len(Q))
    scores = raw / np.sqrt(keys)
    wrong_scores = {
        "The scores are not scaled. What does the formula divide them by?": raw,
        "The scale uses the input's width. It should use the keys' width.": raw / np.sqrt(width),
        "The scores are divided by the key width, not by its square root.": raw / keys,
        "The scores are multiplied by the scale. They should be divided by it.": raw * np.sqrt(keys),
        "The scale uses the sequence's length. It should use the keys' width.": raw / np.sqrt(len(Q)),
        "Queries and keys are swapped: row i should hold query i's scores.": scores.T,
        "The scores use the queries twice, and never the keys.": Q @ Q.T / np.sqrt(keys),
        "The scores use the keys twice, and never the queries.": K @ K.T / np.sqrt(keys),
    }
    for hint, wrong in wrong_scores.items():
        yield hint, softmax(masked(wrong, causal))
    yield "The softmax runs down the columns. Each row should sum to 1.", softmax(masked(scores, causal), axis=0)
    yield "The weights are transposed when they multiply the values.", weights_of(Q, K, causal).T
    yield "The mask is applied after the softmax, so rows no longer sum to 1.", softmax(scores) * below
    yield "Hidden scores are set to 0, which the softmax turns into a positive weight.", softmax(scores * below)
    yield "The mask hides the past. It should hide the future.", softmax(masked(scores.T, True).T)
    yield "The mask is off by one, so a position sees the next one.", softmax(masked(scores, True, 1))
    yield "The mask also hides the diagonal.", softmax(np.where(np.tri(len(Q), k=-1), scores, -1e9))
    yield "The mask has no effect.", softmax(scores)
    yield "The future is hidden even without a mask.", weights_of(Q, K, True)
