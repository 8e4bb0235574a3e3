"""Judges the training that the learner's own program carried out."""

import numpy as np

from ..verdict import Verdict
from .comparison import Comparison
from .formulas import CROSS_ENTROPY, log_softmax, sigmoid
from .network import Network
from .objective import Objective, named_losses, plain_objectives
from .steps import Step
from .training import Training

CANNOT_FOLLOW = "Give your code `loss_fn` and `gradients`, as `tutor new` does, and I will compare the two directly."
_SLOPE_TWICE = "The sigmoid's derivative is applied once too often. With cross-entropy, is it already in `p - y`?"
_SKIPS_ACTIVATION = "The backward pass skips the derivative of the hidden activation."
_UPDATES_EARLY = "The backward pass uses weights that were already updated. Compute every gradient, then update."
_ASTRAY = 0.05
_SQUARED = [one for one in plain_objectives(1) if one.kind == "squared error"]


def judge_training(training: Training, option: str) -> Verdict:
    if not training.readings[-1].comparisons:
        return Verdict("review", "I saw the weights change, but found no labels.", CANNOT_FOLLOW)
    if fault := _wrong_gradient(training) or _wrong_loss(training, option) or _wrong_design(training.network, option):
        return fault
    largest = max(one.difference for reading in training.readings for one in reading.comparisons if one.agrees)
    names = ", ".join(f"`{one.name}`" for one in training.readings[-1].comparisons)
    return Verdict(
        "pass",
        f"In {len(training.steps)} of your training steps, every entry of the gradient for {names} matched finite "
        f"differences of the loss (largest difference {largest:.1e}).",
    )


def _wrong_gradient(training: Training) -> Verdict | None:
    wrong = [
        (step, one, len(reading.batch))
        for step, reading in zip(training.steps, training.readings, strict=True)
        for one in reading.comparisons
        if not one.agrees
    ]
    if never_computed := [(step, one, rows) for step, one, rows in wrong if not step.update.computes(one.true)]:
        return _explain(training, *never_computed[0])
    # Clipping shortens early steps, and momentum has no average yet on the first.
    return None if training.readings[-1].agrees else _explain(training, *wrong[-1])


def _explain(training: Training, step: Step, wrong: Comparison, rows: int) -> Verdict:
    measured = (
        f"The gradient that moves `{wrong.name}` differs from finite differences of the loss by {wrong.difference:.2g}."
    )
    faulty = {one.name for reading in training.readings for one in reading.comparisons if not one.agrees}
    if right := [f"`{one.name}`" for one in training.readings[-1].comparisons if one.name not in faulty]:
        measured += f" It is right for {', '.join(right)}."
    known, is_deep = training.objectives, len(step.network.layers) > 1
    objectives = known or [Objective(CROSS_ENTROPY)]
    if is_deep and step.compare(objectives, skip_activation=True).agrees:
        return Verdict("fail", measured, _SKIPS_ACTIVATION)
    if is_deep and step.compare(objectives, back_through=step.network.within(step.turn.after)).agrees:
        return Verdict("fail", measured, _UPDATES_EARLY)
    if known and known[0].kind == CROSS_ENTROPY and step.compare(_SQUARED).agrees:
        return Verdict("fail", measured, _SLOPE_TWICE)
    if known and _drops_the_two(training):
        return Verdict(
            "review",
            "Every gradient is that of half the squared error, but the loss that you report is not halved.",
            "That only rescales the learning rate. Make the two agree, and a gradient check will pass.",
        )
    if known and wrong.is_certain:
        penalty = " Your loss has an L2 penalty: its gradient must match it." if known[0].penalty else ""
        return Verdict("fail", measured, wrong.mistake(rows) + penalty)
    if known and _is_the_odd_one(training, wrong):
        return Verdict(
            "fail", measured, f"The right gradient is computed. Which one does the update of `{wrong.name}` use?"
        )
    if not known and step.network.outputs == 1 and not _ends_in_probabilities(training):
        return Verdict("fail", "The model never computes the sigmoid of its score.", "Check your sigmoid's formula.")
    if wrong.is_certain and _ends_in_probabilities(training) and not named_losses(training.run):
        return Verdict("fail", measured, wrong.mistake(rows))
    return Verdict("review", "I could not match your loss or your update rule to one that I know.", CANNOT_FOLLOW)


def _is_the_odd_one(training: Training, wrong: Comparison) -> bool:
    """An update rule that is not known here would apply to every parameter, and clipping would keep the direction."""
    latest = training.readings[-1].comparisons
    is_astray = any(one.name == wrong.name and one.angle > _ASTRAY for one in latest)
    return is_astray and any(one.agrees for one in latest)


def _drops_the_two(training: Training) -> bool:
    """Many tutorials leave the 2 out of squared error's derivative."""
    kind = training.objectives[0].kind
    halved = [Objective(kind, summed, 0.5) for summed in (False, True)]
    return "squared" in kind and all(step.compare(halved).agrees for step in training.steps)


def _wrong_loss(training: Training, option: str) -> Verdict | None:
    if training.objectives:
        return None
    if any(series.count > 1 for series in named_losses(training.run)):
        return Verdict(
            "fail" if _ends_in_probabilities(training) else "review",
            "Your steps follow the gradient of a standard loss, but the loss that you report is another number.",
            "Check the loss's formula: both classes' terms, the minus sign, the natural log and the labels' shape.",
        )
    if option == "A" and training.steps[-1].compare(_SQUARED).agrees:
        return Verdict("fail", "Your steps follow the gradient of squared error, not of cross-entropy.", _SLOPE_TWICE)
    return None


def _wrong_design(network: Network, option: str) -> Verdict | None:
    if option == "A":
        fault = Verdict(
            "fail", f"The model has {len(network.layers)} layers.", "Logistic regression has one. Is this option B?"
        )
        return fault if len(network.layers) > 1 else None
    if network.is_linear:
        return Verdict("fail", "The network is linear.", "Option B needs a hidden layer with an activation after it.")
    hidden = network.layers[0].weights.value
    if np.allclose(hidden, hidden[:, :1], atol=0):
        return Verdict("fail", "Every hidden unit has the same weights.", "Start the weights at small random values.")
    return None


def _ends_in_probabilities(training: Training) -> bool:
    """Whether the recognised network ends where the learner's does: in a sigmoid or a softmax."""
    step = training.steps[-1]
    scores = [step.network.scores(X) for X in step.batches]
    softmaxes = [np.exp(log_softmax(z)) for z in scores if z.shape[1] > 1]
    return any(step.values.find_rows(p) for p in [*map(sigmoid, scores), *softmaxes])
