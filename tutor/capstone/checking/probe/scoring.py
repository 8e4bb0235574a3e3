"""Finds the held-out rows and scores the learner's trained model on them."""

import re
from typing import Any

import numpy as np

from .network import CROSS_ENTROPY, Network, passes_like, tables, targets_for
from .training import Training
from .values import Array, Seen, Values

_TRUTH = re.compile(r"^(\w+\.)?[yYtT](_?(tr|te|va|dev|hold|true)\w*)?$|label|target|truth|^(train|test|val)_?y$")
_GUESS = re.compile(r"pred|hat|guess|correct|wrong|mask|miss")
_TEST = re.compile(r"test|te$|te\b", re.IGNORECASE)


def labels_for(predicted: Array, seen: list[Seen], classes: int) -> Array | None:
    """The program's own predictions look like labels too, so an exact copy of them counts only under a label's name."""
    ranked = []
    for site, value in seen:
        for targets in [] if _GUESS.search(site.name) else targets_for(np.zeros((len(predicted), classes)), [value]):
            labels = targets.argmax(axis=1) if classes > 1 else targets[:, 0].astype(int)
            agreement, is_named = float((labels == predicted).mean()), bool(_TRUTH.search(site.name))
            if (agreement < 1 or is_named) and len(set(labels)) > 1 and (value.dtype != bool or is_named):
                ranked.append((is_named, agreement, labels))
    return max(ranked, key=lambda item: item[:2])[2] if ranked else None


def summary(truth: Array, predicted: Array, train_labels: Array) -> dict[str, Any]:
    wrong = np.flatnonzero(truth != predicted)
    counts = np.bincount(train_labels)
    return {
        "accuracy": float((truth == predicted).mean()),
        "majority": float((truth == counts.argmax()).mean()),
        "test_rows": len(truth),
        "balance": (counts / counts.sum()).round(3).tolist(),
        "mistakes": [[int(row), int(truth[row]), int(predicted[row])] for row in wrong[:2000]],
    }


def _rows(table: Array) -> set[bytes]:
    return {row.tobytes() for row in np.ascontiguousarray(table, dtype=np.float32)}


def _labels(network: Network, X: Array, values: Values) -> Array | None:
    classes = network.layers[-1].weights.value.shape[1]
    seen = [one for size in {len(X), len(X) * classes} for one in values.sized(size)]
    return labels_for(network.predict(X), seen, classes)


def score(training: Training, values: Values, for_scikit_learn: bool) -> dict[str, Any]:
    trained_on = set().union(*(_rows(X) for _, X in training.readings))
    known = tables([one.value for one in values.all], len(training.network.layers[0].weights.value))
    train = min((X for X in known if trained_on <= _rows(X)), key=len, default=training.readings[-1][1])
    passes = [(X, network) for X, network in passes_like(training.network, values) if len(X) >= 5]
    final = training.last() or (passes[0][1] if passes else training.network)
    y_train = _labels(final, train, values)
    found: dict[str, Any] = {"shape": list(train.shape), "finite": bool(np.isfinite(train).all())}
    if y_train is None:
        return found
    targets = targets_for(final.stages(train)[-1], [y_train])[0]
    kind = training.objectives[0].kind if training.objectives else CROSS_ENTROPY
    found["losses"] = [network.loss(train, targets, kind) for network in (training.first(), final)]
    train_rows = _rows(train)
    held_out = [
        (X, network, y)
        for X, network in passes
        if len(_rows(X) & train_rows) < len(X) / 20 and (y := _labels(network, X, values)) is not None
    ]
    if not held_out:
        return found
    test, network, y_test = max(
        held_out, key=lambda item: any(_TEST.search(one.site.name) for one in values.find(item[0]))
    )
    watched = [X for step in training.steps for X in step.batches]
    watched += [
        X
        for series in training.run.series.values()
        for _, seen in series.samples[-1:]
        for X, _ in passes_like(network, seen)
    ]
    found |= summary(y_test, network.predict(test), y_train)
    found["finite"] &= bool(np.isfinite(test).all())
    found["test_in_training"] = len(training.steps[0].turn.loops) > 0 and any(np.array_equal(X, test) for X in watched)
    found["leak"] = _leak(train, test, known)
    if for_scikit_learn and train.size < 500_000:
        found["split"] = [part.tolist() for part in (train, y_train, test, y_test)]
    return found


def _leak(train: Array, test: Array, known: list[Array]) -> str:
    """A scaler leaves the rows that it was fitted on with mean 0, or spanning exactly 0 to 1."""

    def is_fitted(X: Array) -> bool:
        X = X[:, X.std(axis=0) > 0]
        spans = np.allclose(X.min(axis=0), 0) and np.allclose(X.max(axis=0), 1) and len(np.unique(X)) > 300
        return bool(np.abs(X.mean(axis=0)).max() < 1e-6 or spans)

    wholes = [np.vstack([train, test, other]) for other in [test[:0], *known]]
    wholes += [X for X in known if len(X) > len(test) and _rows(test) <= _rows(X)]
    if not is_fitted(train) and any(map(is_fitted, wholes)):
        return "the training and test rows together"
    return "the test rows" if is_fitted(test) else ""
