"""Converts the embedder or a cross-encoder, to int8 if that leaves its results alone."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from tutor.models.convert.exporting import export, store
from tutor.models.encoders import Network

_PROBES = [
    ("Why scale the features?", "Features on very different scales make gradient descent zig-zag."),
    ("The model was trained for 10 epochs.", "The model was never trained."),
    ("What does `x.mean(0)` return?", "x = np.array([[1., 2.], [3., 4.]])\nx.mean(0)  # one mean a column"),
    ("Where do penguins live?", "A validation set is for choosing settings, not for the final score. " * 8),
    ("A small learning rate makes training slow but steady.", "Training is slow at a small learning rate."),
]
_MIN_COSINE = 0.98
_MAX_LOGIT_ERROR = 0.75


class _Exportable(torch.nn.Module):
    def __init__(self, original: Any, embeds: bool) -> None:
        super().__init__()
        self.original, self.embeds = original, embeds

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        if self.embeds:
            features = {"input_ids": ids, "token_type_ids": types, "attention_mask": torch.ones_like(ids)}
            return self.original(features)["sentence_embedding"]
        return self.original.model(input_ids=ids, token_type_ids=types).logits


def convert(target: Path, source: Path, embeds: bool) -> None:
    loader = SentenceTransformer if embeds else CrossEncoder
    original = loader(str(source), device="cpu", local_files_only=True, model_kwargs={"attn_implementation": "eager"})
    original.tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    tokens = original.tokenizer(*_PROBES[0], return_tensors="pt", return_token_type_ids=True)
    example = {"ids": tokens["input_ids"], "types": tokens["token_type_ids"]}
    full = target.with_name("float32.onnx")
    export(_Exportable(original, embeds), example, {name: {1: "tokens"} for name in example}, full)
    for candidate in _versions(full):
        store(candidate, target)
        if _agrees(original, Network(target), embeds):
            return
    raise ValueError("the exported model disagrees with the original")


def _versions(full: Path) -> Iterator[Path]:
    """Quantising the products saves time. Failing that, quantising the embedding table saves space."""
    quantised = full.with_name("int8.onnx")
    for operator in ("MatMul", "Gather"):
        # Seven-bit products (reduce_range) cannot overflow on processors without VNNI.
        seven_bits = operator == "MatMul"
        quantize_dynamic(
            full, quantised, [operator], per_channel=True, reduce_range=seven_bits, weight_type=QuantType.QInt8
        )
        yield quantised
    yield full


def _agrees(original: Any, copy: Network, embeds: bool) -> bool:
    if embeds:
        texts = [text for pair in _PROBES for text in pair]
        cosines = (original.encode(texts) * copy.run(texts)).sum(axis=1)
        return bool(cosines.min() >= _MIN_COSINE)
    expected = original.predict(_PROBES, activation_fn=torch.nn.Identity()).reshape(len(_PROBES), -1)
    return bool(np.abs(expected - copy.run(_PROBES)).max() <= _MAX_LOGIT_ERROR)


if __name__ == "__main__":
    convert(Path(sys.argv[1]), Path(sys.argv[2]), embeds=sys.argv[3] == "embedder")
