"""Converted copies of models: made once on this computer, kept in the cache, and run by ONNX Runtime."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from tutor.config import switch_off_telemetry
from tutor.errors import ModelError
from tutor.models.child import run_in_child
from tutor.models.download import model_folder
from tutor.records import Report
from tutor.storage import fingerprint, replacing

GRAPH, WEIGHTS = "model.onnx", "weights.bin"
CORES = min(os.cpu_count() or 1, 8)
_CONVERTER_VERSION = 2
Model = TypeVar("Model")


@dataclass(frozen=True)
class Copy:
    name: str
    converter: str
    """A module of `tutor.models.convert`. It is given an empty folder, the original's folder and `argument`."""
    argument: str
    variant: str = ""
    """Anything else that the copy depends on."""

    def open(self, opener: Callable[[Path], Model], cache: Path, report: Report) -> Model:
        """Makes the copy first if it is missing or damaged."""
        folder = cache / f"{self._short_name}-{fingerprint(self.name, self.variant, _CONVERTER_VERSION)}"
        with suppress(Exception):  # neither ONNX Runtime nor tokenizers raises a narrower type
            return opener(folder)
        from filelock import FileLock

        source = model_folder(self.name, report)
        report(f"Preparing {self.name} for this computer (first use only)")
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "convert.lock"):
            with suppress(Exception):  # another process may have made it while this one waited
                return opener(folder)
            self._make(source, folder)
        return opener(folder)

    @property
    def _short_name(self) -> str:
        return self.name.rpartition("/")[2]

    def _make(self, source: Path, folder: Path) -> None:
        for killed in folder.parent.glob(".partial-*"):
            shutil.rmtree(killed, ignore_errors=True)
        with replacing(folder) as scratch:
            scratch.mkdir()
            try:
                run_in_child(f"tutor.models.convert.{self.converter}", scratch, source, self.argument)
            except ChildProcessError as error:
                raise ModelError(
                    f"Could not prepare {self.name} ({error}). If {source} is damaged, delete it to download it again."
                ) from error
            for outdated in folder.parent.glob(f"{self._short_name}-*"):
                shutil.rmtree(outdated, ignore_errors=True)


def open_session(folder: Path, threads: int) -> Any:
    switch_off_telemetry()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.force_spinning_stop", "1")  # idle threads would slow the next search
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(str(folder / GRAPH), options, providers=["CPUExecutionProvider"])
