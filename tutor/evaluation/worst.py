"""The cases that most need reading."""

from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import Any

from tutor.evaluation.answers import Answer
from tutor.evaluation.figures import Case, is_right
from tutor.evaluation.judging.scores import Scores
from tutor.evaluation.questions import Question

_SHOWN = 10


def worst_cases(cases: Sequence[Case], scores: Sequence[Scores]) -> dict[str, Any]:
    """Takes from each kind of fault in turn, so that a common one cannot hide a rare one."""
    by_fault: dict[str, list[dict[str, Any]]] = {}
    for (question, answer), own in zip(cases, scores, strict=True):
        if faults := _faults(question, answer, own):
            by_fault.setdefault(faults[0], []).append(
                {
                    "id": question.id,
                    "kind": question.kind,
                    "faults": faults,
                    "history": question.history,
                    "question": question.question,
                    "reference": question.reference,
                    "answer": answer.shown,
                    "unsupported": own.get("unsupported", []),
                    "passages": answer.passages,
                }
            )
    for group in by_fault.values():
        group.sort(key=lambda case: (-len(case["faults"]), -len(case["unsupported"])))
    in_turn = [case for case in chain.from_iterable(zip_longest(*by_fault.values())) if case]
    return {"faulty": len(in_turn), "cases": in_turn[:_SHOWN]}


def _faults(question: Question, answer: Answer, scores: Scores) -> list[str]:
    faults = {
        "answered, but not covered": question.answerable is False and not answer.declined,
        "wrongly declined": question.answerable and answer.declined,
        "lacks a fact": question.facts and not answer.declined and not is_right(question, answer),
        "unsupported sentences": scores.get("unsupported"),
        "no right passage": question.evidence and not answer.ranks["shown"],
        "unscored": "unscored" in scores.values(),
    }
    return [fault for fault, is_there in faults.items() if is_there]
