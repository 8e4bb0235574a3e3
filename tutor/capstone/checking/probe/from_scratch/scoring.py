"""Finds the held-out rows and scores the learner's trained model on them."""

import re
import sys
from contextlib import suppress
from typing import Any

import numpy as np

from ..arrays import Array
from ..labels import is_held_out, labels_for, summary, targets_for
from ..values import Values
from .formulas import CROSS_ENTROPY
from .network import Network
from .recognising import passes_like, tables
from .rival import scikit_learn_accuracy
from .training import Training

_TEST = re.compile(r"test|te\b", re.IGNORECASE)
_FEWEST_TEST_ROWS, _LARGEST_FOR_SCIKIT_LEARN = 5, 500_000
_COLUMNS_TRIED = 64
_PIXEL_LEVELS = 256
"""Pixels divided by 255 span 0 to 1 as well, but take no more values than this."""


def score(training: Training, values: Values, for_scikit_learn: bool) -> dict[str, Any]:
    """As much as could be found: the training data, then the loss before and after, then the test figures."""
    known = [(X, _rows(X)) for X in tables(values.arrays(), training.network.inputs)]
    batches = set().union(*(_rows(reading.batch) for reading in training.readings))
    train = min((X for X, rows in known if batches <= rows), key=len, default=training.readings[-1].batch)
    passes = [(X, network) for X, network in passes_like(training.network, values) if len(X) >= _FEWEST_TEST_ROWS]
    final = training.last() or (passes[0][1] if passes else training.network)
    found: dict[str, Any] = {"shape": list(train.shape), "finite": bool(np.isfinite(train).all())}
    if (y_train := _labels(final, train, values)) is None:
        return found
    targets = targets_for((len(train), final.outputs), [y_train])[0]
    kind = training.objectives[0].kind if training.objectives else CROSS_ENTROPY
    found["losses"] = [network.loss(train, targets, kind) for network in (training.first(), final)]

    train_rows = _rows(train)
    unseen = [(X, network) for X, network in passes if is_held_out(_rows(X), train_rows)]
    held_out = [(X, network, y) for X, network in unseen if (y := _labels(network, X, values)) is not None]
    if not held_out:
        return found
    test, network, y_test = max(held_out, key=lambda one: _is_called_test(one[0], values))
    found |= summary(y_test, network.predict(test), y_train)
    found["finite"] &= bool(np.isfinite(test).all())
    found["test_in_training"] = _is_scored_in(training, test)
    found["leak"] = _leak(train, test, known)
    if for_scikit_learn and train.size < _LARGEST_FOR_SCIKIT_LEARN:
        found |= _rival(train, y_train, test, y_test)
    return found


def _rows(table: Array) -> set[int]:
    return {hash(row.tobytes()) for row in np.ascontiguousarray(table, dtype=np.float32)}


def _labels(network: Network, X: Array, values: Values) -> Array | None:
    seen = [one for size in {len(X), len(X) * network.outputs} for one in values.sized(size)]
    return labels_for(network.predict(X), seen, network.outputs)


def _is_called_test(X: Array, values: Values) -> bool:
    return any(_TEST.search(one.site.name) for one in values.find(X))


def _is_scored_in(training: Training, test: Array) -> bool:
    watched = [X for step in training.steps for X in step.batches]
    for series in training.run.series.values():
        watched += [
            X for _, seen in series.samples[-1:] if seen.find(test) for X, _ in passes_like(training.network, seen)
        ]
    return any(np.array_equal(X, test) for X in watched)


def _rival(*split: Array) -> dict[str, Any]:
    """scikit-learn is slow to import, so it is used here if the program has it loaded. Otherwise the tutor fits it."""
    if "sklearn" in sys.modules:
        with suppress(ValueError):
            return {"scikit_learn": scikit_learn_accuracy(*split)}
    return {"split": [part.tolist() for part in split]}


def _leak(train: Array, test: Array, known: list[tuple[Array, set[int]]]) -> str:
    """Which rows a scaler was fitted on, if they include the test rows."""
    if not _is_fitted([train]):
        test_rows = _rows(test)
        wholes = [[train, test], *([train, test, X] for X, _ in known if len(X) < len(train))]
        wholes += [[X] for X, rows in known if len(X) > len(test) and test_rows <= rows]
        if any(map(_is_fitted, wholes)):
            return "the training and test rows together"
    return "the test rows" if _is_fitted([test]) else ""


def _is_fitted(parts: list[Array]) -> bool:
    """A scaler leaves the rows that it was fitted on with mean 0, or spanning exactly 0 to 1."""
    columns = np.vstack([X[:, :_COLUMNS_TRIED] for X in parts])
    X = columns[:, columns.std(axis=0) > 0]
    if not X.size:
        return False
    spans = np.allclose(X.min(axis=0), 0) and np.allclose(X.max(axis=0), 1) and len(np.unique(X)) > _PIXEL_LEVELS
    return bool(np.abs(X.mean(axis=0)).max() < 1e-6 or spans)
