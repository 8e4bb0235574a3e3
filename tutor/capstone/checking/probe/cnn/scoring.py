"""Scores the learner's trained network on the images that they held out."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import torch

from ..arrays import distinct
from ..labels import is_held_out, labels_for, summary
from ..values import Values
from .watching import Shown, TorchWatcher, fingerprints

_FEWEST_TEST_IMAGES, _IMAGES_AT_ONCE = 10, 500


@torch.no_grad()
def score(watcher: TorchWatcher, values: Values) -> dict[str, Any]:
    shape = watcher.batch.shape[1:]
    found = {"shape": [len(watcher.trained_on), *shape], "finite": watcher.finite}
    for images, labels in _possible_test_sets(watcher, values):
        prints = fingerprints(images)
        if not is_held_out(set(prints), watcher.trained_on):
            continue
        shown = [watcher.shown[one] for one in prints if one in watcher.shown] or [Shown()]
        # Scoring a model before any training is a baseline, and steers no choice.
        uses = [(moment, model) for one in shown for moment, model in one.uses if moment]
        model_at = dict(uses)
        model = (model_at[max(model_at)] if uses else watcher.model).eval()
        batches = images.reshape(-1, *shape).to(watcher.batch).split(_IMAGES_AT_ONCE)
        predicted = torch.cat([model(batch).argmax(dim=1) for batch in batches]).cpu().numpy()
        truth = labels_for(predicted, values.sized(len(images)), 10) if labels is None else labels
        if truth is not None:
            train_labels = torch.cat(watcher.labels).numpy() if watcher.labels else truth
            return {
                **found,
                **summary(np.asarray(truth), predicted, train_labels),
                "finite": watcher.finite and bool(torch.isfinite(images).all()),
                "test_in_training": len(set(uses)) > len({tested for _, tested in uses}),
                "times_tested": len(model_at),
                "tested_in_training_mode": all(one.last_in_training_mode for one in shown),
            }
    return found


def _possible_test_sets(watcher: TorchWatcher, values: Values) -> Iterator[tuple[Any, Any]]:
    """Images and their labels, if known, the likeliest first: loaders, then arrays that the model was shown last."""
    for loader in watcher.loaders[::-1]:
        if id(loader) not in watcher.training_loaders:
            with suppress(Exception):
                images, labels = (torch.cat(part) for part in zip(*loader, strict=True))
                yield _as_given(images, watcher), labels.numpy()
    shown = []
    for array in distinct(values.arrays()[::-1]):
        fits = array.dtype.kind == "f" and array.shape[1:] == watcher.batch.shape[1:]
        if fits and len(array) >= _FEWEST_TEST_IMAGES and (when := watcher.shown.get(fingerprints(array[:1])[0])):
            moments = {moment for moment, _ in when.uses}
            shown.append(((-max(moments), len(moments), -len(array)), array))
    for _, array in sorted(shown, key=lambda one: one[0]):
        yield torch.as_tensor(array), None


def _as_given(images: Any, watcher: TorchWatcher) -> Any:
    """A loader's images as the model got them."""
    prints = fingerprints(images)
    if watcher.shown.keys() & prints or set(prints) - watcher.prepared.keys():
        return images
    return torch.stack([watcher.prepared[one] for one in prints])
