"""What the probe concludes about correctness."""

from typing import NamedTuple


class Verdict(NamedTuple):
    status: str
    """As in the report, or "missing" if there was nothing to judge."""
    measured: str
    fix: str = ""

    def adding(self, sentence: str) -> "Verdict":
        return self._replace(measured=f"{self.measured} {sentence}")
