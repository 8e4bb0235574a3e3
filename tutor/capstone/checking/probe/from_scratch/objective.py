"""Works out which loss the learner's program reports, by recomputing it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, distinct
from ..labels import targets_for
from ..running.records import Run, Series
from ..running.rewriting import RESULT_ROLES
from ..values import Site, Values
from .formulas import CROSS_ENTROPY, LOSSES
from .network import Network
from .recognising import passes_like

NAMES_A_LOSS = re.compile(r"loss|cost|bce|nll|entropy|xent|objective|^[LJ]$", re.IGNORECASE)
_CLOSE = 2e-4
_SATURATED = 9
"""Past this loss on one example, the small number that programs add inside `log` changes their result."""


@dataclass(frozen=True)
class Objective:
    kind: str
    summed: bool = False
    factor: float = 1
    penalty: float = 0
    """The loss also holds this times the sum of the squared weights."""

    def scale(self, rows: int) -> float:
        return self.factor * (rows if self.summed else 1)


class _Reading(NamedTuple):
    """One way to read a loss from the program's values."""

    objective: Objective
    loss: float
    squared_weights: list[float]
    is_saturated: bool


def plain_objectives(outputs: int) -> list[Objective]:
    return [
        Objective(kind, summed, factor)
        for kind in LOSSES
        for factor in dict.fromkeys([1, 1 / outputs, *([0.5, 0.5 / outputs] if "squared" in kind else [])])
        for summed in (False, True)
    ]


def named_losses(run: Run) -> list[Series]:
    return [series for site, series in run.series.items() if NAMES_A_LOSS.search(site.name) and series.samples]


def objectives_of(run: Run, network: Network, score_sites: set[Site]) -> list[Objective]:
    """Those that explain one of the program's numbers every time. A returned value outranks a passing one."""
    found: list[Objective] = []
    for role in RESULT_ROLES:
        sites = [site for site, series in run.series.items() if site.role == role and series.first > 0]
        named = [site for site in sites if NAMES_A_LOSS.search(site.name)]
        # A constant, such as the 1e-15 given to `clip`, can equal some loss by chance.
        changing = [site for site in sites if site not in named and run.series[site].last != run.series[site].first]
        for site in named + changing:
            if site in named or not found:
                explained = _explain(run.series[site], network, score_sites)
                if role == "accumulated":  # a running total may hold batch means times the batch size
                    explained += [replace(one, summed=False) for one in explained]
                found += explained
        if found:
            # A penalty may be added after the function has returned.
            later = [site for site in run.series if site.role == "assigned" and NAMES_A_LOSS.search(site.name)]
            found += [one for site in later for one in _explain(run.series[site], network, score_sites) if one.penalty]
            break
    return [one for one in found if one.penalty] or list(dict.fromkeys(found))


def _explain(series: Series, network: Network, score_sites: set[Site]) -> list[Objective]:
    plain = plain_objectives(network.outputs)
    matches, surpluses = [], []
    for number, values in dict(series.samples[::-1]).items():
        readings = list(_readings(values, network, score_sites, plain))
        if readings and all(one.is_saturated for one in readings):
            continue
        matches.append({one.objective for one in readings if abs(number - one.loss) <= 1e-6 + _CLOSE * one.loss})
        surpluses.append(
            [(one.objective, (number - one.loss) / size) for one in readings for size in one.squared_weights if size]
        )
    if len(surpluses) > 1 and (steady := _steady(*surpluses[:2])):
        return steady
    # A single match may be chance: with zero weights, any loss is log 2.
    return [one for one in plain if sum(one in match for match in matches) > len(matches) / 2]


def _steady(later: list[tuple[Objective, float]], earlier: list[tuple[Objective, float]]) -> list[Objective]:
    """An L2 penalty shows as a surplus that stays in proportion to the squared weights."""
    return [
        replace(one, penalty=share)
        for one, share in later
        if share > 1e-6 and any(one == other and abs(share - again) < _CLOSE * share for other, again in earlier)
    ]


def _squared_weights(network: Network) -> list[float]:
    """The sums that an L2 penalty may use: with the biases or without, even where the bias is among the weights."""
    weights = [layer.weights.value for layer in network.layers]
    groups = [weights, [part.value for part in network.parameters]]
    if not any(layer.bias for layer in network.layers):
        groups += [[one[1:] for one in weights], [one[:-1] for one in weights]]
    return [sum(float((one**2).sum()) for one in group) for group in groups]


def _readings(values: Values, network: Network, score_sites: set[Site], plain: list[Objective]) -> Iterator[_Reading]:
    outputs = network.outputs
    passes: list[tuple[Array, list[float]]] = []
    for X, used in passes_like(network, values):
        passes.append((used.scores(X), _squared_weights(used)))
    # Weights that were updated in place no longer give the scores from which the loss was computed.
    for scores in distinct(one.value for one in values.all if one.site in score_sites):
        if scores.size % outputs == 0:
            passes.append(((scores if scores.shape[-1:] == (outputs,) else scores.T).reshape(-1, outputs), []))
    for scores, sizes in passes:
        labels = [one.value for size in {len(scores), scores.size} for one in values.sized(size)]
        for targets in targets_for(scores.shape, labels + ([np.zeros(1), np.ones(1)] if scores.size == 1 else [])):
            losses = {kind: loss(scores.astype(float), targets).sum(axis=1) for kind, loss in LOSSES.items()}
            is_saturated = bool(losses[CROSS_ENTROPY].max() > _SATURATED)
            for one in plain:
                yield _Reading(one, float(losses[one.kind].mean()) * one.scale(len(scores)), sizes, is_saturated)
