"""Converts a chat model with its adapter merged in. It stays in float32, so that it writes the very same words."""

import json
import sys
from pathlib import Path
from threading import Event
from typing import Any

import torch
from transformers import DynamicCache

from tutor.errors import ModelError
from tutor.models.convert.exporting import export, store
from tutor.models.local import LocalWriter
from tutor.models.speculative import CHAT_SETTINGS, SpeculativeWriter
from tutor.models.writers import USE_ORIGINAL, Messages, Writer

_PROBES: list[Messages] = [
    [
        {"role": "system", "content": "Answer briefly."},
        {"role": "user", "content": f"Passage:\n{passage}\n\nQuestion: {question}"},
    ]
    for passage, question in [
        ("Penguins cannot fly.\nThey swim at up to 36 km/h, which is about 10 m/s.", "how fast do they swim?"),
        ("`x.mean(0)` gives one mean μ for each column.\nAxis 1 gives one for each row.", "what is μ?"),
    ]
]


class _OnePass(torch.nn.Module):
    """The model with its KV cache as plain tensors, which is all that ONNX can pass in and out."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(
        self, ids: torch.Tensor, positions: torch.Tensor, mask: torch.Tensor, wanted: torch.Tensor, *past: torch.Tensor
    ) -> tuple[torch.Tensor, ...]:
        cache = DynamicCache()
        for layer, (keys, values) in enumerate(zip(past[::2], past[1::2], strict=True)):
            cache.update(keys, values, layer)
        result = self.model(ids, mask, positions, past_key_values=cache, logits_to_keep=wanted)
        return result.logits[0].argmax(-1), *_tensors(cache)


def _tensors(cache: DynamicCache) -> list[torch.Tensor]:
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def convert(target: Path, source: Path, adapter: Path | None) -> None:
    original = LocalWriter(source, adapter)
    if original.device != "cpu":
        (target / USE_ORIGINAL).write_text(f"This computer has a GPU ({original.device}).\n", encoding="utf-8")
        return
    expected = _answers(original)
    original.tokenizer.backend_tokenizer.save(str(target / "tokenizer.json"))
    chat = {"template": original.tokenizer.chat_template, "end": original.tokenizer.eos_token_id}
    (target / CHAT_SETTINGS).write_text(json.dumps(chat), encoding="utf-8")
    exported = target.with_name("float32.onnx")
    _export(original.model, exported)
    del original  # to make room
    store(exported, target)
    if _answers(SpeculativeWriter(target)) != expected:
        (target / USE_ORIGINAL).write_text("The copy disagrees with the original.\n", encoding="utf-8")


def _export(model: Any, file: Path) -> None:
    model.set_attn_implementation("eager")
    with torch.no_grad():
        past = _tensors(model(torch.tensor([[1, 2, 3]])).past_key_values)
    cache = {f"cache{number}": tensor for number, tensor in enumerate(past)}
    example = {
        "ids": torch.tensor([[4, 5]]),
        "positions": torch.tensor([[3, 4]]),
        "mask": torch.zeros(1, 1, 2, 5),
        "wanted": torch.tensor([0, 1]),
    }
    growing = {"ids": {1: "new"}, "positions": {1: "new"}, "mask": {2: "new", 3: "all"}, "wanted": {0: "choices"}}
    export(_OnePass(model), example | cache, growing | {name: {2: "cached"} for name in cache}, file)


def _answers(writer: Writer) -> list[str]:
    return ["".join(writer.write(messages, Event())) for messages in _PROBES]


if __name__ == "__main__":
    try:
        convert(Path(sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]) if sys.argv[3] else None)
    except ModelError as error:
        sys.exit(str(error))
