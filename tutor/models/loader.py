"""Loads each model once, when it is first needed."""

from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar

from tutor.config import Settings
from tutor.models.encoders import Embedder, Entailer, Reranker
from tutor.models.writers import Writer, load_writer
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
        return self._once("writer", lambda: load_writer(self.settings, self.report))

    def _once(self, name: str, load: Callable[[], Model]) -> Model:
        with self._locks.setdefault(name, Lock()):
            if name not in self._loaded:
                self._loaded[name] = load()
            return self._loaded[name]
