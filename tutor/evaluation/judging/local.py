"""The default judge: Flan-T5 on this computer. It is not the model that verifies answers in the chat."""

import re
from functools import cached_property
from typing import Any

from tutor.config import Settings
from tutor.evaluation.journal import Journal
from tutor.evaluation.judging.claims import premise, sentences_of
from tutor.models.download import model_folder
from tutor.records import Report, silent
from tutor.retrieval.terms import terms
from tutor.storage import fingerprint

MODEL = "google/flan-t5-base"
_FOLLOWS = '{premise}\n\nBased on the paragraph above can we conclude that "{claim}"?\n\nOPTIONS:\n- Yes\n- No'
_ASKS = "What question would this answer: {answer}"
_MAX_TOKENS = 512
_QUESTION_TOKENS = 24

# Tuned on one half of RAGTruth. After changing them, run `tutor eval --ragtruth` again.
_MIN_CHANCE = 0.3
_MIN_CHANCE_IF_REWORDED = 0.9
_MANY_NEW_WORDS = 3
_REWORDED_SHARE, _FOREIGN_SHARE = 0.3, 0.65
_LINKING_WORDS = """
additional after allow alternatively another answer appear based before both certain context depend different directly
due during either ensure example finally first follow help however important include information instead involve main
make may mention might most need next note often once one other overall passage primarily process proper provide
question recommend refer several specific summary therefore through typically until use usually various way well
"""


class LocalJudge:
    name = MODEL

    def __init__(self, settings: Settings, report: Report = silent) -> None:
        self._report = report
        self._journal = Journal(settings.cache / "evaluation" / f"judge-{fingerprint(MODEL)}.jsonl")

    def supports(self, context: str, claim: str) -> bool:
        """The model alone is too ready to agree, so the more a claim adds to the passages, the surer it must be."""
        if claim in sentences_of(context):
            return True
        own = set(terms(claim))
        new = own - set(terms(f"{context} {_LINKING_WORDS}"))
        new_share = len(new) / len(own) if len(new) >= _MANY_NEW_WORDS else 0
        grounds = premise(claim, context)
        if not grounds or new_share >= _FOREIGN_SHARE or _numbers(claim) - _numbers(context):
            return False
        needed = _MIN_CHANCE_IF_REWORDED if new_share >= _REWORDED_SHARE else _MIN_CHANCE
        return self.chance(grounds, claim) >= needed

    def chance(self, premise: str, claim: str) -> float:
        """That the claim follows: the model's odds of beginning its reply with Yes against No."""
        prompt = _FOLLOWS.format(premise=premise, claim=claim)
        return self._journal.recall(fingerprint(prompt), lambda: self._chance_of_yes(prompt))

    def question_for(self, answer: str) -> str:
        prompt = _ASKS.format(answer=answer)
        return self._journal.recall(fingerprint(prompt), lambda: self._write(prompt))

    def _chance_of_yes(self, prompt: str) -> float:
        tokenizer, _ = self._model
        words = tokenizer.convert_tokens_to_ids(["▁Yes", "▁No"])
        first = self._generate(prompt, 1).logits[0][0]
        return round(first[words].softmax(0)[0].item(), 4)

    def _write(self, prompt: str) -> str:
        tokenizer, _ = self._model
        return tokenizer.decode(self._generate(prompt, _QUESTION_TOKENS).sequences[0], skip_special_tokens=True)

    def _generate(self, prompt: str, tokens: int) -> Any:
        """One prompt at a time: in a batch, rounding would make a reply depend on the other prompts."""
        tokenizer, model = self._model
        inputs = tokenizer(prompt, return_tensors="pt", truncation=True, max_length=_MAX_TOKENS)
        return model.generate(**inputs, max_new_tokens=tokens, output_logits=True, return_dict_in_generate=True)

    @cached_property
    def _model(self) -> tuple[Any, Any]:
        folder = model_folder(MODEL, self._report)
        import torch
        from transformers import AutoModelForSeq2SeqLM, AutoTokenizer
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        # The prompt for a verdict ends with its question, so an overlong one loses its beginning.
        tokenizer = AutoTokenizer.from_pretrained(folder, truncation_side="left")
        # bfloat16 halves the time on processors that have it, and multiplies it on the rest.
        dtype = "bfloat16" if torch.cpu.get_capabilities().get("avx512_bf16") else "float32"
        return tokenizer, AutoModelForSeq2SeqLM.from_pretrained(folder, dtype=dtype)


def _numbers(text: str) -> set[str]:
    return set(re.findall(r"\d+(?:\.\d+)?", text.replace(",", "")))
