"""Each option's pass lines, from its "Expect" and the acceptance table, beside what a run measured."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

MNIST = "MNIST"
STAND_IN = "scikit-learn's digits (a stand-in)"


@dataclass(frozen=True)
class Check:
    name: str
    pass_line: str
    value: float | list[int]
    shown: str
    passed: bool

    def as_json(self) -> dict[str, Any]:
        value = None if isinstance(self.value, float) and not math.isfinite(self.value) else self.value
        return {"name": self.name, "pass_line": self.pass_line, "value": value, "passed": self.passed}


def check_option(option: str, measured: dict[str, Any], data: str) -> list[Check]:
    match option:
        case "A":
            return [*_logistic_regression(measured), _baseline(measured)]
        case "B":
            return [_loss_falls(measured, by=0.5), _accuracy_above(0.9, measured), _baseline(measured)]
        case "C":
            return list(_cnn(measured, data))
        case "D":
            return list(_attention(measured))
    return []


def _logistic_regression(measured: dict[str, Any]) -> Iterator[Check]:
    difference, mine, theirs = measured["difference"], measured["accuracy"], measured["sklearn"]
    yield Check("Gradient check", "difference < 1e-6", difference, f"{difference:.1e}", difference < 1e-6)
    yield _loss_falls(measured, by=0)
    yield _accuracy_above(0.95, measured)
    gap = round(100 * abs(mine - theirs), 9)
    shown = f"{gap:.1f} points ({mine:.1%} against {theirs:.1%})"
    yield Check("Gap to scikit-learn", "within 3 percentage points", gap, shown, gap <= 3)


def _cnn(measured: dict[str, Any], data: str) -> Iterator[Check]:
    shape, accuracy = measured["output_shape"], measured["accuracy"]
    yield Check("Shape check", "output is (B, 10)", shape, f"{tuple(shape)} for B = 4", shape == [4, 10])
    yield _baseline(measured)
    name, target = ("Test accuracy", 0.98) if data == MNIST else ("Test accuracy on the stand-in", 0.95)
    yield Check(
        name, f"at least {target:.0%} (my line, not the book's)", accuracy, f"{accuracy:.2%}", accuracy >= target
    )


def _attention(measured: dict[str, Any]) -> Iterator[Check]:
    error, above = measured["row_error"], measured["above_diagonal"]
    yield Check("Attention rows", "rows sum to 1 within 1e-6", error, f"off by at most {error:.1e}", error <= 1e-6)
    yield Check("Causal mask", "the upper triangle is 0", above, f"its largest value is {above:g}", above == 0)


def _loss_falls(measured: dict[str, Any], by: float) -> Check:
    first, last = measured["losses"][0], measured["losses"][-1]
    fall = 1 - last / first if first else math.nan
    change = f" ({'down' if fall >= 0 else 'up'} {abs(fall):.0%})" if math.isfinite(fall) else ""
    pass_line = f"falls by at least {by:.0%}" if by else "falls"
    return Check("Loss", pass_line, fall, f"{first:.4f} → {last:.4f}{change}", fall > 0 and fall >= by)


def _accuracy_above(line: float, measured: dict[str, Any]) -> Check:
    accuracy = measured["accuracy"]
    return Check("Test accuracy", f"above {line:.0%}", accuracy, f"{accuracy:.1%}", accuracy > line)


def _baseline(measured: dict[str, Any]) -> Check:
    accuracy, majority = measured["accuracy"], measured["majority"]
    shown = f"{accuracy:.1%} against {majority:.1%}"
    return Check("Baseline", "beats the majority class", accuracy - majority, shown, accuracy > majority)
