"""Finds the steps of the learner's training, and compares each with the gradient of their loss."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..labels import targets_for
from ..running.records import Turn
from ..values import Site, Values
from .comparison import Comparison
from .network import Network
from .objective import Objective
from .recognising import Recogniser, tables
from .updates import Update


class Reading(NamedTuple):
    """How each parameter's gradient compares, if the step was taken on this batch."""

    comparisons: list[Comparison]
    batch: Array

    @property
    def agrees(self) -> bool:
        return bool(self.comparisons) and all(one.agrees for one in self.comparisons)

    def distance(self) -> tuple[int, float, float]:
        wrong = sum(not one.agrees for one in self.comparisons)
        angle = round(sum(one.angle for one in self.comparisons), 6)
        return wrong, angle, sum(one.difference for one in self.comparisons)


@dataclass
class Step:
    """A turn of a loop in which a network was run and its weights then changed."""

    turn: Turn
    values: Values
    network: Network
    batches: list[Array]

    @cached_property
    def update(self) -> Update:
        return Update(self.turn, self.values, self.network, set(map(len, self.batches)))

    @cached_property
    def score_sites(self) -> set[Site]:
        return {one.site for X in self.batches for one in self.values.find_rows(self.network.scores(X))}

    def compare(self, objectives: list[Objective], **mistake: Any) -> Reading:
        """The reading that is kindest to the learner. `mistake` is one that `Network.gradients` can make."""
        arrays = [*self.values.arrays(), *self.turn.before.values()]
        readings = []
        for X in self.batches:
            for targets in targets_for((len(X), self.network.outputs), arrays):
                for objective in objectives:
                    gradients = self.network.gradients(X, targets, objective.kind, **mistake)
                    comparisons = [
                        self.update.compare(part, true * objective.scale(len(X)), objective.penalty)
                        for part, true in zip(self.network.parameters, gradients, strict=True)
                    ]
                    readings.append(Reading(comparisons, X))
                    if readings[-1].agrees:
                        return readings[-1]
        return min(readings, key=Reading.distance, default=Reading([], self.batches[0]))


def step_in(turn: Turn) -> Step | None:
    changed = {path for path, old in turn.before.items() if not np.array_equal(old, turn.after.get(path, old))}
    if not any(turn.before[path].size > 1 for path in changed):
        return None
    # Of two names for the same numbers, the one that changes is the parameter.
    state = dict(sorted(turn.before.items(), key=lambda item: (item[0] not in changed, item[0].endswith("]"))))
    values = Values(turn.seen)
    recogniser = Recogniser(state, values)
    candidates = tables(values.arrays() + [array for array in state.values() if array.ndim == 2])
    found = [(X, network) for X in candidates if (network := recogniser.network_for(X)) and _moves(network, turn)]
    if not found:
        return None

    def likelihood(pair: tuple[Array, Network]) -> tuple[int, ...]:
        """One example times the weights is also the weights times that example, but only the weights move."""
        X, network = pair
        return len(network.layers), -network.outputs, network.layers[0].weights.path in changed, len(X)

    _, network = max(found, key=likelihood)
    if not all(_is_within(other, network) for _, other in found):
        return None  # pieces of a network with a stage that is not known here
    return Step(turn, values, network, [X for X, other in found if _weights_of(other) == _weights_of(network)])


def _moves(network: Network, turn: Turn) -> bool:
    after = network.within(turn.after)
    pairs = zip(network.parameters, after.parameters, strict=True) if after else ()
    return any(not np.allclose(old.value, new.value, rtol=1e-12, atol=1e-14) for old, new in pairs)


def _weights_of(network: Network) -> list[str]:
    return [layer.weights.path for layer in network.layers]


def _is_within(part: Network, whole: Network) -> bool:
    first = part.layers[0].weights.value
    return len(whole.layers) > 1 or first.size == whole.layers[0].weights.value.size or min(first.shape) == 1
