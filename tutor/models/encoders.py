"""The embedder, the cross-encoder and the entailment model, run by ONNX Runtime."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer

from tutor.config import EMBEDDER, RERANKER, VERIFIER
from tutor.models.copies import CORES, Copy, open_session
from tutor.records import Report, silent

MAX_TOKENS = 256


class Network:
    """A converted model. Each input runs alone on one core.

    That wastes nothing on padding, and an int8 result cannot depend on what else is in the batch.
    """

    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder, threads=1)
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self._cores = ThreadPoolExecutor(CORES)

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
    return Copy(name, "encoder", kind).open(Network, cache, report)
