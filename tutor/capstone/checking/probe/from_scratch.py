"""Options A and B: joins what the training showed with what calling the functions showed."""

from typing import Any

from .executing import Program
from .functions import judge_functions, train_on_sample_data
from .objective import named_losses
from .scoring import score
from .training import CANNOT_FOLLOW, trainings_in
from .verdict import Verdict

_SIGNATURES = {
    "A": "`loss_fn(w, b, X, y)` and `gradients(w, b, X, y)`",
    "B": "`init_params(n_inputs, n_hidden)`, `loss_fn(params, X, y)` and `gradients(params, X, y)`",
}


def measure(program: Program, option: str, files: list[str], is_guess: bool) -> dict[str, Any]:
    runs = program.watcher.runs
    trainings = trainings_in(runs)
    if trainings and is_guess and len(trainings[-1].network.layers) > 1:
        option = "B"
    values = program.watcher.latest()
    scores = [score(training, values, option == "A") for training in trainings]
    found = max(scores[::-1], key=lambda one: ("accuracy" in one, one["shape"][0]), default={})
    own_losses = [[series.first, series.last] for run in runs for series in named_losses(run) if series.count > 1]
    falls = [one["losses"] for one in scores if "losses" in one] or own_losses
    did_loop = any(max(run.counts.values(), default=0) > 20 and run.series for run in runs) and bool(own_losses)

    program.load_definitions(files)
    if not trainings and not did_loop:
        train_on_sample_data(program)
        trainings = trainings_in(runs)
        falls = [
            one["losses"]
            for training in trainings
            if "losses" in (one := score(training, program.watcher.latest(), False))
        ]
    verdicts = [training.verdict(option) for training in trainings]
    watched = min(verdicts, key=lambda one: ["fail", "pass", "review"].index(one.status), default=None)
    called, sometimes_right = judge_functions(program, option, [found["shape"]] if found else [])

    if watched and watched.status == "pass":
        # The update may divide a summed gradient by the batch size, which calling the function alone cannot show.
        is_explained = not sometimes_right and called and "number of rows" in called.fix
        is_misread = not sometimes_right and any(training.objectives for training in trainings)
        verdict = called if called and called.status == "fail" and not (is_explained or is_misread) else watched
        if called and called.status == "pass":
            verdict = Verdict("pass", f"{watched.measured} {called.measured}")
    elif watched and watched.status == "fail":
        verdict = watched
    elif called or watched or did_loop:
        verdict = (
            called or watched or Verdict("review", "I saw a loss, but could not follow your network.", CANNOT_FOLLOW)
        )
    else:
        sought = f"I looked for a loop that trains weights, and for {_SIGNATURES[option]}."
        verdict = Verdict("missing", f"I found no gradient to check. {sought}", "Write the loop, or those functions.")
    if verdict.status in ("pass", "review"):
        verdict = _with_fall(verdict, falls, option)
    return {"option": option, "correctness": verdict, "scores": found}


def _with_fall(verdict: Verdict, falls: list[list[float]], option: str) -> Verdict:
    if not falls:
        fix = "Add a training loop that runs, so that I can measure how far the loss falls."
        return verdict if option == "A" else Verdict("review", verdict.measured, fix)
    first, last = min(falls, key=lambda pair: pair[1] / pair[0] if pair[0] > 0 and pair[1] == pair[1] else 1e9)
    change = f"The loss went from {first:.4g} to {last:.4g}"
    if last <= first * (0.5 if option == "B" else 1):
        return verdict._replace(measured=f"{verdict.measured} {change}.")
    line = "; it must fall by at least 50%" if option == "B" else ""
    fix = "Check the learning rate, the number of epochs and how the weights start."
    return Verdict("fail", f"{change}{line}.", fix)
