"""Fits the quiz's grader on its tuning answers, or measures it on the held-out ones.

python -m tutor.training.grading fit|measure
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rapidfuzz import fuzz

from tutor.config import EVAL, Settings
from tutor.models.loader import Models
from tutor.retrieval.scorers import Features
from tutor.storage import read_json_lines
from tutor.study.cards import QuizCard, book_cards
from tutor.study.grading.features import weigh
from tutor.study.grading.grader import WEIGHTS_FILE, grade
from tutor.study.grading.rules import fault_of, prepared
from tutor.training.scorers import fit

Row = dict[str, Any]
TUNING, HELD_OUT, FIGURES = EVAL / "grading-tuning.jsonl", EVAL / "grading.jsonl", EVAL / "grading.json"
_NEAR_COPY = 70
_DECISIONS = {  # the labels that each scorer learns to accept, and to refuse
    "sound": ({"right"}, {"wrong"}),
    "complete": ({"right"}, {"partly"}),
    "has merit": ({"right", "partly"}, {"wrong"}),
}
_METHOD = (
    "Model-labelled answers on cards that the grader was not fitted on. Agreement is on right against not right. "
    "One model wrote the answers, their labels and the cards' other wordings, so real learners may fare worse."
)


def without_near_copies(card: QuizCard, answer: str) -> QuizCard:
    """The card as if nobody had foreseen this answer. Each point keeps only its first wording and unlike ones."""

    def kept(wordings: tuple[str, ...]) -> tuple[str, ...]:
        unlike = (text for text in wordings[1:] if fuzz.token_set_ratio(text.lower(), answer.lower()) < _NEAR_COPY)
        return (*wordings[:1], *unlike)

    return replace(card, points=tuple(replace(point, wordings=kept(point.wordings)) for point in card.points))


def examples(rows: list[Row], models: Models) -> Iterator[tuple[Features, str]]:
    for row in rows:
        card = book_cards()[row["card"]]
        for view in (card, without_near_copies(card, row["answer"])):
            if not fault_of(answer := prepared(row["answer"], view), view):
                yield weigh(answer, view, models).features, row["label"]


def unforeseen_mistakes(models: Models) -> Iterator[tuple[Features, str]]:
    """Each card's typical mistake as a wrong answer, while the card expects its neighbour's instead."""
    held_out = {row["card"] for _, row in read_json_lines(HELD_OUT)}
    cards = [card for card in book_cards().values() if card.id not in held_out and not card.reveals_solution]
    for neighbour, card in zip([cards[-1], *cards], cards, strict=False):
        if not fault_of(answer := prepared(card.mistake, card), card):
            yield weigh(answer, replace(card, mistake=neighbour.mistake), models).features, "wrong"


def fit_grader(rows: list[Row], models: Models) -> dict[str, dict[str, float]]:
    labelled = [*examples(rows, models), *unforeseen_mistakes(models)]
    return {
        decision: fit([(features, label in accept) for features, label in labelled if label in accept | refuse])
        for decision, (accept, refuse) in _DECISIONS.items()
    }


def figures(rows: list[Row], verdicts: list[str]) -> Row:
    pairs = [(row["label"], verdict) for row, verdict in zip(rows, verdicts, strict=True)]

    def marked_right(label: str) -> float | None:
        own = [verdict == "right" for given, verdict in pairs if given == label]
        return round(sum(own) / len(own), 4) if own else None

    return {
        "answers": len(pairs),
        "agreement": round(sum((label == "right") == (verdict == "right") for label, verdict in pairs) / len(pairs), 4),
        **{f"{label}_marked_right": marked_right(label) for label in ("wrong", "partly", "right")},
    }


def measure(rows: list[Row], models: Models) -> Row:
    cards = [book_cards()[row["card"]] for row in rows]
    verdicts = [grade(row["answer"], card, models).verdict for row, card in zip(rows, cards, strict=True)]
    unforeseen = [
        grade(row["answer"], without_near_copies(card, row["answer"]), models).verdict
        for row, card in zip(rows, cards, strict=True)
    ]

    kinds: dict[str, list[bool]] = {}
    for row, verdict in zip(rows, verdicts, strict=True):
        kinds.setdefault(row["kind"], []).append((row["label"] == "right") == (verdict == "right"))
    return figures(rows, verdicts) | {
        "method": _METHOD,
        "without_near_wordings": figures(rows, unforeseen),
        "agreement_by_kind": {kind: f"{sum(own)} of {len(own)}" for kind, own in kinds.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("fit", "measure"))
    is_fit, models = parser.parse_args().task == "fit", Models(Settings(), print)
    for encoder in (models.embedder(), models.entailer()):
        encoder.network.remember()
    rows = [row for _, row in read_json_lines(TUNING if is_fit else HELD_OUT)]
    result = fit_grader(rows, models) if is_fit else measure(rows, models)
    (WEIGHTS_FILE if is_fit else FIGURES).write_text(json.dumps(result, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
