"""Works out which loss the learner's program reports, by recomputing it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .network import LOSSES, Network, passes_like, targets_for
from .rewriting import RESULT_ROLES, Site
from .values import Array, Values
from .watching import Run, Series

NAMES_A_LOSS = re.compile(r"loss|cost|bce|nll|entropy|xent|objective|^[LJ]$", re.IGNORECASE)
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
        for site in named + [site for site in sites if site not in named and run.series[site].count > 1]:
            if site in named or not found:
                explained = _explain(run.series[site], network, score_sites)
                if role == "accumulated":  # a running total may hold batch means times the batch size
                    explained += [Objective(one.kind, False, one.factor, one.penalty) for one in explained]
                found += explained
        if found:
            # A penalty may be added after the function has returned.
            later = [site for site in run.series if site.role == "assigned" and NAMES_A_LOSS.search(site.name)]
            found += [one for site in later for one in _explain(run.series[site], network, score_sites) if one.penalty]
            break
    return [one for one in found if one.penalty] or list(dict.fromkeys(found))


def _explain(series: Series, network: Network, score_sites: set[Site]) -> list[Objective]:
    plain = plain_objectives(network.layers[-1].weights.value.shape[1])
    matches, surpluses = [], []
    for number, values in dict(series.samples[::-1]).items():
        readings = list(_readings(values, network, score_sites, plain))
        if all(worst > _SATURATED for *_, worst in readings) and readings:
            continue
        matches.append({one for one, loss, _, _ in readings if abs(number - loss) <= 1e-6 + 2e-4 * loss})
        surpluses.append([(one, (number - loss) / size) for one, loss, sizes, _ in readings for size in sizes if size])
    if len(surpluses) > 1 and (steady := _steady(*surpluses[:2])):
        return steady
    # A single match may be chance: with zero weights, any loss is log 2.
    return [one for one in plain if sum(one in match for match in matches) > len(matches) / 2]


def _steady(later: list[tuple[Objective, float]], earlier: list[tuple[Objective, float]]) -> list[Objective]:
    """An L2 penalty shows as a surplus that stays in proportion to the squared weights."""
    return [
        Objective(one.kind, one.summed, one.factor, share)
        for one, share in later
        if share > 1e-6 and any(one == other and abs(share - again) < 2e-4 * share for other, again in earlier)
    ]


def _readings(
    values: Values, network: Network, score_sites: set[Site], plain: list[Objective]
) -> Iterator[tuple[Objective, float, list[float], float]]:
    """Each way to read a loss from these values: (objective, loss, sums of squared weights, worst example's loss)."""
    outputs = network.layers[-1].weights.value.shape[1]
    passes: list[tuple[Array, list[float]]] = []
    for X, used in passes_like(network, values):
        groups = ([layer.weights for layer in used.layers], used.parameters)
        passes.append((used.stages(X)[-1], [sum(float((part.value**2).sum()) for part in group) for group in groups]))
    # Weights that were updated in place no longer give the scores from which the loss was computed.
    for site, scores in values.all:
        if site in score_sites and scores.size % outputs == 0:
            passes.append(((scores if scores.shape[-1:] == (outputs,) else scores.T).reshape(-1, outputs), []))
    for scores, sizes in passes:
        labels = [one.value for size in {len(scores), scores.size} for one in values.sized(size)]
        for targets in targets_for(scores, labels + ([np.zeros(1), np.ones(1)] if scores.size == 1 else [])):
            losses = {kind: loss(scores.astype(float), targets).sum(axis=1) for kind, loss in LOSSES.items()}
            worst = float(losses["cross-entropy"].max())
            for one in plain:
                yield one, float(losses[one.kind].mean()) * one.scale(len(scores)), sizes, worst
