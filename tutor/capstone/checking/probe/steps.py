"""Compares one step of the learner's training with the gradient of their loss."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .network import NO_ACTIVATION, Network, Parameter, recognise, tables, targets_for
from .objective import Objective
from .rewriting import Site
from .values import Array, Values, same
from .watching import Turn


@dataclass(frozen=True)
class Comparison:
    """The gradient that moved one parameter, beside the true one."""

    name: str
    own: Array
    true: Array
    rounding: float = 0
    is_certain: bool = True
    """False if the update is of a kind that does not show its gradient."""

    @cached_property
    def difference(self) -> float:
        largest = float(np.abs(self.own - self.true).max())
        return np.inf if np.isnan(largest) else largest

    @property
    def tolerance(self) -> float:
        return 1e-6 + self.rounding + 2e-5 * float(np.abs(self.true).max())

    @property
    def agrees(self) -> bool:
        return self.difference <= self.tolerance

    def mistake(self, rows: int) -> str:
        own, true = self.own.ravel(), self.true.ravel()
        if own.size != true.size:
            return f"The gradient needs the shape of `{self.name}` itself. Combine the examples' contributions."
        ratio = float(own @ true / (true @ true + 1e-300))
        if not own.any():
            return f"`{self.name}` gets no gradient, so it never learns. Check that it is computed and applied."
        if own.size == 1 and not any(np.isclose(ratio, known, rtol=1e-3) for known in (-1, 2, rows, 1 / rows)):
            return f"Derive the gradient of `{self.name}` again: what does each example contribute to it?"
        if np.abs(own - ratio * true).max() > 1e-3 * np.abs(own).max():
            return f"Derive the gradient of `{self.name}` again by the chain rule, and test every entry, not just one."
        if ratio < 0:
            return f"The sign for `{self.name}` is reversed. Check the order of the subtraction, and the update."
        if np.isclose(ratio, rows, rtol=1e-3) or np.isclose(ratio, 1 / rows, rtol=1e-3):
            return f"`{self.name}` is off by the number of rows. Loss and gradient must both be means, or both sums."
        return f"The gradient of `{self.name}` is {ratio:.4g} times the true one. Look for a stray factor or divisor."


@dataclass
class Step:
    """A turn of a loop in which a network was run and its weights then changed."""

    turn: Turn
    values: Values
    network: Network
    batches: list[Array]

    @cached_property
    def score_sites(self) -> set[Site]:
        return {one.site for X in self.batches for one in self.values.find_rows(self.network.stages(X)[-1])}

    def follows(self, objectives: list[Objective], **mistake: Any) -> bool:
        """Whether every parameter moved as it would with this loss, and this mistake of `Network.gradients`."""
        found, _ = self.compare(objectives, **mistake)
        return bool(found) and all(one.agrees for one in found)

    def compare(self, objectives: list[Objective], **mistake: Any) -> tuple[list[Comparison], Array]:
        """The reading of this step that is kindest to the learner, and the batch that it assumes."""
        arrays = [*(one.value for one in self.values.all), *self.turn.before.values()]
        readings = []
        for X in self.batches:
            for targets in targets_for(self.network.stages(X)[-1], arrays):
                for objective in objectives:
                    gradients = self.network.gradients(X, targets, objective.kind, **mistake)
                    parts = zip(self.network.parameters, gradients, strict=True)
                    found = [self._compare(part, true * objective.scale(len(X)), objective) for part, true in parts]
                    if all(one.agrees for one in found):
                        return found, X
                    readings.append((found, X))
        return min(readings, key=lambda reading: _distance(reading[0]), default=([], self.batches[0]))

    def _compare(self, part: Parameter, true: Array, objective: Objective) -> Comparison:
        moved = self._moved(part)
        is_weights = any(part is layer.weights for layer in self.network.layers)
        truths = [true + 2 * objective.penalty * part.value]
        if not is_weights:
            truths.append(true)
        elif not any(layer.bias for layer in self.network.layers):  # a bias among the weights may go unpenalised
            truths += [np.where(np.arange(len(true))[:, None] == at, true, truths[0]) for at in (0, len(true) - 1)]
        if not moved.any():
            return Comparison(part.name, moved, truths[0])
        rounding = 4 * np.finfo(np.result_type(part.value, np.float32)).eps * float(np.abs(part.value).max() + 1)
        options = []
        for rate in self._rates_by_path[part.path]:
            own = moved / rate
            slack = rounding / rate + 1e-3 * objective.penalty * float(np.abs(part.value).max())
            decayed = [] if objective.penalty else _with_decay(true, own, part.value)
            decayed = [one for one in decayed if Comparison(part.name, own, one, slack).agrees]
            is_shown = self.computes(own) or not any(
                self.computes(one) and not Comparison("", moved, one).agrees for one in truths
            )
            options += [Comparison(part.name, own, one, slack, is_shown) for one in truths + decayed]
        best = min(
            options, key=lambda one: (not one.agrees, not self.values.find(one.own), one.difference), default=None
        )
        if best and best.agrees:
            return best
        if own_gradient := self._gradient_behind_momentum(part, truths):
            return own_gradient
        return best or Comparison(part.name, moved, true, is_certain=False)

    def _moved(self, part: Parameter) -> Array:
        return part.value - part.within(self.turn.after).value.astype(float)

    @cached_property
    def _rates_by_path(self) -> dict[str, set[float]]:
        """A lone bias's gradient is a number too, and could pass for its rate. The weights' rate settles that."""
        rates = {
            part.path: set().union(
                *(self._rates(part, self._moved(part), rows) for rows in set(map(len, self.batches)))
            )
            for part in self.network.parameters
        }
        shared = rates[self.network.parameters[0].path]
        sizes = {part.path: part.value.size for part in self.network.parameters}
        return {
            path: (own & shared if sizes[path] == 1 and len(own) == 2 else own) or own or {1.0}
            for path, own in rates.items()
        }

    def _rates(self, part: Parameter, moved: Array, rows: int) -> set[float]:
        """The numbers in the statement that makes the update. One of them is the learning rate."""
        results = (part.value - moved, moved, -moved, *(one.ravel()[:1] for one in (moved, -moved)))
        scale = 1e-6 * float(np.abs(part.value).max()) if part.value.dtype == np.float32 else 1e-13
        places = {
            one.site.place
            for result in results
            for one in self.values.sized(result.size)
            for form in (one.value, one.value.T)
            if np.allclose(form.ravel(), result.ravel(), rtol=1e-9, atol=scale)
        }
        numbers = {abs(float(one.value.item())) for one in self.values.sized(1) if one.site.place in places}
        anywhere = [array for array in self.turn.before.values() if array.size == 1]
        per_row = {number * rows for number in numbers if any(same(one, np.array(number * rows)) for one in anywhere)}
        own = [*results[:3], part.value] if moved.size == 1 else []
        rates = {number for number in numbers | per_row if 0 < number < 1e3 and number != rows}
        return {rate for rate in rates if not any(np.isclose(rate, abs(one.item()), 1e-9, 0) for one in own)}

    def computes(self, true: Array) -> bool:
        return self._computed(true) is not None

    def _computed(self, true: Array) -> Array | None:
        limit = Comparison("", true, true).tolerance
        near = (value for _, value in self.values.sized(true.size) if abs(value.flat[0] - true.flat[0]) <= limit)
        forms = (form.reshape(true.shape) for value in near for form in (value, value.T))
        return next((form for form in forms if Comparison("", form, true).agrees), None)

    def _gradient_behind_momentum(self, part: Parameter, truths: list[Array]) -> Comparison | None:
        """Momentum, RMSprop and Adam keep a running average of the gradient or its square, which shows the gradient."""
        before, after = self.turn.before, self.turn.after
        for true in truths:
            own = self._computed(true)
            for path in (path for path in after if own is not None and path != part.path and path in before):
                if before[path].size == after[path].size == true.size and before[path].any():
                    old, new = (Parameter(path, true, part.transposed).within(one).value for one in (before, after))
                    if own is not None and any(self._is_average(old, new, fed) for fed in (own, own**2)):
                        return Comparison(part.name, own, true)
        return None

    def _is_average(self, old: Array, new: Array, fed: Array) -> bool:
        numbers = {float(one.value.item()) for one in self.values.sized(1)}
        shares = {1.0} | numbers | {-number for number in numbers}
        return any(
            abs(float(new.flat[0] - keep * old.flat[0] - share * fed.flat[0])) <= 1e-5 * np.abs(new).max()
            and np.abs(new - keep * old - share * fed).max() <= 1e-5 * np.abs(new).max()
            for keep in numbers
            if 0.3 <= keep < 1 or (keep == 1 and (fed >= 0).all() and (new > old).any() and fed.size > 1)
            for share in shares - {0}
        )


def _with_decay(true: Array, own: Array, weights: Array) -> list[Array]:
    """Weight decay need not appear in the reported loss. One entry alone could not tell it from a mistake."""
    decay = float(((own - true) * weights).sum() / ((weights**2).sum() + 1e-300))
    return [true + decay * weights] if weights.size > 1 and 0 < decay < 1 else []


def _distance(comparisons: list[Comparison]) -> tuple[int, float]:
    def angle(one: Comparison) -> float:
        return 1 - abs(float((one.own * one.true).sum())) / (
            float(np.linalg.norm(one.own) * np.linalg.norm(one.true)) + 1e-300
        )

    return sum(not one.agrees for one in comparisons), round(sum(map(angle, comparisons)), 6) + 1e-9 * sum(
        min(one.difference, 100) for one in comparisons
    )


def step_in(turn: Turn) -> Step | None:
    values = Values(turn.seen)
    changed = {path for path, old in turn.before.items() if not np.array_equal(old, turn.after.get(path, old))}
    if not changed:
        return None
    # Of two names for the same numbers, the one that changes is the parameter.
    state = dict(sorted(turn.before.items(), key=lambda item: (item[0] not in changed, item[0].endswith("]"))))
    candidates = [one.value for one in values.all] + [array for array in state.values() if array.ndim == 2]
    found = []
    for X in tables(candidates):
        network = recognise(X, state, values)
        after = network and network.within(turn.after)
        if network and after:
            pairs = zip(network.parameters, after.parameters, strict=True)
            if any(not np.allclose(old.value, new.value, rtol=1e-12, atol=1e-14) for old, new in pairs):
                found.append((X, network))
    if not found:
        return None
    _, network = max(
        found, key=lambda pair: (len(pair[1].layers), -pair[1].layers[-1].weights.value.shape[1], len(pair[0]))
    )
    paths = [layer.weights.path for layer in network.layers]
    if any(not _is_within(other, network) for _, other in found):
        return None  # pieces of a network with a stage that is not known here
    return Step(turn, values, network, [X for X, other in found if [one.weights.path for one in other.layers] == paths])


def _is_within(part: Network, whole: Network) -> bool:
    sizes = {layer.weights.value.size for layer in whole.layers}
    return (
        len(whole.layers) > 1
        or part.layers[0].weights.value.size in sizes
        or min(part.layers[0].weights.value.shape) == 1
    )


def is_linear(network: Network) -> bool:
    return all(layer.activation == NO_ACTIVATION for layer in network.layers)
