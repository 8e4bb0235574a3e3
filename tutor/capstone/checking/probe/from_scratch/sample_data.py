"""Starts the training of code that defines it but never calls it."""

import re
from contextlib import suppress
from itertools import product

import numpy as np

from ..calling import call, meaning, methods_of, parameters_of
from ..running.program import Program

_TRAINS = re.compile("fit|train(?!_test|_step)|gradient_descent")
_ROWS = 120


def train_on_sample_data(program: Program) -> None:
    """The data are two moons. The watcher sees the loop as it would any other."""
    rng, runs = np.random.default_rng(0), program.watcher.runs
    y, angle = np.arange(_ROWS) % 2, rng.uniform(0, np.pi, _ROWS)
    X = np.stack([np.cos(angle) + y, np.sin(angle) * (1 - 2 * y)], axis=1) + rng.normal(size=(_ROWS, 2)) * 0.1
    sizes = {"width": 2, "hidden": 8, "outputs": 1, "seed": 0, "rng": rng, "rate": 0.5, "epochs": 500, "penalty": 0.01}
    earlier = len(runs)
    for labels, owner in product((y[:, None], y), [None, *program.classes()]):
        offered = {**sizes, "x": X, "y": labels, "w": np.zeros(2), "b": 0.0}
        with suppress(Exception):
            functions = methods_of(call(owner, offered)) if owner else program.functions()
            train = next(one for one in functions if _TRAINS.match(one.__name__))
            unknown = [one.name for one in parameters_of(train)[:2] if meaning(one.name) not in offered]
            call(train, offered | dict(zip(unknown, (X, labels), strict=False)))
            shapes = {array.shape for run in runs[earlier:] for turn in run.turns for _, array in turn.seen}
            if (_ROWS, _ROWS) not in shapes:  # what labels of the wrong shape broadcast to
                return
        del runs[earlier:]
