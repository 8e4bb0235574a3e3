"""What the probe concludes about correctness."""

from typing import NamedTuple


class Verdict(NamedTuple):
    status: str
    measured: str
    fix: str = ""
