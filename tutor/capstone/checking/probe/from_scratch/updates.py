"""Reads a parameter's gradient from the way that one step changed it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, same
from ..running.records import Turn
from ..values import Values
from .comparison import TINY, Comparison, tolerance_for
from .network import Network, Parameter

_LARGEST_RATE, _LEAST_MOMENTUM = 1000, 0.3


@dataclass
class Update:
    turn: Turn
    values: Values
    network: Network
    batch_sizes: set[int]

    def compare(self, part: Parameter, true: Array, penalty: float) -> Comparison:
        """The kindest reading of this parameter's change. `true` is its gradient without the L2 penalty."""
        moved, truths = self._moved(part), self._with_penalty(part, true, penalty)
        if not moved.any():
            return Comparison(part.name, moved, truths[0])
        largest = float(np.abs(part.value).max())
        rounding = 4 * np.finfo(np.result_type(part.value, np.float32)).eps * (largest + 1)
        # A right gradient that the program computed, but did not simply subtract, suggests an unknown update rule.
        is_unusual = any(self.computes(one) and not Comparison("", moved, one).agrees for one in truths)
        options = []
        for rate in self._rates_by_path[part.path]:
            own, slack = moved / rate, rounding / rate + 1e-3 * penalty * largest
            decayed = [] if penalty else _with_decay(true, own, part.value)
            decayed = [one for one in decayed if Comparison(part.name, own, one, slack).agrees]
            is_certain = self.computes(own) or not is_unusual
            options += [Comparison(part.name, own, one, slack, is_certain) for one in truths + decayed]
        best = min(options, key=lambda one: (not one.agrees, not self.values.find(one.own), one.difference))
        return best if best.agrees else self._gradient_behind_momentum(part, truths) or best

    def computes(self, gradient: Array) -> bool:
        return self._computed(gradient) is not None

    def _computed(self, true: Array) -> Array | None:
        near = self.values.starting_with(true.flat[0], true.size, tolerance_for(true))
        forms = (form.reshape(true.shape) for _, value in near for form in (value, value.T))
        return next((form for form in forms if Comparison("", form, true).agrees), None)

    def _moved(self, part: Parameter) -> Array:
        return part.value - part.within(self.turn.after).value.astype(float)

    def _with_penalty(self, part: Parameter, true: Array, penalty: float) -> list[Array]:
        """A bias may go unpenalised, even where it is the first or last row of the weights."""
        penalised = true + 2 * penalty * part.value
        if not penalty:
            return [true]
        if not any(part is layer.weights for layer in self.network.layers):
            return [penalised, true]
        ends = [] if any(layer.bias for layer in self.network.layers) else [0, len(true) - 1]
        return [penalised, *(np.where(np.arange(len(true))[:, None] == at, true, penalised) for at in ends)]

    @cached_property
    def _rates_by_path(self) -> dict[str, set[float]]:
        """A lone bias's gradient is a number too, and could pass for its rate. The weights' rate settles that."""
        parts = self.network.parameters
        rates = {part.path: self._rates(part) for part in parts}
        shared = rates[parts[0].path]
        for part in parts:
            own = rates[part.path]
            rates[part.path] = (own & shared if part.value.size == 1 and len(own) == 2 else own) or own or {1.0}
        return rates

    def _rates(self, part: Parameter) -> set[float]:
        """The numbers in the statement that makes the update. One of them is the learning rate."""
        moved = self._moved(part)
        results = [part.value - moved, moved, -moved]
        places = self._places_of([*results, moved.ravel()[:1], -moved.ravel()[:1]], part)
        numbers = {abs(float(one.value.item())) for one in self.values.sized(1) if one.site.place in places}
        variables = [array for array in self.turn.before.values() if array.size == 1]
        per_row = {number * rows for number in numbers for rows in self.batch_sizes}  # as in `step = lr / n`
        numbers |= {rate for rate in per_row if any(same(one, np.array(rate)) for one in variables)}
        own = [abs(one.item()) for one in [*results, part.value]] if moved.size == 1 else []
        rates = {number for number in numbers if 0 < number < _LARGEST_RATE and self.batch_sizes != {number}}
        return {rate for rate in rates if not any(abs(rate - one) <= 1e-9 * one for one in own)}

    def _places_of(self, results: list[Array], part: Parameter) -> set[str]:
        rounding = 1e-6 * float(np.abs(part.value).max()) if part.value.dtype == np.float32 else 1e-13
        return {
            site.place
            for result in results
            for site, value in self.values.starting_with(
                result.flat[0], result.size, rounding + 1e-9 * abs(result.flat[0])
            )
            if any(np.allclose(form.ravel(), result.ravel(), rtol=1e-9, atol=rounding) for form in (value, value.T))
        }

    def _gradient_behind_momentum(self, part: Parameter, truths: list[Array]) -> Comparison | None:
        """Momentum, RMSprop and Adam keep a running average of the gradient or its square, which shows the gradient."""
        before, after = self.turn.before, self.turn.after
        for true in truths:
            if (own := self._computed(true)) is None:
                continue
            for path in (before.keys() & after.keys()) - {part.path}:
                if before[path].size == after[path].size == true.size and before[path].any():
                    old, new = (Parameter(path, true, part.transposed).within(one).value for one in (before, after))
                    if any(self._is_average(old, new, fed) for fed in (own, own**2)):
                        return Comparison(part.name, own, true)
        return None

    def _is_average(self, old: Array, new: Array, fed: Array) -> bool:
        """Whether `new = keep * old + share * fed`, for two numbers that the step used."""
        numbers = {float(one.value.item()) for one in self.values.sized(1)}
        keeps = {number for number in numbers if _LEAST_MOMENTUM <= number < 1}
        if 1 in numbers and fed.size > 1 and (fed >= 0).all() and (new > old).any():  # AdaGrad keeps a plain sum
            keeps.add(1)
        shares, limit = ({1.0} | numbers | {-number for number in numbers}) - {0}, 1e-5 * np.abs(new).max()
        return any(
            abs(new.flat[0] - keep * old.flat[0] - share * fed.flat[0]) <= limit
            and np.abs(new - keep * old - share * fed).max() <= limit
            for keep in keeps
            for share in shares
        )


def _with_decay(true: Array, own: Array, weights: Array) -> list[Array]:
    """Weight decay need not appear in the reported loss. One entry alone could not tell it from a mistake."""
    decay = float(((own - true) * weights).sum() / ((weights**2).sum() + TINY))
    return [true + decay * weights] if weights.size > 1 and 0 < decay < 1 else []
