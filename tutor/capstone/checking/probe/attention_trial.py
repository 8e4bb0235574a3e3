"""Option D: one call of the learner's attention, compared with the formula."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from .attention_calls import Call, role
from .attention_formula import mistakes, weights_of
from .values import Array, arrays_in

WRONG_OUTPUT = "The weights are right but the output is not. What should the weights multiply?"


@dataclass
class Trial:
    call: Call
    inputs: list[Array]
    results: list[Array]

    @classmethod
    def of(cls, call: Call, length: int, size: float, switches: dict[str, Any]) -> "Trial":
        """`size` is roughly how large the scores get."""
        rng = np.random.default_rng(length)
        given = [call.arguments[name] for name in call.inputs]
        inputs = [rng.normal(size=(length, one.shape[-1])) for one in given]
        trial = cls(call, inputs, [])
        typical = next((float((Q @ K.T).std() / np.sqrt(K.shape[1])) for Q, K, _ in trial.projections()), 1) or 1
        trial.inputs = [one * np.sqrt(size / typical) for one in inputs]
        batched = {
            name: one.reshape((1,) * (old.ndim - 2) + one.shape).copy()
            for name, one, old in zip(call.inputs, trial.inputs, given, strict=True)
        }
        result = call.function(**call.arguments | batched | switches)
        trial.results = [array.reshape(-1, *array.shape[-2:]) for _, array in arrays_in(result) if array.ndim > 1]
        return trial

    def projections(self) -> Iterator[tuple[Array, Array, Array]]:
        """Q, K and V. Names fix which matrix is which; without names, any order counts."""
        if len(self.inputs) == 3:
            yield self.inputs[0], self.inputs[1], self.inputs[2]
            return
        x, held = self.inputs[0], self.call.held()
        floats = {path: array for path, array in held.items() if array.dtype.kind == "f"}
        floats |= {
            path: np.hstack(list(array))
            for path, array in floats.items()
            if array.ndim == 3 and array.shape[1] == x.shape[1]
        }
        biases = {role(path): array.ravel() for path, array in floats.items() if array.ndim == 1 and role(path)}
        for turned in (False, True):
            matrices = {path: array.T if turned else array for path, array in floats.items() if array.ndim == 2}
            fitting = {path: matrix for path, matrix in matrices.items() if len(matrix) == x.shape[1]}
            named = sorted((path for path in fitting if role(path)), key=lambda path: "w" not in path.lower())
            pool = named if {role(path) for path in named} == set("qkv") else list(fitting)[:6]
            for paths in permutations(pool[:9], 3):
                if pool is not named or list(map(role, paths)) == list("qkv"):
                    Q, K, V = (x @ fitting[path] + biases.get(role(path), 0) for path in paths)
                    if Q.shape == K.shape:
                        yield Q, K, V
            for fused in (matrix for matrix in fitting.values() if matrix.shape[1] % 3 == 0 and len(fitting) < 3):
                Q, K, V = np.split(x @ fused, 3, axis=1)
                yield Q, K, V

    def outputs(self) -> list[Array]:
        length = len(self.inputs[0])
        return [array[0] for array in self.results if len(array) == 1 and array.shape[1] == length != array.shape[2]]

    def weights(self) -> list[Array]:
        return [array for array in self.results if array.shape[1:] == (len(self.inputs[0]),) * 2]

    def difference(self, causal: bool) -> float:
        """From the closest right reading, in the output and in the weights if they are returned too."""
        counts = {1, *(int(array) for path, array in self.call.held().items() if "head" in path and array.ndim == 0)}
        counts |= {len(array) for array in self.weights()}
        best = np.inf
        for Q, K, V in self.projections():
            for heads in (count for count in counts if count > 0 and Q.shape[1] % count == V.shape[1] % count == 0):
                parts = [np.split(one, heads, axis=1) for one in (Q, K, V)]
                weights = np.stack([weights_of(q, k, causal) for q, k in zip(*parts[:2], strict=True)])
                output = np.hstack([one @ v for one, v in zip(weights, parts[2], strict=True)])
                own = [_gap(one, weights) for one in self.weights() if one.shape == weights.shape]
                best = min(best, max(self._output_gap(output), min(own, default=0)))
        return best

    def _output_gap(self, output: Array) -> float:
        """An output projection and a residual connection may follow."""
        later = [
            one
            for path, one in self.call.held().items()
            if one.ndim == 2 and len(one) == output.shape[1] and not role(path)
        ]
        forms = [output, *(output @ matrix for matrix in later)]
        forms += [form + self.inputs[0] for form in forms if form.shape == self.inputs[0].shape]
        return min(
            (_gap(own, form) for own in self.outputs() for form in forms if own.shape == form.shape), default=np.inf
        )

    def hint(self, causal: bool) -> str:
        for Q, K, V in self.projections():
            for hint, weights in mistakes(Q, K, self.inputs[0].shape[1], causal):
                if self._output_gap(weights @ V) < 1e-6:
                    return hint
            if any(_gap(one[0], weights_of(Q, K, causal)) < 1e-6 for one in self.weights()):
                return WRONG_OUTPUT
        return ""


def _gap(own: Array, true: Array) -> float:
    allowance = 1000 if own.dtype == np.float32 else 1
    return float(np.nan_to_num(np.abs(own - true).max() / max(1, np.abs(true).max()) / allowance, nan=np.inf))
