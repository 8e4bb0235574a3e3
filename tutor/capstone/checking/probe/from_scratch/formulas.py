"""The activations and losses that the probe knows. Each also takes complex numbers, for `NUDGE`."""

from collections.abc import Callable

import numpy as np

from ..arrays import Array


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

NUDGE = 1e-20j
"""A finite difference with an imaginary step subtracts nothing, so it has no rounding error."""
