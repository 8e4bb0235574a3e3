"""What a report's figures depend on: code, corpus, models, settings and hardware."""

import hashlib
import os
import platform
import re
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import tutor as package
from tutor.config import CORPUS, EMBEDDER, RERANKER, VERIFIER
from tutor.conversation import Tutor
from tutor.models.adapters import current_adapter
from tutor.storage import fingerprint

_PACKAGE = Path(package.__file__).parent
_LIBRARIES = ("ragas", "transformers", "sentence-transformers", "torch", "onnxruntime")


def tutor_fingerprint(tutor: Tutor) -> str:
    """Changes whenever an answer might, so that a saved one is never stale."""
    settings = tutor.settings
    reporting = {_PACKAGE / "cli", _PACKAGE / "ui", _PACKAGE / "evaluation"}
    source = [path for path in _PACKAGE.rglob("*.py") if reporting.isdisjoint(path.parents)]
    source += [_PACKAGE / "evaluation" / name for name in ("answers.py", "questions.py")]
    adapter = current_adapter(settings)
    weights = sorted(Path(settings.model).expanduser().glob("*"))  # nothing, unless the model is a folder
    return fingerprint(
        _digest([*source, *CORPUS.rglob("*"), *(adapter.glob("*") if adapter else [])]),
        [(path.name, path.stat().st_mtime) for path in weights],
        corpus_hash(tutor),
        repr(replace(settings, home=Path(), cache=Path())),
        _libraries(),
    )


def corpus_hash(tutor: Tutor) -> str:
    """Of every passage that can be found, the learner's own included."""
    return fingerprint([passage.searchable for passage in tutor.searcher.index.passages])


def describe(tutor: Tutor) -> dict[str, Any]:
    settings = tutor.settings
    adapter = current_adapter(settings)
    writer = Path(settings.model).name if Path(settings.model).is_absolute() else settings.model
    return {
        "embedder": EMBEDDER,
        "cross-encoder": RERANKER,
        "verifier": VERIFIER,
        "writer": writer + (", on a server" if settings.endpoint else ""),
        "adapter hash": fingerprint(_digest(adapter.glob("*"))) if adapter and not settings.endpoint else "none",
        "default answerer": settings.answerer,
        "passages": len(tutor.searcher.index.passages),
        "corpus hash": corpus_hash(tutor),
        "tutor hash": tutor_fingerprint(tutor),
        "hardware": f"{_processor()}, {os.cpu_count()} cores, {platform.system()}",
        "software": ", ".join([f"Python {platform.python_version()}", *_libraries()]),
    }


def _libraries() -> list[str]:
    return [f"{name} {version(name)}" for name in _LIBRARIES]


def _digest(paths: Iterable[Path]) -> list[str]:
    return sorted(hashlib.sha256(path.read_bytes()).hexdigest() for path in set(paths) if path.is_file())


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = info.exists() and re.search(r"model name\s*: (.+)", info.read_text())
    return named[1] if named else platform.processor() or platform.machine()
