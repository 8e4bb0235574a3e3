"""Option C: notes what the learner's program does with its model, loss, optimizer and data loaders."""

from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.optim.optimizer import register_optimizer_step_post_hook
from torch.utils.data import DataLoader

SOFTMAX_TWICE = (
    "Cross-entropy is given probabilities, so softmax is applied twice.",
    "Does it want probabilities or raw scores?",
)
NEVER_CLEARED = ("Gradients pile up from one step to the next.", "Which call clears them before `backward()`?")


def fingerprint(example: Any) -> int:
    return hash(torch.as_tensor(example).detach().float().cpu().numpy().tobytes())


class TorchWatcher:
    def __init__(self) -> None:
        self.model: Any = None
        self.batch: Any = None
        self.steps = self.backward_passes = 0
        self.faults: dict[str, str] = {}
        self.trained_on: set[int] = set()
        self.labels: list[Any] = []
        self.finite = True
        self.scored: dict[int, set[int]] = {}
        """For the first example of each batch that the model saw, after how many steps it did."""
        self.loaders: list[Any] = []
        self.training_loaders: set[int] = set()
        self._depth, self._gradient_at_step = 0, 0.0

    def install(self) -> None:
        self._wrap(nn.Module, "__call__", self._call)
        self._wrap(torch.Tensor, "backward", self._backward)
        self._wrap(DataLoader, "__iter__", self._iterate)
        self._wrap(functional, "cross_entropy", self._cross_entropy)
        self._wrap(functional, "nll_loss", self._nll_loss)
        register_optimizer_step_post_hook(self._stepped)

    @staticmethod
    def _wrap(owner: Any, name: str, wrapper: Any) -> None:
        plain = getattr(owner, name)
        setattr(owner, name, lambda *arguments, **options: wrapper(plain, *arguments, **options))

    def _call(self, plain: Any, module: Any, *arguments: Any, **options: Any) -> Any:
        is_model = (
            not self._depth and arguments and torch.is_tensor(arguments[0]) and any(True for _ in module.parameters())
        )
        if is_model and not (self.model is not None and any(module is part for part in list(self.model.modules())[1:])):
            self.model, self.batch = module, arguments[0]
            self.scored.setdefault(fingerprint(self.batch[0]), set()).add(self.steps)
        self._depth += 1
        try:
            return plain(module, *arguments, **options)
        finally:
            self._depth -= 1

    def _backward(self, plain: Any, *arguments: Any, **options: Any) -> Any:
        if self.model is not None:
            self.backward_passes += 1
            self.trained_on.update(map(fingerprint, self.batch))
            self.training_loaders.update(map(id, self.loaders[-1:]))
            self.finite &= bool(torch.isfinite(self.batch).all())
            if self.steps in (1, 2) and self._gradient_at_step and self._gradient_size() == self._gradient_at_step:
                self.faults.update([NEVER_CLEARED])
        return plain(*arguments, **options)

    def _stepped(self, *_: Any) -> None:
        self.steps += 1
        if self.model is not None and self.steps <= 3:
            self._gradient_at_step = self._gradient_size()
            if self.steps == 3 and not self._gradient_at_step:
                self.faults["The optimizer steps with no gradient."] = "Check the order of the four lines in the loop."

    def _gradient_size(self) -> float:
        return sum(float(part.grad.abs().sum()) for part in self.model.parameters() if part.grad is not None)

    def _iterate(self, plain: Any, loader: Any) -> Any:
        self.loaders = [*(other for other in self.loaders if other is not loader), loader]
        return plain(loader)

    def _cross_entropy(self, plain: Any, scores: Any, target: Any, *more: Any, **options: Any) -> Any:
        if self._note_labels(scores, target) and are_probabilities(scores):
            self.faults.update([SOFTMAX_TWICE])
        return plain(scores, target, *more, **options)

    def _nll_loss(self, plain: Any, scores: Any, target: Any, *more: Any, **options: Any) -> Any:
        if self._note_labels(scores, target) and not are_probabilities(scores.exp()):
            self.faults["`NLLLoss` is not given log-probabilities."] = "It needs `log_softmax` over each row first."
        return plain(scores, target, *more, **options)

    def _note_labels(self, scores: Any, target: Any) -> bool:
        """Returns whether this is one of the first training batches, which are worth a closer look."""
        if scores.requires_grad and target.ndim == 1:
            self.labels.append(target.cpu())
        return bool(scores.requires_grad and scores.ndim == 2 and self.steps < 3)


def are_probabilities(scores: Any) -> bool:
    return bool((scores >= 0).all() and ((scores.sum(dim=1) - 1).abs() < 1e-3).all())
