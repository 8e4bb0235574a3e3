"""Works out Q, K and V from the matrices that the learner's attention can reach."""

from collections.abc import Iterator
from itertools import permutations

import numpy as np

from ..arrays import Array
from .calls import role

Projections = tuple[Array, Array, Array]
_MOST_NAMED, _MOST_UNNAMED = 9, 6


def projections(x: Array, held: dict[str, Array]) -> Iterator[Projections]:
    floats = {path: array for path, array in held.items() if array.dtype.kind == "f"}
    biases = {role(path): array.ravel() for path, array in floats.items() if array.ndim == 1 and role(path)}
    matrices = {path: array for path, array in floats.items() if array.ndim == 2}
    stacked_heads = {path: array for path, array in floats.items() if array.ndim == 3 and array.shape[1] == x.shape[1]}
    matrices |= {path: np.hstack(list(array)) for path, array in stacked_heads.items()}
    for stored in (matrices, {path: matrix.T for path, matrix in matrices.items()}):
        fitting = {path: matrix for path, matrix in stored.items() if len(matrix) == x.shape[1]}
        for paths in _assignments(list(fitting)):
            Q, K, V = (x @ fitting[path] + biases.get(role(path), 0) for path in paths)
            if Q.shape == K.shape:
                yield Q, K, V
        for path, fused in fitting.items():
            if fused.shape[1] % 3 == 0 and (len(fitting) < 3 or "qkv" in path.lower()):
                Q, K, V = np.split(x @ fused, 3, axis=1)
                yield Q, K, V


def _assignments(paths: list[str]) -> list[tuple[str, ...]]:
    """Names fix which matrix is which. Without names, any order counts."""
    named = sorted(filter(role, paths), key=lambda path: "w" not in path.lower())
    if set(map(role, named)) == set("qkv"):
        return [three for three in permutations(named[:_MOST_NAMED], 3) if list(map(role, three)) == list("qkv")]
    return list(permutations(paths[:_MOST_UNNAMED], 3))
