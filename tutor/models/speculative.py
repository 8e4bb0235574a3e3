"""A converted chat model, run without torch: greedy decoding with a KV cache, sped up by guessing.

A grounded answer copies much of its passage. So the text that followed the latest words in the prompt is a good guess
at what comes next, and one pass of the model checks a whole guess. The result is that of plain greedy decoding.
"""

import json
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from threading import Event

import numpy as np
from jinja2.sandbox import SandboxedEnvironment
from tokenizers import Tokenizer
from tokenizers.decoders import DecodeStream

from tutor.errors import ModelError
from tutor.models.copies import CORES, open_session
from tutor.models.writers import MAX_NEW_TOKENS, Emit, IsStopped, Messages, streamed

CHAT_SETTINGS = "chat.json"
MAX_PROMPT_TOKENS = 2000  # attention costs the square of this
_GUESSED_TOKENS = 24
_MATCHED_TOKENS = 3
KvCache = dict[str, np.ndarray]
"""Each layer's keys and values, shaped (1, heads, tokens, size)."""


def guess(tokens: list[int]) -> list[int]:
    """What followed the last few tokens where they first came. The longest match counts."""
    for length in range(_MATCHED_TOKENS, 0, -1):
        for end in range(length, len(tokens)):
            if tokens[end - length : end] == tokens[-length:]:
                return tokens[end : end + _GUESSED_TOKENS]
    return []


class SpeculativeWriter:
    def __init__(self, folder: Path) -> None:
        chat = json.loads((folder / CHAT_SETTINGS).read_text(encoding="utf-8"))
        self._template = SandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(chat["template"])
        self._end: int = chat["end"]
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._session = open_session(folder, threads=CORES)
        self._empty_cache = {
            node.name: np.zeros((1, node.shape[1], 0, node.shape[3]), np.float32)
            for node in self._session.get_inputs()
            if node.name.startswith("cache")
        }
        self._one_at_a_time = ThreadPoolExecutor(1)  # a crowd would each hold a KV cache, and all finish late

    def write(self, messages: Messages, stop: Event) -> Generator[str, None, None]:
        return streamed(partial(self._write, messages), self._one_at_a_time, stop)

    def _write(self, messages: Messages, emit: Emit, is_stopped: IsStopped) -> None:
        prompt = self._template.render(messages=messages, add_generation_prompt=True)
        tokens = self._tokenizer.encode(prompt, add_special_tokens=False).ids
        if len(tokens) > MAX_PROMPT_TOKENS:
            raise ModelError("The question and its passage are too long for the model.")
        decoder = DecodeStream(skip_special_tokens=True)
        for token in islice(self._continuation(tokens), MAX_NEW_TOKENS):
            if token == self._end or is_stopped():
                return
            emit(decoder.step(self._tokenizer, token) or "")  # a character may take several tokens

    def _continuation(self, prompt: list[int]) -> Iterator[int]:
        tokens, cache, cached = list(prompt), self._empty_cache, 0
        guessed: list[int] = []
        while True:
            chosen, cache = self._next_tokens(tokens[cached:] + guessed, cache, cached, choices=len(guessed) + 1)
            # Each choice assumes that the guess was right up to there, so the first that differs is the last to keep.
            for token, expected in zip(chosen, [*guessed, None], strict=True):
                tokens.append(token)
                yield token
                if token != expected:
                    break
            cached = len(tokens) - 1
            cache = {name: layer[:, :, :cached] for name, layer in cache.items()}
            guessed = guess(tokens)

    def _next_tokens(self, new: list[int], cache: KvCache, cached: int, choices: int) -> tuple[list[int], KvCache]:
        """One pass: the likeliest token after each of the last `choices` new ones, and the longer cache."""
        positions = np.arange(cached + len(new), dtype=np.int64)
        is_later = positions[None, :] > positions[cached:, None]
        feed = {
            "ids": np.array([new], np.int64),
            "positions": positions[None, cached:],
            "mask": np.where(is_later, -np.inf, 0).astype(np.float32)[None, None],
            "wanted": np.arange(len(new) - choices, len(new), dtype=np.int64),
        }
        chosen, *layers = self._session.run(None, feed | cache)
        return chosen.tolist(), dict(zip(cache, layers, strict=True))
