"""Recognises the network that a program computes, from its values alone, and recomputes it independently."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from .values import Array, Values, distinct, same
from .watching import State


def sigmoid(z: Array) -> Array:
    return (1 + np.tanh(z / 2)) / 2


def softplus(z: Array) -> Array:
    positive = np.where(z.real > 0, z, 0)
    return positive + np.log(1 + np.exp(z - 2 * positive))


def log_softmax(z: Array) -> Array:
    z = z - z.real.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))


def _leaky(slope: float) -> Callable[[Array], Array]:
    return lambda z: np.where(z.real > 0, z, slope * z)


NO_ACTIVATION = "no activation"
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "ReLU": _leaky(0),
    "tanh": np.tanh,
    "sigmoid": sigmoid,
    **{f"leaky ReLU ({slope})": _leaky(slope) for slope in (0.01, 0.02, 0.05, 0.1, 0.2, 0.3)},
    "ELU": lambda z: np.where(z.real > 0, z, np.exp(z) - 1),
    "softplus": softplus,
    "SiLU": lambda z: z * sigmoid(z),
    "GELU": lambda z: z / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))),
    NO_ACTIVATION: lambda z: z,
}

CROSS_ENTROPY = "cross-entropy"
LOSSES: dict[str, Callable[[Array, Array], Array]] = {
    CROSS_ENTROPY: lambda z, y: softplus(z) - y * z if z.shape[1] == 1 else -y * log_softmax(z),
    "cross-entropy for each output": lambda z, y: softplus(z) - y * z,
    "squared error": lambda z, y: (sigmoid(z) - y) ** 2,
    "squared error of raw scores": lambda z, y: (z - y) ** 2,
    "squared error of tanh": lambda z, y: (np.tanh(z) - (2 * y - 1)) ** 2,
}
"""Each takes raw scores and 0/1 targets of one shape. Summing a row of the result gives that example's loss."""

_NUDGE = 1e-20j
"""A finite difference with an imaginary step subtracts nothing, so it has no rounding error."""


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
        return _with_ones(ACTIVATIONS[self.activation](z), self.ones_at)


@dataclass(frozen=True)
class Network:
    layers: tuple[Layer, ...]

    @property
    def parameters(self) -> list[Parameter]:
        return [part for layer in self.layers for part in (layer.weights, layer.bias) if part]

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
        stages = [X.astype(float)]
        for layer in self.layers:
            stages.append(layer.inputs(stages[-1]) @ layer.weights.value + (layer.bias.value if layer.bias else 0))
        return stages

    def predict(self, X: Array, threshold: float = 0) -> Array:
        scores = self.stages(X)[-1]
        return scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > threshold).astype(int)

    def loss(self, X: Array, targets: Array, kind: str) -> float:
        return float(LOSSES[kind](self.stages(X)[-1], targets).sum(axis=1).mean())

    def gradients(
        self, X: Array, targets: Array, kind: str, skip_activation: bool = False, back_through: "Network | None" = None
    ) -> list[Array]:
        """Of the mean loss, for each parameter: finite differences of each stage, joined by the chain rule.

        The last two arguments make a common mistake on purpose, so that it can be named.
        """
        *inputs, scores = self.stages(X)
        nudges = np.eye(scores.shape[1]) * _NUDGE
        slopes = [LOSSES[kind](scores + nudge, targets).sum(axis=1).imag / _NUDGE.imag for nudge in nudges]
        back = np.stack(slopes, axis=1) / len(X)
        gradients: list[Array] = []
        for layer, z in zip((back_through or self).layers[::-1], inputs[::-1], strict=True):
            gradients[:0] = [layer.inputs(z).T @ back, *([back.sum(axis=0, keepdims=True)] if layer.bias else [])]
            back = back @ layer.weights.value.T
            back = back if layer.ones_at is None else np.delete(back, layer.ones_at, axis=1)
            if not skip_activation:
                back = back * ACTIVATIONS[layer.activation](z + _NUDGE).imag / _NUDGE.imag
        return gradients


def _with_ones(inputs: Array, at: int | None) -> Array:
    return inputs if at is None else np.insert(inputs, at, 1, axis=1)


def tables(arrays: list[Array], width: int | None = None) -> list[Array]:
    """Each array as it could be a batch of examples, one in each row."""
    flat = [array.reshape(1, -1) for array in arrays if array.ndim == 1]
    square = [form for array in arrays if array.ndim == 2 for form in (array, array.T)]
    return distinct(table for table in square + flat if 1 < table.shape[1] <= 1024 and width in (None, table.shape[1]))


def targets_for(scores: Array, arrays: list[Array]) -> list[Array]:
    """Each array that could be these rows' labels, as 0/1 targets of the same shape as the scores."""
    rows, outputs = scores.shape
    found = []
    for array in arrays:
        if array.size in (rows, scores.size) and (array == array.astype(int)).all():
            labels = array.astype(int)
            if labels.size == scores.size and np.abs(labels).max() <= 1:
                found.append((labels.T if labels.shape != scores.shape else labels).reshape(scores.shape) > 0)
            elif labels.size == rows and 0 <= labels.min() <= labels.max() < outputs > 1:
                found.append(np.eye(outputs)[labels.ravel()])
    return distinct(targets.astype(float) for targets in found)


def passes_like(network: Network, values: Values) -> Iterator[tuple[Array, Network]]:
    """Each table that the program put through a network of this design, newest first, with the weights it used."""
    state = {f"{number}:{one.site.name}": one.value for number, one in reversed(list(enumerate(values.all)))}
    floats = list(state.values())
    sizes = {part.value.size for part in network.parameters}
    state = {path: array for path, array in state.items() if array.size in sizes}
    state = dict(list({(array.shape, array.tobytes()): (path, array) for path, array in state.items()}.values()))
    for X in tables(floats, len(network.layers[0].weights.value)):
        found = recognise(X, state, values)
        if found and len(found.layers) == len(network.layers):
            yield X, found


def recognise(X: Array, state: State, values: Values) -> Network | None:
    """The longest chain of layers, made of arrays in `state`, whose outputs for X the program computed."""
    layers: list[Layer] = []
    while len(layers) < 6:
        z = Network(tuple(layers)).stages(X)[-1]
        used = [layer.weights.value for layer in layers]
        found = (
            layer
            for activation in (ACTIVATIONS if layers else [NO_ACTIVATION])
            for layer in _layers(z, activation, [None, 0, z.shape[1]] if layers else [None], state, values)
            if not any(same(layer.weights.value, weights) for weights in used)
        )
        if z.shape[1] == 1 or not (layer := next(found, None)):
            break
        layers.append(layer)
    return Network(tuple(layers)) if layers else None


def _layers(z: Array, activation: str, places: list[int | None], state: State, values: Values) -> Iterator[Layer]:
    for ones_at in places:
        if options := _weights(z.shape[1] + (ones_at is not None), state):
            inputs = _with_ones(ACTIVATIONS[activation](z), ones_at)
            for weights in options:
                if values.sized(len(z) * weights.value.shape[1]) or values.sized(weights.value.shape[1]):
                    product = inputs @ weights.value
                    product = product.astype(np.float32) if weights.value.dtype == np.float32 else product
                    if values.find_rows(product):
                        yield Layer(weights, _bias(product, state, values), activation, ones_at)


def _weights(inputs: int, state: State) -> list[Parameter]:
    floats = [(path, array) for path, array in state.items() if array.dtype.kind == "f" and array.ndim in (1, 2)]
    options = [Parameter(path, array.reshape(inputs, -1)) for path, array in floats if len(array) == inputs]
    options += [Parameter(path, array.T, True) for path, array in floats if array.shape[1:] == (inputs,)]
    return list({(option.value.tobytes(), option.transposed): option for option in options[::-1]}.values())[::-1]


def _bias(product: Array, state: State, values: Values) -> Parameter | None:
    places = {one.site.place for one in values.find_rows(product)}
    for site, addend in values.sized(product.shape[1]):
        plausible = site.role == "addend" and (addend.any() or site.place in places)
        if plausible and values.find_rows(product + addend.reshape(1, -1)):
            paths = [path for path, array in state.items() if array.size == addend.size and same(array, addend)]
            paths = [path for path in paths if "[" in site.name or not path.endswith("]")]
            if paths and (site.place in places or np.abs(addend).max() > 1e-6):
                column = state[paths[0]].ndim == 2 and len(state[paths[0]]) > 1
                return Parameter(paths[0], addend.reshape(1, -1), column)
    return None
