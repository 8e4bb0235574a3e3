"""Language models that write: a local Hugging Face model, or an OpenAI-compatible server."""

from collections.abc import Generator
from threading import Event
from typing import Protocol

from tutor.config import Settings
from tutor.models.adapters import current_adapter
from tutor.records import Report

MAX_NEW_TOKENS = 128
Messages = list[dict[str, str]]


class Writer(Protocol):
    def write(self, messages: Messages, stop: Event) -> Generator[str, None, None]:
        """Yields text as it is written. Setting `stop` or closing the generator ends the work."""


def load_writer(settings: Settings, report: Report) -> Writer:
    if settings.endpoint:
        from tutor.models.endpoint import EndpointWriter

        return EndpointWriter(settings)
    from tutor.models.download import model_folder

    folder = model_folder(settings.model, report)
    report(f"Loading {settings.model}")
    from tutor.models.local import LocalWriter

    return LocalWriter(folder, current_adapter(settings))
