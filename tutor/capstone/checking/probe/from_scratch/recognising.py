"""Recognises the network that a program computes, from its values alone."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Array, distinct, identity, same
from ..running.variables import State
from ..values import Seen, Values
from .formulas import ACTIVATIONS, NO_ACTIVATION
from .network import Layer, Network, Parameter

_MOST_FEATURES, _MOST_LAYERS = 1024, 6
_BIAS_SHOWS = 1e-6
"""A smaller bias changes a sum so little that any number would pass for it."""


def tables(arrays: list[Array], width: int | None = None) -> list[Array]:
    """Each array as it could be a batch of examples, one in each row."""
    flat = [array.reshape(1, -1) for array in arrays if array.ndim == 1]
    square = [form for array in arrays if array.ndim == 2 for form in (array, array.T)]
    return distinct(X for X in square + flat if 1 < X.shape[1] <= _MOST_FEATURES and width in (None, X.shape[1]))


def passes_like(network: Network, values: Values) -> Iterator[tuple[Array, Network]]:
    """Each table that the program put through a network of this design, newest first, with the weights it used."""
    sizes = {part.value.size for part in network.parameters}
    newest_first = values.all[::-1]
    fitting = {identity(one.value): one for one in newest_first if one.value.size in sizes}
    recogniser = Recogniser({f"{at}:{one.site.name}": one.value for at, one in enumerate(fitting.values())}, values)
    for X in tables([one.value for one in newest_first], network.inputs):
        found = recogniser.network_for(X)
        if found and len(found.layers) == len(network.layers):
            yield X, found


class Recogniser:
    """Builds layers from the arrays in `state`, and keeps those whose outputs are among `values`."""

    def __init__(self, state: State, values: Values) -> None:
        self._state, self._values = state, values
        self._weights_by_inputs: dict[int, list[Parameter]] = {}

    def network_for(self, X: Array) -> Network | None:
        """The longest chain of layers whose outputs for X the program computed."""
        layers: list[Layer] = []
        z = X
        while len(layers) < _MOST_LAYERS and z.shape[1] > 1 and (layer := next(self._layers_after(layers, z), None)):
            layers.append(layer)
            z = Network((layer,)).scores(z)
        return Network(tuple(layers)) if layers else None

    def _layers_after(self, earlier: list[Layer], z: Array) -> Iterator[Layer]:
        places = [None, 0, z.shape[1]] if earlier else [None]
        for activation in ACTIVATIONS if earlier else [NO_ACTIVATION]:
            for ones_at in places:
                for weights in self._weights(z.shape[1] + (ones_at is not None)):
                    layer = Layer(weights, None, activation, ones_at)
                    if self._might_compute(layer, z) and not any(
                        same(weights.value, one.weights.value) for one in earlier
                    ):
                        product = layer.inputs(z.astype(float, copy=False)) @ weights.value
                        product = product.astype(np.float32) if weights.value.dtype == np.float32 else product
                        if found := self._find(product):
                            yield Layer(weights, self._bias(product, found), activation, ones_at)

    def _might_compute(self, layer: Layer, z: Array) -> bool:
        """Tries the first row alone, since nearly every guess is wrong and a whole product is slow."""
        outputs = layer.weights.value.shape[1]
        sizes = [size for size in {len(z) * outputs, outputs} if self._values.sized(size)]
        if not sizes:
            return False
        terms = layer.inputs(z[:1].astype(float))[0] * layer.weights.value[:, 0]
        first, tolerance = terms.sum(), 1e-4 * np.abs(terms).sum() + 1e-6
        return any(self._values.starting_with(sign * first, size, tolerance) for size in sizes for sign in (1, -1))

    def _find(self, z: Array) -> list[Seen]:
        """`exp(-X @ w - b)` computes only the negative."""
        return self._values.find_rows(z) or self._values.find_rows(-z)

    def _weights(self, inputs: int) -> list[Parameter]:
        if inputs not in self._weights_by_inputs:
            floats = {path: one for path, one in self._state.items() if one.dtype.kind == "f" and one.ndim in (1, 2)}
            options = [Parameter(path, one.reshape(inputs, -1)) for path, one in floats.items() if len(one) == inputs]
            options += [Parameter(path, one.T, True) for path, one in floats.items() if one.shape[1:] == (inputs,)]
            firsts: dict[object, Parameter] = {}
            for option in options:
                firsts.setdefault((identity(option.value), option.transposed), option)
            self._weights_by_inputs[inputs] = list(firsts.values())
        return self._weights_by_inputs[inputs]

    def _bias(self, product: Array, computed: list[Seen]) -> Parameter | None:
        places = {one.site.place for one in computed}
        for site, addend in self._values.sized(product.shape[1]):
            could_be = site.role == "addend" and (site.place in places or np.abs(addend).max() > _BIAS_SHOWS)
            if could_be and self._find(product + addend.reshape(1, -1)):
                for path, array in self._state.items():
                    if ("[" in site.name or not path.endswith("]")) and same(array, addend):
                        return Parameter(path, addend.reshape(1, -1), transposed=array.ndim == 2 and len(array) > 1)
        return None
