"""Options A and B: judges the training that the learner's own program carried out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .network import CROSS_ENTROPY, Network, sigmoid
from .objective import Objective, named_losses, objectives_of, plain_objectives
from .steps import Comparison, Step, is_linear, step_in
from .values import Array
from .verdict import Verdict
from .watching import Run

_SLOPE_TWICE = "The sigmoid's derivative is applied once too often. With cross-entropy, is it already in `p - y`?"
_SQUARED = [one for one in plain_objectives(1) if one.kind == "squared error"]
CANNOT_FOLLOW = "Give your code `loss_fn` and `gradients`, as `tutor new` does, and I will compare the two directly."


@dataclass
class Training:
    run: Run
    steps: list[Step]

    @property
    def network(self) -> Network:
        return self.steps[-1].network

    @cached_property
    def objectives(self) -> list[Objective]:
        return objectives_of(self.run, self.network, {site for step in self.steps for site in step.score_sites})

    @cached_property
    def readings(self) -> list[tuple[list[Comparison], Array]]:
        objectives = self.objectives or plain_objectives(self.network.layers[-1].weights.value.shape[1])
        return [step.compare(objectives) for step in self.steps]

    def first(self) -> Network:
        states = (turn.before for turn in self.run.turns if turn.loops == self.steps[0].turn.loops)
        return self.network.within(next(states)) or self.steps[0].network

    def last(self) -> Network | None:
        return self.network.within(self.run.end)

    def verdict(self, option: str) -> Verdict:
        layers = len(self.network.layers)
        wrong = [
            (step, one, X)
            for step, (found, X) in zip(self.steps, self.readings, strict=True)
            for one in found
            if not one.agrees
        ]
        latest = self.readings[-1][0]
        if not latest:
            return Verdict("review", "I saw the weights change, but found no labels.", CANNOT_FOLLOW)
        # Clipping shortens early steps, and momentum has no average yet on the first.
        if wrong and not (all(one.agrees for one in latest) and all(step.computes(one.true) for step, one, _ in wrong)):
            return self._wrong(*next((item for item in wrong if not item[0].computes(item[1].true)), wrong[-1]))
        if not self.objectives and any(series.count > 1 for series in named_losses(self.run)):
            return Verdict(
                "fail" if self._is_followed() else "review",
                "Your steps follow the gradient of a standard loss, but the loss that you report is another number.",
                "Check the loss's formula: both classes' terms, the minus sign, the natural log and the labels' shape.",
            )
        if option == "A" and not self.objectives and self.steps[-1].follows(_SQUARED):
            return Verdict(
                "fail", "Your steps follow the gradient of squared error, not of cross-entropy.", _SLOPE_TWICE
            )
        if option == "B" and is_linear(self.network):
            return Verdict(
                "fail", "The network is linear.", "Option B needs a hidden layer with an activation after it."
            )
        if option == "A" and layers > 1:
            return Verdict("fail", f"The model has {layers} layers.", "Logistic regression has one. Is this option B?")
        agreed = [one for found, _ in self.readings for one in found if one.agrees]
        names = ", ".join(f"`{one.name}`" for one in latest)
        return Verdict(
            "pass",
            f"In {len(self.steps)} of your training steps, every entry of the gradient for {names} matched finite "
            f"differences of the loss (largest difference {max(one.difference for one in agreed):.1e}).",
        )

    def _is_followed(self) -> bool:
        """Whether the recognised network ends where the learner's does: in a sigmoid or a softmax."""
        step = self.steps[-1]
        scores = [step.network.stages(X)[-1] for X in step.batches]
        soft = [np.exp(z - np.logaddexp.reduce(z, axis=1, keepdims=True)) for z in scores if z.shape[1] > 1]
        return any(step.values.find_rows(p) for p in [*map(sigmoid, scores), *soft])

    def _wrong(self, step: Step, one: Comparison, X: Array) -> Verdict:
        measured = (
            f"The gradient that moves `{one.name}` differs from finite differences of the loss by {one.difference:.2g}."
        )
        fix = one.mistake(len(X))
        objectives = self.objectives or [Objective(CROSS_ENTROPY)]
        if len(step.network.layers) > 1 and step.follows(objectives, skip_activation=True):
            return Verdict("fail", measured, "The backward pass skips the derivative of the hidden activation.")
        if len(step.network.layers) > 1 and step.follows(objectives, back_through=step.network.within(step.turn.after)):
            fix = "The backward pass uses weights that were already updated. Compute every gradient, then update."
            return Verdict("fail", measured, fix)
        if self.objectives and objectives[0].kind == CROSS_ENTROPY and step.follows(_SQUARED):
            return Verdict("fail", measured, _SLOPE_TWICE)
        if self.objectives and one.is_certain:
            penalty = " Your loss has an L2 penalty: its gradient must match it." if objectives[0].penalty else ""
            return Verdict("fail", measured, fix + penalty)
        if step.network.layers[-1].weights.value.shape[1] == 1 and not self._is_followed() and not self.objectives:
            return Verdict(
                "fail", "The model never computes the sigmoid of its score.", "Check your sigmoid's formula."
            )
        if self._is_followed() and one.is_certain and not named_losses(self.run):
            return Verdict("fail", measured, fix)
        return Verdict("review", "I could not match your loss or your update rule to one that I know.", CANNOT_FOLLOW)


def _paths(step: Step) -> list[str]:
    return [part.path for part in step.network.parameters]


def trainings_in(runs: list[Run]) -> list[Training]:
    """In each run, the innermost loop that trains: the one around it covers many steps at once."""
    trainings = []
    for run in runs:
        for loops in sorted(dict.fromkeys(turn.loops for turn in run.turns), key=len, reverse=True):
            steps = [step for turn in run.turns if turn.loops == loops and (step := step_in(turn))]
            # While a bias is still zero, any other zero can be taken for it. The last step tells them apart.
            steps = [step for step in steps if _paths(step) == _paths(steps[-1])]
            if len(steps) > 1:
                trainings.append(Training(run, steps))
                break
    return trainings
