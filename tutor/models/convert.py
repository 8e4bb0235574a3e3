"""Exports an encoder to ONNX. Runs as a child process, so that the chat itself never loads torch.

Quantising can ruin a model on one processor and not on another, so the int8 copy is kept only if it
agrees with the original here.
"""

import logging
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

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


def convert(source: Path, target: Path, embeds: bool) -> None:
    loader = SentenceTransformer if embeds else CrossEncoder
    original = loader(str(source), device="cpu", local_files_only=True, model_kwargs={"attn_implementation": "eager"})
    target.mkdir()
    original.tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    full, model = target / "full.onnx", target / "model.onnx"
    example = original.tokenizer(*_PROBES[0], return_tensors="pt", return_token_type_ids=True)
    torch.onnx.export(
        _Exportable(original, embeds).eval(),
        (example["input_ids"], example["token_type_ids"]),
        str(full),
        input_names=["ids", "types"],
        dynamic_axes={"ids": {1: "tokens"}, "types": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )
    # Quantising the products saves time. Failing that, quantising the embedding table saves memory.
    for operator in ("MatMul", "Gather"):
        # Seven-bit products (reduce_range) cannot overflow on processors without VNNI.
        seven_bits = operator == "MatMul"
        quantize_dynamic(
            full, model, [operator], per_channel=True, reduce_range=seven_bits, weight_type=QuantType.QInt8
        )
        if _agrees(original, Network(target), embeds):
            break
    else:
        full.replace(model)
        if not _agrees(original, Network(target), embeds):
            raise ValueError("the exported model disagrees with the original")
    full.unlink(missing_ok=True)


def _agrees(original: Any, copy: Network, embeds: bool) -> bool:
    if embeds:
        texts = [text for pair in _PROBES for text in pair]
        cosines = (original.encode(texts) * copy.run(texts)).sum(axis=1)
        return bool(cosines.min() >= _MIN_COSINE)
    expected = original.predict(_PROBES, activation_fn=torch.nn.Identity()).reshape(len(_PROBES), -1)
    return bool(np.abs(expected - copy.run(_PROBES)).max() <= _MAX_LOGIT_ERROR)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    convert(Path(sys.argv[1]), Path(sys.argv[2]), embeds=sys.argv[3] == "embedder")
