"""The description that is saved with an adapter."""

from tutor.training.stages import LORA_RANK
from tutor.training.trials import Score

_SQUAD_CREDIT = (
    " Part of the data is SQuAD 2.0 (Rajpurkar, Jia and Liang, 2018; passages by Wikipedia's contributors; "
    "CC BY-SA 4.0), whose answers were marked by people."
)


def score_table(scores: dict[str, Score]) -> str:
    rows = [
        f"| {name} | {s.questions} | {s.wrong} | {s.lacks_facts} | {s.unsupported} | {s.words} |"
        for name, s in scores.items()
    ]
    head = [
        "| Model | Questions | Wrong | Lack the facts | Have an unverified sentence | Median words |",
        "|---" * 6 + "|",
    ]
    return "\n".join(head + rows)


def model_card(base: str, stage: str, scores: dict[str, Score], examples: int, pairs: int, command: str) -> str:
    paragraphs = [
        "# Tutor adapter",
        f"A rank-{LORA_RANK} adapter for `{base}`, made by `{command}`. "
        f"It is the “{stage}” row below. It teaches "
        "the model to answer a question by copying the sentences of a given passage that answer it. It is meant for "
        "the tutor's own prompt, in English, behind the tutor's verifier, and it does not decline.",
        f"LoRA saw {examples} examples and DPO {pairs} pairs. The data comes from model-labelled study cards and any "
        f"added material.{_SQUAD_CREDIT if '--squad' in command else ''}",
        "The figures are before verification, on model-labelled questions about sections that were held out of "
        "training. Each model reads the same passage, which holds the answer. An answer is wrong if it lacks the "
        "question's key facts, or has a sentence that the verifier would drop.",
        score_table(scores),
    ]
    return "\n\n".join(paragraphs) + "\n"
