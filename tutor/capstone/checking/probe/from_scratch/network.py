"""The learner's network, rebuilt so that its loss and gradients can be computed independently."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array
from ..running.variables import State
from .formulas import ACTIVATIONS, LOSSES, NO_ACTIVATION, NUDGE


@dataclass(frozen=True)
class Parameter:
    path: str
    value: Array
    """Weights as (inputs, outputs), and a bias as (1, outputs)."""
    transposed: bool = False

    @property
    def name(self) -> str:
        return self.path.partition(":")[2].removeprefix("self.")

    def within(self, state: State) -> "Parameter":
        stored = state[self.path]
        stored = stored.T if self.transposed else stored
        return replace(self, value=stored.reshape(self.value.shape))


@dataclass(frozen=True)
class Layer:
    weights: Parameter
    bias: Parameter | None
    activation: str = NO_ACTIVATION
    """Applied to what comes in."""
    ones_at: int | None = None
    """Where a column of ones joins the input, if the bias is a row of the weights."""

    def inputs(self, z: Array) -> Array:
        inputs = ACTIVATIONS[self.activation](z)
        return inputs if self.ones_at is None else np.insert(inputs, self.ones_at, 1, axis=1)


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]

    @property
    def parameters(self) -> list[Parameter]:
        return [part for layer in self.layers for part in (layer.weights, layer.bias) if part]

    @property
    def inputs(self) -> int:
        return len(self.layers[0].weights.value)

    @property
    def outputs(self) -> int:
        return self.layers[-1].weights.value.shape[1]

    @property
    def is_linear(self) -> bool:
        return all(layer.activation == NO_ACTIVATION for layer in self.layers)

    def within(self, state: State) -> "Network | None":
        """The same network at another moment."""
        if any(part.path not in state or state[part.path].size != part.value.size for part in self.parameters):
            return None
        return Network(
            tuple(
                replace(layer, weights=layer.weights.within(state), bias=layer.bias and layer.bias.within(state))
                for layer in self.layers
            )
        )

    def stages(self, X: Array) -> list[Array]:
        """The input, and then each layer's output before its activation."""
        stages = [X.astype(float, copy=False)]
        for layer in self.layers:
            stages.append(layer.inputs(stages[-1]) @ layer.weights.value + (layer.bias.value if layer.bias else 0))
        return stages

    def scores(self, X: Array) -> Array:
        return self.stages(X)[-1]

    def predict(self, X: Array) -> Array:
        scores = self.scores(X)
        return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0).astype(int)

    def loss(self, X: Array, targets: Array, kind: str) -> float:
        return float(LOSSES[kind](self.scores(X), targets).sum(axis=1).mean())

    def gradients(
        self, X: Array, targets: Array, kind: str, skip_activation: bool = False, back_through: "Network | None" = None
    ) -> list[Array]:
        """Of the mean loss, for each parameter: finite differences of each stage, joined by the chain rule.

        The last two arguments make a common mistake on purpose, so that it can be named.
        """
        *inputs, scores = self.stages(X)
        nudges = np.eye(scores.shape[1]) * NUDGE
        slopes = [LOSSES[kind](scores + nudge, targets).sum(axis=1).imag / NUDGE.imag for nudge in nudges]
        back = np.stack(slopes, axis=1) / len(X)
        gradients: list[Array] = []
        for layer, z in zip((back_through or self).layers[::-1], inputs[::-1], strict=True):
            gradients[:0] = [layer.inputs(z).T @ back, *([back.sum(axis=0, keepdims=True)] if layer.bias else [])]
            back = back @ layer.weights.value.T
            back = back if layer.ones_at is None else np.delete(back, layer.ones_at, axis=1)
            if not skip_activation:
                back = back * ACTIVATIONS[layer.activation](z + NUDGE).imag / NUDGE.imag
        return gradients
