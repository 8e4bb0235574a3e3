"""Joins what random input showed about the network with what the training loop showed."""

import ast
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from torch import nn

from ..calling import call
from ..running.program import Program
from ..running.rewriting import names_in
from ..verdict import Verdict
from .loop import NEVER_CLEARED, mode_fault
from .network import convolves, judge_network
from .scoring import score
from .watching import TorchWatcher

_USUAL_SHAPES = [(1, 28, 28), (1, 8, 8), (28, 28), (784,)]
_USUAL_ARGUMENTS = {"classes": 10, "outputs": 10, "channels": 1, "hidden": 32, "dropout": 0.25, "device": "cpu"}
_WORST_FIRST = ["fail", "review", "pass"]
_BOOK_ALLOWS = "The output is (B, 10), which is all that the book's check asks, but this is probably a mistake."
_NO_NETWORK = Verdict(
    "missing",
    "I found no network to check. "
    "I looked for a `torch.nn.Module` that I could create without arguments, or for `build_model()`.",
    "Write one of them.",
)


def measure(program: Program, watcher: TorchWatcher) -> dict[str, Any]:
    watcher.stop()
    model, shapes = _network(program, watcher)
    if model is None:
        return {"option": "C", "correctness": _NO_NETWORK}
    scores, faults = {}, watcher.loss_faults + watcher.loop.faults()
    if watcher.loop.passes:
        wants_raw_scores = watcher.uses_cross_entropy
        scores = score(watcher, program.watcher.latest())
        faults += mode_fault(model, watcher.batch, watcher.loop, scores.pop("tested_in_training_mode", False))
    else:
        names = _names_in(program.files)
        wants_raw_scores = bool(names & {"CrossEntropyLoss", "cross_entropy"})
        if {"backward", "step"} <= names and not names & {"zero_grad", "grad"}:
            faults.append(NEVER_CLEARED)
    verdicts = [judge_network(model.cpu().eval(), shapes, wants_raw_scores), *faults]
    verdict = min(verdicts, key=lambda one: _WORST_FIRST.index(one.status))
    if verdict.status == "review":  # a mistake that the book's table allows, as long as the model learns
        did_not_learn = "accuracy" in scores and scores["accuracy"] <= scores["majority"]
        verdict = verdict._replace(status="fail") if did_not_learn else verdict.adding(_BOOK_ALLOWS)
    elif verdict.status == "pass" and not watcher.loop.passes:
        verdict = verdict.adding("No training ran, so I did not watch your loop.")
    return {"option": "C", "correctness": verdict, "scores": scores}


def _network(program: Program, watcher: TorchWatcher) -> tuple[Any, list[Any]]:
    """The network that the program trained, or else the fullest in its code, and the shapes that an image may have."""
    if watcher.loop.passes:
        return watcher.model, [watcher.batch.shape[1:]]
    program.load_definitions()
    shapes = _USUAL_SHAPES if watcher.model is None else [*_USUAL_SHAPES, watcher.batch.shape[1:]]
    return _build(program, watcher.model), shapes


def _build(program: Program, tried: Any) -> Any:
    makers: list[Any] = [kind for kind in program.classes() if issubclass(kind, nn.Module)]
    for function in program.functions():
        if re.search("model|net|cnn", function.__name__) and not re.search("train|load|eval|fit", function.__name__):
            makers.append(function)
    built = [tried, *(value for _, value in program.variables())]
    for maker in makers:
        with suppress(Exception):
            built.append(call(maker, _USUAL_ARGUMENTS))
    models = [one for one in built if isinstance(one, nn.Module) and list(one.parameters())]
    return max(models, key=lambda one: (convolves(one), len(list(one.modules()))), default=None)


def _names_in(files: list[Path]) -> set[str]:
    """What the code mentions outside comments, for a program whose training could not run."""
    names: set[str] = set()
    for file in files:
        with suppress(SyntaxError, ValueError):
            names |= names_in(ast.parse(file.read_bytes()))
    return names
