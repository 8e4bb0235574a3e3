"""What a conversation remembers of its last run, paste or error."""

from dataclasses import dataclass

from tutor.capstone.runs.execution import Failure
from tutor.capstone.runs.requests import Request
from tutor.turns import Turn


@dataclass
class LastRun:
    """What "it" means in the next message."""

    turn: Turn | None = None
    request: Request | None = None
    code: str = ""
    awaits_confirmation: bool = False
    stuck: tuple[Failure, str] | None = None
    """An error that got a hint, and the option that it belongs to."""
    is_fresh: bool = True
    """No other reply has come since."""

    @property
    def just_ran(self) -> bool:
        return self.is_fresh and self.request is not None


def last_run(turn: Turn) -> LastRun:
    return turn.conversation.memory.get("run", LastRun())


def remember(turn: Turn, last: LastRun) -> None:
    turn.conversation.memory["run"] = last
