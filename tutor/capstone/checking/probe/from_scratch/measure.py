"""Joins what the training showed with what calling the functions showed."""

from math import inf, isnan
from typing import Any

from ..running.program import Program
from ..verdict import Verdict
from .functions import Called, is_used_in, judge_functions
from .judging import CANNOT_FOLLOW, judge_training
from .objective import named_losses
from .sample_data import train_on_sample_data
from .scoring import score
from .training import Training, trainings_in

_SIGNATURES = {
    "A": "`loss_fn(w, b, X, y)` and `gradients(w, b, X, y)`",
    "B": "`init_params(n_inputs, n_hidden)`, `loss_fn(params, X, y)` and `gradients(params, X, y)`",
}
_AFRESH = "Check that each step computes the gradient afresh."
_WORST_FIRST = ["fail", "pass", "review"]
_TURNS_OF_A_TRAINING = 20


def measure(program: Program, option: str, is_guess: bool) -> dict[str, Any]:
    runs = program.watcher.runs
    loops, trainings = list(runs), trainings_in(runs)
    if trainings and is_guess and len(trainings[-1].network.layers) > 1:
        option = "B"
    scores = _scores(program, trainings, option)
    best = max(scores[::-1], key=lambda one: ("accuracy" in one, one["shape"][0]), default={})
    own_losses = [[series.first, series.last] for run in runs for series in named_losses(run) if series.count > 1]
    is_long = any(run.series and max(run.counts.values(), default=0) > _TURNS_OF_A_TRAINING for run in runs)
    did_train = bool(trainings or (own_losses and is_long))

    program.load_definitions()
    if not did_train:
        earlier = len(runs)
        train_on_sample_data(program)
        trainings, own_losses = trainings_in(runs[earlier:]), []
        scores = _scores(program, trainings, option)
    called = judge_functions(program, option, [best["shape"]] if best else [])
    if called and called.verdict.status == "pass" and did_train and not trainings and not any(map(is_used_in, loops)):
        called = called._replace(
            verdict=Verdict("review", f"{called.verdict.measured} But your loop never calls it.", _AFRESH)
        )
    verdicts = [judge_training(training, option) for training in trainings]
    verdict = _join(trainings, verdicts, called) or _nothing_judged(did_train, option)
    if verdict.status in ("pass", "review"):
        followed = zip(trainings, verdicts, scores, strict=True)
        falls = [
            one["losses"]
            for training, judged, one in followed
            if "losses" in one and (training.objectives or judged.status == "pass")
        ]
        verdict = _with_fall(verdict, falls or own_losses, option)
    return {"option": option, "correctness": verdict, "scores": best}


def _scores(program: Program, trainings: list[Training], option: str) -> list[dict[str, Any]]:
    values = program.watcher.latest()
    return [score(training, values, for_scikit_learn=option == "A") for training in trainings]


def _join(trainings: list[Training], verdicts: list[Verdict], called: Called | None) -> Verdict | None:
    watched = min(verdicts, key=lambda one: _WORST_FIRST.index(one.status), default=None)
    if not called or (watched and watched.status == "fail"):
        return watched
    has_known_loss = any(training.objectives for training in trainings)
    if not watched:
        return called.verdict
    if watched.status == "review":  # with a known loss the doubt is about the update, which no function can settle
        return watched if has_known_loss and called.verdict.status == "pass" else called.verdict
    if called.verdict.status == "pass":
        return watched.adding(called.verdict.measured)
    # The update may divide a summed gradient by the batch size, which calling the function alone cannot show.
    is_explained = "number of rows" in called.verdict.fix or has_known_loss
    return watched if is_explained and not called.is_sometimes_right else called.verdict


def _nothing_judged(did_train: bool, option: str) -> Verdict:
    if did_train:
        return Verdict("review", "I saw a loss, but could not follow your network.", CANNOT_FOLLOW)
    sought = f"I looked for a loop that trains weights, and for {_SIGNATURES[option]}."
    return Verdict("missing", f"I found no gradient to check. {sought}", "Write the loop, or those functions.")


def _with_fall(verdict: Verdict, falls: list[list[float]], option: str) -> Verdict:
    """`falls` holds the first and last loss of each training. The best of them counts."""
    if not falls:
        fix = "Add a training loop that runs, so that I can measure how far the loss falls."
        return verdict if option == "A" or verdict.status == "review" else Verdict("review", verdict.measured, fix)
    first, last = min(falls, key=lambda pair: pair[1] / pair[0] if pair[0] > 0 and not isnan(pair[1]) else inf)
    change = f"The loss went from {first:.4g} to {last:.4g}"
    if last <= first / 2 if option == "B" else last < first:
        return verdict.adding(f"{change}.")
    line = "; it must fall by at least 50%" if option == "B" else ""
    fix = "Check that the update is kept, then the learning rate, the number of epochs and how the weights start."
    if not last <= first:  # NaN too
        fix = "A loss that grows means that the learning rate is too high. Lower it, and check the inputs' scale."
    return Verdict("fail", f"{change}{line}.", fix)
