"""Sets the learner's gradient beside the true one, and names the likely mistake."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array

TINY = 1e-300
"""Added to a divisor that may be zero."""


def tolerance_for(true: Array) -> float:
    """The book's line of 1e-6, and a little for the small number that programs add inside `log`."""
    return 1e-6 + 2e-5 * float(np.abs(true).max())


@dataclass(frozen=True)
class Comparison:
    """The gradient that moved one parameter, beside the true one."""

    name: str
    own: Array
    true: Array
    rounding: float = 0
    is_certain: bool = True
    """False if the update is of a kind that does not show its gradient."""

    @cached_property
    def difference(self) -> float:
        largest = float(np.abs(self.own - self.true).max())
        return np.inf if np.isnan(largest) else largest

    @property
    def agrees(self) -> bool:
        return self.difference <= tolerance_for(self.true) + self.rounding

    @property
    def angle(self) -> float:
        """0 if the two lie along one line, and 1 if they are unrelated."""
        lengths = float(np.linalg.norm(self.own) * np.linalg.norm(self.true))
        return 1 - abs(float((self.own * self.true).sum())) / (lengths + TINY)

    def mistake(self, rows: int) -> str:
        own, true = self.own.ravel(), self.true.ravel()
        if own.size != true.size:
            return f"The gradient needs the shape of `{self.name}` itself. Combine the examples' contributions."
        ratio = float(own @ true / (true @ true + TINY))
        if not own.any():
            return f"`{self.name}` gets no gradient, so it never learns. Check that it is computed and applied."
        if own.size == 1 and not any(np.isclose(ratio, known, rtol=1e-3) for known in (-1, 2, rows, 1 / rows)):
            return f"Derive the gradient of `{self.name}` again: what does each example contribute to it?"
        if np.abs(own - ratio * true).max() > 1e-3 * np.abs(own).max() or abs(ratio - 1) < 1e-3:
            return f"Derive the gradient of `{self.name}` again by the chain rule, and test every entry, not just one."
        if ratio < 0:
            return f"The sign for `{self.name}` is reversed. Check the order of the subtraction, and the update."
        if np.isclose(ratio, rows, rtol=1e-3) or np.isclose(ratio, 1 / rows, rtol=1e-3):
            return f"`{self.name}` is off by the number of rows. Loss and gradient must both be means, or both sums."
        return f"The gradient of `{self.name}` is {ratio:.4g} times the true one. Look for a stray factor or divisor."
