"""Checks the learner's network on random input."""

import re
from contextlib import suppress
from typing import Any

import torch
from torch import nn

from ..running.program import describe
from ..verdict import Verdict

SOFTMAX_TWICE = Verdict(
    "fail",
    "Cross-entropy is given probabilities, so softmax is applied twice.",
    "Does it want probabilities or raw scores?",
)
_BATCHES, _DIGITS = (7, 2, 1), 10
# Steps of autograd's graph, by how their names start.
_NO_ACTIVATION = re.compile(
    r"AccumulateGrad|Convolution|Add|Mm|TBackward|View|Reshape|Clone|Squeeze|Unsqueeze|Mean|\w*Pool|\w*BatchNorm|(Log)?Softmax"
)
_SQUASHES = re.compile(r"Relu|Sigmoid|Tanh")


def are_probabilities(scores: Any) -> bool:
    return bool((scores >= 0).all() and ((scores.sum(dim=1) - 1).abs() < 1e-3).all())


def convolves(model: Any) -> bool:
    has_layer = any(isinstance(part, nn.Conv2d) for part in model.modules())
    return has_layer or any(part.ndim == 4 for part in model.parameters())


@torch.no_grad()
def judge_network(model: Any, shapes: list[Any], wants_raw_scores: bool) -> Verdict:
    torch.manual_seed(0)
    dtype = next(model.parameters()).dtype
    batches = [torch.randn(max(_BATCHES), *shape, dtype=dtype) for shape in shapes]
    batch = next((batch for batch in batches if not _wrong_shape(model, batch)), batches[0])
    for size in _BATCHES:
        if fault := _wrong_shape(model, batch[:size]):
            return fault
    fault = _wrong_output(model, batch, wants_raw_scores) or _wrong_layers(model, batch, wants_raw_scores)
    return fault or Verdict(
        "pass",
        f"For random input of shape (B, {', '.join(map(str, batch.shape[1:]))}) the output is (B, 10), "
        "with B = 1, 2 and 7, and each image is scored on its own.",
    )


def _wrong_shape(model: Any, batch: Any) -> Verdict | None:
    given, expected = f"For random input of shape {tuple(batch.shape)}", (len(batch), _DIGITS)
    try:
        found = tuple(getattr(model(batch), "shape", ()))
    except Exception as error:
        crash = describe(error)
        return Verdict(
            "fail",
            f"{given}, the network stops with {crash['kind']}: `{crash['message'].replace('`', '')}`.",
            "Print the shape after each layer. The first `Linear` must take as many numbers as come out before it.",
        )
    fix = "Keep the batch dimension, and end with one score for each digit."
    return None if found == expected else Verdict("fail", f"{given}, the output is {found}, not {expected}.", fix)


def _wrong_output(model: Any, batch: Any, wants_raw_scores: bool) -> Verdict | None:
    scores = model(batch)
    if not torch.isfinite(scores).all() or torch.equal(scores[0], scores[1]):
        return Verdict(
            "fail", "The output is not finite, or is the same for every image.", "Follow one batch through each layer."
        )
    if wants_raw_scores and are_probabilities(scores):
        return SOFTMAX_TWICE
    if not torch.allclose(scores[:2], model(batch[:2]), atol=1e-4, rtol=1e-3):
        return Verdict(
            "fail",
            "In eval mode, one image's scores change from call to call or with the rest of its batch.",
            "Look for a softmax across the batch, dropout that ignores `eval()`, or a layer made inside `forward`.",
        )
    return None


def _wrong_layers(model: Any, batch: Any, wants_raw_scores: bool) -> Verdict | None:
    """Judges the steps that really lead to the output, since a layer can be defined and never used."""
    image = batch.clone().requires_grad_()
    steps = _steps_behind(model, image)
    names = [step.name().rpartition(":")[2] for step in steps]
    if not convolves(model) or (names and not any("Conv" in name or "Im2" in name for name in names)):
        return Verdict(
            "review" if convolves(model) else "fail",
            "No convolution that can be trained leads to the output.",
            "Option C is a CNN: pass the image through a `Conv2d` first.",
        )
    known = {id(image), *map(id, model.parameters())}
    if any(id(step.variable) not in known for step in steps if hasattr(step, "variable")):
        return Verdict(
            "review",
            "The network uses a layer that `model.parameters()` does not list, so the optimizer never trains it.",
            "Keep layers in an `nn.ModuleList` or `nn.Sequential`, not in a plain list.",
        )
    if names and all(map(_NO_ACTIVATION.match, names)):
        return Verdict(
            "review", "No activation leads to the output.", "Put one after each hidden layer, and pass its result on."
        )
    if names and wants_raw_scores and _SQUASHES.match(names[0]):
        return Verdict("review", "An activation follows the last layer.", "What does cross-entropy want as its input?")
    return None


def _steps_behind(model: Any, image: Any) -> list[Any]:
    """Autograd's graph, from the output backwards. Empty if the model cannot be differentiated."""
    steps = []
    with suppress(RuntimeError), torch.enable_grad():
        steps = [step for step in [model(image).grad_fn] if step]
    for step in steps:
        steps += [earlier for earlier, _ in step.next_functions if earlier and earlier not in steps]
    return steps
