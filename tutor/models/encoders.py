"""The embedder, the cross-encoder and the entailment model, run by ONNX Runtime."""

import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer

from tutor.config import EMBEDDER, RERANKER, VERIFIER, switch_off_telemetry
from tutor.errors import ModelError
from tutor.models.child import run_in_child
from tutor.models.download import model_folder
from tutor.records import Report, silent
from tutor.storage import fingerprint, replacing

MAX_TOKENS = 256
_CONVERTER_VERSION = 1


class Network:
    """A converted model. Each input runs alone on one core.

    That wastes nothing on padding, and an int8 result cannot depend on what else is in the batch.
    """

    def __init__(self, folder: Path) -> None:
        switch_off_telemetry()
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            str(folder / "model.onnx"), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._cores = ThreadPoolExecutor(min(os.cpu_count() or 1, 8))

    def run(self, inputs: Sequence[str] | Sequence[tuple[str, str]]) -> np.ndarray:
        return np.array(list(self._cores.map(self._run_one, inputs)), dtype=np.float32)

    def remember(self) -> None:
        """Keeps every result from now on. For fitting only: memory grows without limit."""
        self._run_one = cache(self._run_one)  # type: ignore[method-assign]

    def _run_one(self, item: str | tuple[str, str]) -> np.ndarray:
        tokens: Encoding = self._tokenizer.encode(*([item] if isinstance(item, str) else item))
        feed = {"ids": tokens.ids, "types": tokens.type_ids}
        return self._session.run(None, {name: np.array([feed[name]], np.int64) for name in self._inputs})[0][0]


class Embedder:
    name = EMBEDDER
    dimensions = 384

    def __init__(self, cache: Path, report: Report = silent) -> None:
        self.network = _load(self.name, "embedder", cache, report)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One unit-length row for each text."""
        return self.network.run(texts).reshape(len(texts), self.dimensions)


class Reranker:
    name = RERANKER

    def __init__(self, cache: Path, report: Report = silent) -> None:
        self.network = _load(self.name, "cross-encoder", cache, report)

    def score(self, question: str, texts: Sequence[str]) -> np.ndarray:
        """Raw logits, from about -11 (unrelated) to 11."""
        return self.network.run([(question, text) for text in texts]).reshape(len(texts))


class Entailer:
    name = VERIFIER
    _CONTRADICTS, _ENTAILS = 0, 1

    def __init__(self, cache: Path, report: Report = silent) -> None:
        self.network = _load(self.name, "cross-encoder", cache, report)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> tuple[np.ndarray, np.ndarray]:
        """For each (premise, claim): the chance that the claim follows, and that it is contradicted."""
        odds = np.exp(self.network.run(pairs).reshape(len(pairs), 3))
        chances = odds / odds.sum(axis=1, keepdims=True)
        return chances[:, self._ENTAILS], chances[:, self._CONTRADICTS]


def _load(name: str, kind: str, cache: Path, report: Report) -> Network:
    folder = cache / f"{name.rpartition('/')[2]}-{fingerprint(name, _CONVERTER_VERSION)}"
    if network := _open(folder):
        return network
    from filelock import FileLock

    source = model_folder(name, report)
    report(f"Preparing {name} for this computer (first start only)")
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "convert.lock"):
        if network := _open(folder):  # another process made it while this one waited
            return network
        for leftover in [folder, *cache.glob(".partial-*")]:
            shutil.rmtree(leftover, ignore_errors=True)
        with replacing(folder) as scratch:
            try:
                run_in_child("tutor.models.convert", source, scratch, kind)
            except ChildProcessError as error:
                raise ModelError(
                    f"Could not prepare {name} ({error}). Delete {source} to download it again."
                ) from error
    return Network(folder)


def _open(folder: Path) -> Network | None:
    try:
        return Network(folder)
    except Exception:  # missing or damaged: neither library raises a narrower type
        return None
