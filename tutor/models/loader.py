"""Loads each model once, when it is first needed."""

from collections.abc import Callable
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from tutor.config import CHAT_MODEL, Settings
from tutor.models.adapters import adapter_digest, current_adapter
from tutor.models.copies import Copy
from tutor.models.download import model_folder
from tutor.models.encoders import Embedder, Entailer, Reranker
from tutor.models.writers import USE_ORIGINAL, Writer
from tutor.records import Report, silent

Model = TypeVar("Model")


class Models:
    def __init__(self, settings: Settings, report: Report = silent) -> None:
        self.settings, self.report = settings, report
        self._loaded: dict[str, Any] = {}
        self._locks: dict[str, Lock] = {}

    def embedder(self) -> Embedder:
        return self._once("embedder", lambda: Embedder(self.settings.cache, self.report))

    def reranker(self) -> Reranker:
        return self._once("reranker", lambda: Reranker(self.settings.cache, self.report))

    def entailer(self) -> Entailer:
        return self._once("entailer", lambda: Entailer(self.settings.cache, self.report))

    def writer(self) -> Writer:
        return self._once("writer", self._load_writer)

    def _load_writer(self) -> Writer:
        """A server if one is named; else the default model's converted copy; else transformers, on any GPU."""
        settings = self.settings
        if settings.endpoint:
            from tutor.models.endpoint import EndpointWriter

            return EndpointWriter(settings)
        adapter = current_adapter(settings)
        if settings.model == CHAT_MODEL:
            copy = Copy(CHAT_MODEL, "chat_model", str(adapter or ""), adapter_digest(adapter))
            if writer := copy.open(_converted_writer, settings.cache, self.report):
                return writer
        folder = model_folder(settings.model, self.report)
        self.report(f"Loading {settings.model}")
        from tutor.models.local import LocalWriter

        return LocalWriter(folder, adapter)

    def _once(self, name: str, load: Callable[[], Model]) -> Model:
        with self._locks.setdefault(name, Lock()):
            if name not in self._loaded:
                self._loaded[name] = load()
            return self._loaded[name]


def _converted_writer(folder: Path) -> Writer | None:
    from tutor.models.speculative import SpeculativeWriter

    return None if (folder / USE_ORIGINAL).exists() else SpeculativeWriter(folder)
