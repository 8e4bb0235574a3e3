"""Option C: checks the learner's network on random input, and scores it on the data that they held out."""

import ast
import re
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch import nn

from .calling import call
from .executing import Program, describe
from .scoring import labels_for, summary
from .torch_watching import NEVER_CLEARED, SOFTMAX_TWICE, TorchWatcher, are_probabilities, fingerprint
from .values import Values, project_folder
from .verdict import Verdict

_SHAPES = [(1, 28, 28), (1, 8, 8), (28, 28), (784,)]


def measure(program: Program, watcher: TorchWatcher, files: list[str]) -> dict[str, Any]:
    model, faults, scores = watcher.model, dict(watcher.faults), {}
    shape = watcher.batch.shape[1:] if model is not None else None
    if (
        watcher.backward_passes > 3
        and not watcher.steps
        and any(isinstance(one, torch.optim.Optimizer) for _, one in program.variables())
    ):
        faults["The optimizer never steps, so the weights never change."] = "Check the four lines in the loop."
    names = set() if watcher.backward_passes else _names_in(files)
    if {"backward", "step"} <= names and not names & {"zero_grad", "grad"}:
        faults.update([NEVER_CLEARED])
    if model is None or not _convolves(model):  # calling `forward` by name shows only the layers
        program.load_definitions(files)
        built = _build(program)
        if built is not None and (model is None or _convolves(built)):
            model, shape = built, None
    if watcher.backward_passes and model is watcher.model:
        scores = _score(model, watcher, program.watcher.latest())
    if model is None:
        sought = "I looked for a `torch.nn.Module` that I could create without arguments, or for `build_model()`."
        verdict = Verdict("missing", f"I found no network to check. {sought}", "Write one of them.")
    else:
        verdict = _judge(
            model.cpu().eval(), [shape] if shape else _SHAPES, bool(names & {"CrossEntropyLoss", "cross_entropy"})
        )
    if faults and verdict.status == "pass":
        verdict = Verdict("fail", *next(iter(faults.items())))
    if verdict.status == "pass" and not watcher.backward_passes:
        verdict = verdict._replace(measured=f"{verdict.measured} No training ran, so I did not watch your loop.")
    return {"option": "C", "correctness": verdict, "scores": scores}


def _names_in(files: list[str]) -> set[str]:
    """What the code mentions outside comments, for a program whose training could not run."""
    names = set()
    for file in files:
        with suppress(SyntaxError, ValueError):
            nodes = ast.walk(ast.parse((project_folder() / file).read_bytes()))
            names |= {getattr(node, "attr", "") or getattr(node, "id", "") for node in nodes}
    return names


def _build(program: Program) -> Any:
    makers = [kind for kind in program.classes() if issubclass(kind, nn.Module)]
    makers += [
        one
        for one in program.functions()
        if re.search("model|net|cnn", one.__name__) and not re.search("train|load|eval|fit", one.__name__)
    ]
    built = [value for _, value in program.variables()]
    for maker in makers:
        with suppress(Exception):
            built.append(
                call(
                    maker, {"classes": 10, "outputs": 10, "channels": 1, "hidden": 32, "dropout": 0.25, "device": "cpu"}
                )
            )
    models = [one for one in built if isinstance(one, nn.Module) and list(one.parameters())]
    return max(models, key=lambda one: (_convolves(one), len(list(one.modules()))), default=None)


def _convolves(model: Any) -> bool:
    return any(isinstance(part, nn.Conv2d) for part in model.modules()) or any(
        part.ndim == 4 for part in model.parameters()
    )


@torch.no_grad()
def _judge(model: Any, shapes: list[Any], wants_raw_scores: bool) -> Verdict:
    torch.manual_seed(0)
    shape = shapes[0]
    for other in shapes[::-1]:
        with suppress(Exception):
            shape = other if model(torch.randn(4, *other)).shape == (4, 10) else shape
    batch = torch.randn(7, *shape)
    outputs = {}
    for size in (7, 2, 1):
        given = f"For random input of shape {(size, *shape)}"
        try:
            outputs[size] = model(batch[:size])
        except Exception as error:
            crash = describe(error)
            fix = (
                "Print the shape after each layer. The first `Linear` must take as many numbers as come out before it."
            )
            return Verdict(
                "fail", f"{given}, the network stops with {crash['kind']}: `{crash['message'].replace('`', '')}`.", fix
            )
        if (found := tuple(getattr(outputs[size], "shape", ()))) != (size, 10):
            return Verdict(
                "fail",
                f"{given}, the output is {found}, not {(size, 10)}.",
                "Keep the batch dimension, and end with one score for each digit.",
            )
    if not _convolves(model):
        return Verdict("fail", "The network has no convolution.", "Option C is a CNN: start with a `Conv2d`.")
    if not torch.isfinite(outputs[7]).all() or torch.equal(outputs[7][0], outputs[7][1]):
        return Verdict(
            "fail", "The output is not finite, or is the same for every image.", "Follow one batch through each layer."
        )
    if wants_raw_scores and are_probabilities(outputs[7]):
        return Verdict("fail", *SOFTMAX_TWICE)
    if not torch.allclose(outputs[7][:2], outputs[2], atol=1e-4, rtol=1e-3):
        fix = "Look for a softmax across the batch, dropout that ignores `eval()`, or a layer made inside `forward`."
        return Verdict(
            "fail", "In eval mode, one image's scores change from call to call or with the rest of its batch.", fix
        )
    return Verdict(
        "pass",
        f"For random input of shape (B, {', '.join(map(str, shape))}) the output is (B, 10), with B = 1, 2 and 7, "
        "and each image is scored on its own.",
    )


@torch.no_grad()
def _score(model: Any, watcher: TorchWatcher, values: Values) -> dict[str, Any]:
    shape, scored = watcher.batch.shape[1:], {key: set(steps) for key, steps in watcher.scored.items()}
    found = {"shape": [len(watcher.trained_on), *shape], "finite": watcher.finite}
    loaders = [loader for loader in watcher.loaders if id(loader) not in watcher.training_loaders]
    sets = []
    for loader in loaders[::-1]:
        with suppress(Exception):
            images, labels = (torch.cat(part) for part in zip(*loader, strict=True))
            sets.append((images, labels.numpy()))
    arrays = [one.value for one in values.all[::-1] if one.value.dtype.kind == "f" and one.value.shape[1:] == shape]
    order = {key: max(steps) for key, steps in scored.items()}
    arrays = [array for array in arrays if fingerprint(array[0]) in scored and len(array) >= 10]
    arrays.sort(key=lambda array: (-order[fingerprint(array[0])], len(scored[fingerprint(array[0])]), -len(array)))
    model.eval()
    for images, labels in [*sets, *((torch.as_tensor(array).float(), None) for array in arrays)]:
        if sum(fingerprint(image) in watcher.trained_on for image in images) > len(images) / 20:
            continue
        device = next(model.parameters()).device
        predicted = (
            torch.cat([model(part.reshape(-1, *shape).to(device)).argmax(dim=1) for part in images.split(500)])
            .cpu()
            .numpy()
        )
        truth = labels_for(predicted, values.sized(len(images)), 10) if labels is None else labels
        if truth is not None:
            train_labels = torch.cat(watcher.labels).numpy() if watcher.labels else truth
            found |= summary(np.asarray(truth), predicted, train_labels)
            found["finite"] = watcher.finite and bool(torch.isfinite(images).all())
            return found | {"test_in_training": len(scored.get(fingerprint(images[0]), ())) > 1}
    return found
