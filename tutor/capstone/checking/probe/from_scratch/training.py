"""Finds the loops in which the learner's program trained a network."""

from dataclasses import dataclass
from functools import cached_property

from ..running.records import Run
from .network import Network
from .objective import Objective, objectives_of, plain_objectives
from .steps import Reading, Step, step_in


@dataclass
class Training:
    run: Run
    steps: list[Step]

    @property
    def network(self) -> Network:
        return self.steps[-1].network

    @cached_property
    def objectives(self) -> list[Objective]:
        """The losses that explain the number which the program reports. Empty if it reports none that is known."""
        return objectives_of(self.run, self.network, {site for step in self.steps for site in step.score_sites})

    @cached_property
    def readings(self) -> list[Reading]:
        objectives = self.objectives or plain_objectives(self.network.outputs)
        return [step.compare(objectives) for step in self.steps]

    def first(self) -> Network:
        states = (turn.before for turn in self.run.turns if turn.loops == self.steps[0].turn.loops)
        return self.network.within(next(states)) or self.steps[0].network

    def last(self) -> Network | None:
        return self.network.within(self.run.end)


def _paths(step: Step) -> list[str]:
    return [part.path for part in step.network.parameters]


def trainings_in(runs: list[Run]) -> list[Training]:
    trainings = []
    for run in runs:
        steps = _innermost_steps(run)
        # While a bias is still zero, any other zero can be taken for it. The last step tells them apart.
        alike = [step for step in steps if _paths(step) == _paths(steps[-1])]
        if len(alike) > 1:
            trainings.append(Training(run, alike))
    return trainings


def _innermost_steps(run: Run) -> list[Step]:
    """From the innermost loop that runs the whole network: a loop around it takes many steps in each turn."""
    found: list[Step] = []
    for loops in sorted(dict.fromkeys(turn.loops for turn in run.turns), key=len, reverse=True):
        turns = [turn for turn in run.turns if turn.loops == loops]
        if found:  # a loop over the layers shows one of them, which can look like a network
            last = step_in(turns[-1])
            if not last or len(last.network.layers) <= len(found[-1].network.layers):
                continue
        steps = [step for turn in turns if (step := step_in(turn))]
        found = steps if len(steps) > 1 else found
    return found
