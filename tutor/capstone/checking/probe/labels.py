"""Finds the labels among a program's values, and scores predictions against them."""

import re
from typing import Any

import numpy as np

from .arrays import Array, distinct
from .values import Seen

# Such as `y`, `self.y_test`, `y[800:]`, `labels` and `test_y`.
_TRUTH = re.compile(
    r"^(\w+\.)?[yYtT](_?(tr|te|va|dev|hold|true)\w*)?(\[.*\])?$|label|target|truth|^(train|test|val)_?y$"
)
_GUESS = re.compile(r"pred|hat|guess|correct|wrong|mask|miss")
_MISTAKES_KEPT = 2000


def targets_for(shape: tuple[int, ...], arrays: list[Array]) -> list[Array]:
    """Each array that could be the labels for scores of this shape, as 0/1 targets of that shape."""
    rows, outputs = shape
    found = []
    for array in arrays:
        if array.size in (rows, rows * outputs) and (array == array.astype(int)).all():
            labels = array.astype(int)
            if labels.size == rows * outputs and np.abs(labels).max() <= 1:
                found.append((labels.T if labels.shape != shape else labels).reshape(shape) > 0)
            elif labels.size == rows and 0 <= labels.min() <= labels.max() < outputs > 1:
                found.append(np.eye(outputs)[labels.ravel()])
    return distinct(targets.astype(float) for targets in found)


def labels_for(predicted: Array, seen: list[Seen], classes: int) -> Array | None:
    """The program's own predictions look like labels too, so an exact copy of them counts only under a label's name."""
    ranked = []
    for site, value in seen:
        for targets in [] if _GUESS.search(site.name) else targets_for((len(predicted), classes), [value]):
            labels = targets.argmax(axis=1) if classes > 1 else targets[:, 0].astype(int)
            agreement, is_named = float((labels == predicted).mean()), bool(_TRUTH.search(site.name))
            if (agreement < 1 or is_named) and len(set(labels)) > 1 and (value.dtype != bool or is_named):
                ranked.append((is_named, agreement, labels))
    return max(ranked, key=lambda item: item[:2])[2] if ranked else None


def is_held_out(rows: set[int], trained_on: set[int]) -> bool:
    """Takes the rows' hashes. A few may be in both sets, because real data has duplicates."""
    return len(rows & trained_on) < len(rows) / 20


def summary(truth: Array, predicted: Array, train_labels: Array) -> dict[str, Any]:
    wrong = np.flatnonzero(truth != predicted)
    counts = np.bincount(train_labels)
    return {
        "accuracy": float((truth == predicted).mean()),
        "majority": float((truth == counts.argmax()).mean()),
        "test_rows": len(truth),
        "balance": (counts / counts.sum()).round(3).tolist(),
        "mistakes": [[int(row), int(truth[row]), int(predicted[row])] for row in wrong[:_MISTAKES_KEPT]],
    }
