"""One call of the learner's attention, compared with the formula."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..arrays import Array, arrays_in, distinct
from ..running.watching import Watcher
from ..values import Values
from .calls import Call, role
from .formula import EACH_STAGE, WRONG_OUTPUT, mistakes, weights_of
from .projections import Projections, projections

LINE = 1e-6
_MOST_HEADS = 16


@dataclass
class Trial:
    call: Call
    inputs: list[Array]
    results: list[Array]
    inside: Values
    """What the call computed on its way."""
    held: dict[str, Array]

    @classmethod
    def of(cls, call: Call, length: int, size: float, switches: dict[str, Any], watcher: Watcher) -> "Trial":
        """`size` is roughly how large the scores get."""
        rng = np.random.default_rng(length)
        inputs = [rng.normal(size=(length, call.arguments[name].shape[-1])) for name in call.inputs]
        spreads = (float((Q @ K.T).std() / np.sqrt(K.shape[1])) for Q, K, _ in _projections(inputs, call.held()))
        scale = np.sqrt(size / (next(spreads, 1) or 1))
        inputs = [one * scale for one in inputs]
        batched = {
            name: np.array(one, ndmin=call.arguments[name].ndim) for name, one in zip(call.inputs, inputs, strict=True)
        }
        with watcher.recording() as seen:
            result = call.function(**call.arguments | batched | switches)
        results = [array.reshape(-1, *array.shape[-2:]) for _, array in arrays_in(result) if array.ndim > 1]
        return cls(call, inputs, results, Values(seen), call.held())

    def could_be_attention(self) -> bool:
        return bool(self._outputs()) and next(_projections(self.inputs, self.held), None) is not None

    def difference(self, causal: bool) -> float:
        """From the closest right reading, in the output and in the weights if they are returned too."""
        best = np.inf
        for weights, output in self._right_results(self.inputs, causal):
            own = [_gap(one, weights) for one in self._weights() if one.shape == weights.shape]
            best = min(best, max(self._output_gap(output), min(own, default=0)))
            if best <= LINE:
                break
        return best

    def is_right_inside(self, causal: bool) -> bool:
        """Whether right attention is one stage of the call, perhaps after positions are added or rows normalised."""
        shape = self.inputs[0].shape
        stages = distinct(
            one.value.reshape(shape) for one in self.inside.sized(self.inputs[0].size) if one.value.shape[-2:] == shape
        )
        for inputs in [[x] for x in stages] if len(self.inputs) == 1 else [self.inputs]:
            if any(self.inside.find(output) for _, output in self._right_results(inputs, causal)):
                return True
        return False

    def hint(self, causal: bool) -> str:
        for Q, K, V in _projections(self.inputs, self.held):
            for hint, weights in mistakes(Q, K, self.inputs[0].shape[1], causal):
                if self._output_gap(weights @ V) < LINE:
                    return hint
            if any(_gap(one[0], weights_of(Q, K, causal)) < LINE for one in self._weights()):
                return WRONG_OUTPUT
        return ""

    def general_hint(self) -> str:
        """For a mistake that has no name."""
        if self._weights() and not any(np.allclose(one.sum(axis=-1), 1) for one in self._weights()):
            return "The rows of the weights do not sum to 1. Check the axis of the softmax's sum, and `keepdims`."
        return EACH_STAGE

    def _right_results(self, inputs: list[Array], causal: bool) -> Iterator[tuple[Array, Array]]:
        """The weights and the output, for each number of heads that the widths allow."""
        for Q, K, V in _projections(inputs, self.held):
            for heads in (
                count for count in range(1, _MOST_HEADS + 1) if Q.shape[1] % count == V.shape[1] % count == 0
            ):
                queries, keys, values = (np.split(one, heads, axis=1) for one in (Q, K, V))
                weights = np.stack([weights_of(q, k, causal) for q, k in zip(queries, keys, strict=True)])
                yield weights, np.hstack([one @ v for one, v in zip(weights, values, strict=True)])

    def _outputs(self) -> list[Array]:
        length = len(self.inputs[0])
        return [array[0] for array in self.results if len(array) == 1 and array.shape[1] == length != array.shape[2]]

    def _weights(self) -> list[Array]:
        return [array for array in self.results if array.shape[1:] == (len(self.inputs[0]),) * 2]

    def _output_gap(self, output: Array) -> float:
        """An output projection, its bias and a residual connection may follow."""
        others = [array for path, array in self.held.items() if not role(path)]
        forms = [output, *(output @ one for one in others if one.ndim == 2 and len(one) == output.shape[1])]
        forms += [form + one for form in forms for one in others if one.shape == form.shape[1:]]
        forms += [form + self.inputs[0] for form in forms if form.shape == self.inputs[0].shape]
        gaps = (_gap(own, form) for own in self._outputs() for form in forms if own.shape == form.shape)
        return min(gaps, default=np.inf)


def _projections(inputs: list[Array], held: dict[str, Array]) -> Iterator[Projections]:
    return iter([(inputs[0], inputs[1], inputs[2])]) if len(inputs) == 3 else projections(inputs[0], held)


def _gap(own: Array, true: Array) -> float:
    allowance = 1000 if own.dtype == np.float32 else 1
    return float(np.nan_to_num(np.abs(own - true).max() / max(1, np.abs(true).max()) / allowance, nan=np.inf))
