"""A chat model run by transformers, on a GPU where there is one."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from threading import Event
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, TextStreamer
from transformers.utils import logging

from tutor.errors import ModelError
from tutor.models.writers import MAX_NEW_TOKENS, Emit, IsStopped, Messages, streamed

_GUESSED_TOKENS = 12


def best_device() -> str:
    return str(torch.accelerator.current_accelerator(check_available=True) or "cpu")


def _merged(model: Any, adapter: Path) -> Any:
    """W' = W + B·A, computed once, so that the adapter costs nothing while writing."""
    from peft import PeftModel

    if not (adapter / "adapter_config.json").exists():  # or peft would look for it on the Hub
        raise FileNotFoundError("there is no adapter in that folder")
    return PeftModel.from_pretrained(model, adapter).merge_and_unload()


class LocalWriter:
    def __init__(self, folder: Path, adapter: Path | None = None) -> None:
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        self.device = best_device()
        # bfloat16 is several times slower than float32 on processors that lack it.
        dtype = torch.float32 if self.device == "cpu" else "auto"
        try:
            self.tokenizer = AutoTokenizer.from_pretrained(folder, local_files_only=True)
            # Left to itself on a GPU, transformers fetches kernels from the Hub.
            self.model = AutoModelForCausalLM.from_pretrained(
                folder, dtype=dtype, local_files_only=True, use_kernels=False
            )
            if adapter:
                self.model = _merged(self.model, adapter)
            self.model.to(self.device)
        except Exception as error:  # each file format has an error type of its own
            cause = str(error).partition("\n")[0]
            raise ModelError(
                f"Could not load {' with '.join(map(str, filter(None, [folder, adapter])))}: {cause}"
            ) from error
        if not self.tokenizer.chat_template:
            raise ModelError(f"The model in {folder} is not a chat model: it has no chat template.")
        self._one_at_a_time = ThreadPoolExecutor(1)

    def write(self, messages: Messages, stop: Event) -> Generator[str, None, None]:
        return streamed(partial(self._write, messages), self._one_at_a_time, stop)

    def _write(self, messages: Messages, emit: Emit, is_stopped: IsStopped) -> None:
        streamer = TextStreamer(self.tokenizer, skip_prompt=True, skip_special_tokens=True)
        streamer.on_finalized_text = lambda text, stream_end=False: emit(text)

        def should_stop(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            return torch.full((len(ids),), is_stopped(), device=ids.device)

        try:
            prompt = self.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_tensors="pt")
            self.model.generate(
                **prompt.to(self.device),
                max_new_tokens=MAX_NEW_TOKENS,
                do_sample=False,
                prompt_lookup_num_tokens=_GUESSED_TOKENS,  # a grounded answer copies much of its passage
                streamer=streamer,
                stopping_criteria=[should_stop],
            )
        except Exception as error:  # such as a GPU out of memory: the learner still gets the quote
            raise ModelError(f"The model failed while writing: {error}") from error
