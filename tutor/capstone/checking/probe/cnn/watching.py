"""Notes what the learner's program does with its model, loss and data loaders."""

import math
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.data.dataloader import DataLoader, _BaseDataLoaderIter

from ..project import is_learners
from ..verdict import Verdict
from .loop import Loop
from .network import SOFTMAX_TWICE, are_probabilities, convolves

_NOT_LOGS = Verdict("fail", "`NLLLoss` is not given log-probabilities.", "It needs `log_softmax` over each row first.")
_LOSSES_INSPECTED = 3
_LARGEST_IMAGE = 3 * 32 * 32


def fingerprints(images: Any) -> list[int]:
    return [hash(image.tobytes()) for image in torch.as_tensor(images).detach().float().cpu().numpy()]


def could_be_data(value: Any) -> bool:
    """A layer's output could not, and keeping it would hold much memory."""
    return not getattr(value, "requires_grad", False) and math.prod(getattr(value, "shape", ())[1:]) <= _LARGEST_IMAGE


@dataclass
class Shown:
    """When a batch was given to a model."""

    uses: list[tuple[int, Any]] = field(default_factory=list)
    """Each is the number of backward passes up to then, and the model."""
    last_in_training_mode: bool = False


class TorchWatcher:
    def __init__(self) -> None:
        self.is_watching = True
        self.model: Any = None
        self.batch: Any = None
        self.loop = Loop()
        self.loss_faults: list[Verdict] = []
        self.uses_cross_entropy = False
        self.trained_on: set[int] = set()
        self.labels: list[Any] = []
        self.finite = True
        self.shown: dict[int, Shown] = {}
        """By the fingerprint of a batch's first image."""
        self.loaders: list[Any] = []
        self.training_loaders: set[int] = set()
        self.prepared: dict[int, Any] = {}
        """By the fingerprint of a loader's image: what the model got instead, if the loop scales it first."""
        self._drawn: Any = None
        self._trained: tuple[Any, Any] | None = None
        self._depth, self._is_in_use = 0, False
        register_optimizer_step_post_hook(self.loop.after_step)
        self._wrap(nn.Module, "__call__", self._call)
        self._wrap(nn.Sequential, "forward", self._call)
        nn.Module.__init_subclass__ = classmethod(lambda kind, **more: self._watch_forward(kind, more))
        self._wrap(torch.Tensor, "backward", self._backward)
        self._wrap(DataLoader, "__iter__", self._iterate)
        self._wrap(_BaseDataLoaderIter, "__next__", self._draw)
        self._wrap(functional, "cross_entropy", self._cross_entropy)
        self._wrap(functional, "nll_loss", self._nll_loss)

    def stop(self) -> None:
        """Goes back to the trained model, since the last one called may be a new one in a shape check."""
        self.is_watching = False
        self.model, self.batch = self._trained or (self.model, self.batch)

    def _wrap(self, owner: Any, name: str, wrapper: Any) -> None:
        plain = getattr(owner, name)

        @wraps(plain)
        def wrapped(*arguments: Any, **options: Any) -> Any:
            return wrapper(plain, *arguments, **options) if self.is_watching else plain(*arguments, **options)

        setattr(owner, name, wrapped)

    def _watch_forward(self, kind: Any, options: dict[str, Any]) -> None:
        """Runs for each new subclass of `nn.Module`, because `model.forward(x)` goes around `__call__`."""
        super(nn.Module, kind).__init_subclass__(**options)
        if (code := getattr(vars(kind).get("forward"), "__code__", None)) and is_learners(code.co_filename):
            self._wrap(kind, "forward", self._call)

    def _call(self, plain: Any, module: Any, *arguments: Any, **options: Any) -> Any:
        if not self._depth and arguments and torch.is_tensor(arguments[0]) and self._is_a_model(module):
            self._note(module, arguments[0])
        self._depth += 1
        try:
            return plain(module, *arguments, **options)
        finally:
            self._depth -= 1

    def _note(self, model: Any, batch: Any) -> None:
        """A network without a convolution, beside one that has, is only a baseline."""
        if model is not self.model and self.model is not None and convolves(model) != convolves(self.model):
            if not convolves(model):
                self._is_in_use = False
                return
            self.shown.clear()
        self.model, self.batch, self._is_in_use = model, batch, True
        for first in fingerprints(batch[:1]):
            shown = self.shown.setdefault(first, Shown())
            shown.uses.append((self.loop.passes, model))
            shown.last_in_training_mode = model.training
        drawn, self._drawn = self._drawn, None
        if drawn is not None and len(drawn) == len(batch) and fingerprints(drawn[:1]) != fingerprints(batch[:1]):
            self.prepared.update(zip(fingerprints(drawn), batch.detach().cpu(), strict=True))

    def _is_a_model(self, module: Any) -> bool:
        """A loss is not, nor one of the model's layers called alone to draw what it sees."""
        if module is self.model:
            return True
        is_layer = self.model is not None and any(module is part for part in self.model.modules())
        return not is_layer and next(module.parameters(), None) is not None

    def _backward(self, plain: Any, *arguments: Any, **options: Any) -> Any:
        if self._is_in_use and not self.batch.requires_grad:  # a gradient for the image is a saliency map
            self.loop.before_backward(self.model)
            self._trained = self.model, self.batch
            self.trained_on.update(fingerprints(self.batch))
            self.training_loaders.update(map(id, self.loaders[-1:]))
            self.finite &= bool(torch.isfinite(self.batch).all())
        return plain(*arguments, **options)

    def _iterate(self, plain: Any, loader: Any) -> Any:
        self.loaders = [*(other for other in self.loaders if other is not loader), loader]
        return plain(loader)

    def _draw(self, plain: Any, iterator: Any) -> Any:
        drawn = plain(iterator)
        is_pair = isinstance(drawn, list | tuple) and torch.is_tensor(drawn[0])
        self._drawn = drawn[0] if is_pair and id(self.loaders[-1]) not in self.training_loaders else None
        return drawn

    def _cross_entropy(self, plain: Any, scores: Any, target: Any, *more: Any, **options: Any) -> Any:
        self.uses_cross_entropy |= scores.requires_grad
        self._note_labels(scores, target)
        if self._is_early(scores) and are_probabilities(scores):
            self.loss_faults.append(SOFTMAX_TWICE)
        return plain(scores, target, *more, **options)

    def _nll_loss(self, plain: Any, scores: Any, target: Any, *more: Any, **options: Any) -> Any:
        self._note_labels(scores, target)
        if self._is_early(scores) and not are_probabilities(scores.exp()):
            self.loss_faults.append(_NOT_LOGS)
        return plain(scores, target, *more, **options)

    def _note_labels(self, scores: Any, target: Any) -> None:
        if scores.requires_grad and target.ndim == 1:
            self.labels.append(target.cpu())

    def _is_early(self, scores: Any) -> bool:
        return scores.requires_grad and scores.ndim == 2 and self.loop.passes < _LOSSES_INSPECTED
