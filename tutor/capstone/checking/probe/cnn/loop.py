"""Finds mistakes in a training loop, from what happens to the weights and gradients between backward passes.

An update written by hand is therefore judged in the same way as an optimizer's.
"""

import copy
from typing import Any

import torch

from ..verdict import Verdict

_ORDER = "Check the four lines in the loop: their order, their indentation, and which model the optimizer was given."
NEVER_CLEARED = Verdict(
    "fail", "Gradients pile up from one step to the next.", "Which call clears them before `backward()`?"
)
_NO_BACKWARD = Verdict("fail", "The optimizer steps, but no gradient was computed.", _ORDER)
_NEVER_CHANGES = Verdict("fail", "Gradients are computed, but the weights never change.", _ORDER)
_THROWN_AWAY = Verdict("review", "Most batches' gradients are cleared before any step has used them.", _ORDER)
_PASSES_COMPARED = 40
_HABIT = 3
"""Fewer passes than this may be a trial before the training starts."""


class Loop:
    def __init__(self) -> None:
        self.passes = self.passes_in_eval_mode = self._steps = 0
        self._piled_up = self._thrown_away = 0
        self._first: dict[Any, Any] = {}
        self._previous: dict[Any, Any] = {}

    def before_backward(self, model: Any) -> None:
        self.passes += 1
        self.passes_in_eval_mode += not model.training
        if self.passes > _PASSES_COMPARED:
            return
        if changed := _changed(self._previous):
            self._piled_up += any(map(_has_gradient, changed))
        elif self._previous:
            self._thrown_away += not any(map(_has_gradient, self._previous))
        self._previous = {weights: weights.detach().clone() for weights in model.parameters()}
        self._first = self._previous | self._first

    def after_step(self, *_: Any) -> None:
        self._steps += 1

    def faults(self) -> list[Verdict]:
        found = {
            _NO_BACKWARD: self._steps > _HABIT and not self.passes,
            _NEVER_CHANGES: self.passes > _HABIT and not _changed(self._first),
            NEVER_CLEARED: self._piled_up > 1,
            _THROWN_AWAY: self._thrown_away >= max(_HABIT, min(self.passes, _PASSES_COMPARED) / 2),
        }
        return [fault for fault, is_there in found.items() if is_there]


def _changed(earlier: dict[Any, Any]) -> list[Any]:
    return [weights for weights, old in earlier.items() if not torch.equal(weights.detach().cpu(), old.cpu())]


def _has_gradient(weights: Any) -> bool:
    return weights.grad is not None and bool(weights.grad.any())


@torch.no_grad()
def mode_fault(model: Any, batch: Any, loop: Loop, tested_in_training_mode: bool) -> list[Verdict]:
    """A forgotten `eval()` or `train()`. Either is harmless unless the network has dropout or batch normalisation."""
    if tested_in_training_mode:
        fault = Verdict(
            "review", "The test set is scored in training mode.", "What must be switched before you evaluate?"
        )
    elif loop.passes_in_eval_mode >= max(_HABIT, loop.passes / 4):
        fault = Verdict("review", "Part of the training runs in eval mode.", "Switch back at the start of each epoch.")
    else:
        return []
    spare, images = copy.deepcopy(model), torch.cat([batch[:4]] * 2)
    return [] if torch.equal(spare.eval()(images), spare.train()(images)) else [fault]
