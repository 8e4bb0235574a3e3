"""The two stages of tuning, LoRA on right answers and then DPO on preferences. Both resume from a checkpoint."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import torch
from datasets import Dataset, disable_progress_bars
from peft import LoraConfig, PeftModel
from transformers import AutoModelForCausalLM, AutoTokenizer, PrinterCallback, TrainerCallback
from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer

from tutor.models.local import best_device
from tutor.models.writers import Messages
from tutor.records import Report
from tutor.storage import replacing

LORA_RANK = 8
_BATCH, _BATCHES_PER_STEP = 1, 8  # one example at a time pads nothing
_CHECKPOINT_STEPS = 10


def tune_on_answers(base: Path, rows: list[tuple[Messages, str]], target: Path, report: Report) -> None:
    """Each row is a prompt and its right answer. The loss covers the answer alone."""
    trainer = SFTTrainer(
        _load(base),
        args=SFTConfig(**_options(target), learning_rate=1e-3),
        train_dataset=Dataset.from_list([{"prompt": prompt, "completion": _said(text)} for prompt, text in rows]),
        processing_class=AutoTokenizer.from_pretrained(base),
        peft_config=LoraConfig(
            r=LORA_RANK, lora_alpha=2 * LORA_RANK, target_modules="all-linear", task_type="CAUSAL_LM"
        ),
    )
    _train(trainer, target, "LoRA", report)


def tune_on_preferences(
    base: Path, adapter: Path, rows: list[tuple[Messages, str, str]], target: Path, report: Report
) -> None:
    """Each row is a prompt, the chosen answer and the rejected one. The reference is `adapter`, frozen."""
    pairs = [{"prompt": prompt, "chosen": _said(good), "rejected": _said(bad)} for prompt, good, bad in rows]
    trainer = DPOTrainer(
        PeftModel.from_pretrained(_load(base), adapter, is_trainable=True),
        # The two answers share most of their words, so DPO alone would make the chosen one less likely too.
        args=DPOConfig(**_options(target), learning_rate=1e-4, beta=0.2, loss_type=["sigmoid", "sft"]),
        train_dataset=Dataset.from_list(pairs),
        processing_class=AutoTokenizer.from_pretrained(base),
    )
    _train(trainer, target, "DPO", report)


def _load(base: Path) -> Any:
    disable_progress_bars()
    return AutoModelForCausalLM.from_pretrained(base, dtype=torch.float32, use_kernels=False)


def _said(text: str) -> Messages:
    return [{"role": "assistant", "content": text}]


def _options(target: Path) -> dict[str, Any]:
    device = best_device()
    return {
        "output_dir": str(target.with_name(f"{target.name}-checkpoints")),
        "num_train_epochs": 1,
        "per_device_train_batch_size": _BATCH,
        "gradient_accumulation_steps": _BATCHES_PER_STEP,
        "warmup_steps": 0.05,
        "save_steps": _CHECKPOINT_STEPS,
        "save_total_limit": 2,
        "use_cpu": device == "cpu",
        "bf16": _has_bfloat16(device),
        "activation_checkpointing": False,
        "dataloader_pin_memory": False,
        "disable_tqdm": True,
        "report_to": "none",
    }


def _has_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported()
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _train(trainer: Any, target: Path, name: str, report: Report) -> None:
    class Progress(TrainerCallback):
        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            losses = [entry["loss"] for entry in state.log_history if "loss" in entry]
            loss = f", loss {losses[-1]:.3f}" if losses else ""
            report(f"{name}: step {state.global_step} of {state.max_steps}{loss}")

    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(Progress())
    trainer.train(resume_from_checkpoint=_last_whole_checkpoint(Path(trainer.args.output_dir)))
    with replacing(target) as scratch:
        trainer.model.save_pretrained(scratch, selected_adapters=["default"])


def _last_whole_checkpoint(folder: Path) -> str | None:
    """The trainer writes its state last, so a checkpoint that was cut short has none that parses."""
    steps = {}
    for state in folder.glob("checkpoint-*/trainer_state.json"):
        with suppress(ValueError):
            steps[json.loads(state.read_text(encoding="utf-8"))["global_step"]] = str(state.parent)
    return steps[max(steps)] if steps else None
