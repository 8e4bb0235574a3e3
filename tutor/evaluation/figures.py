"""The figures that need no judge. Each counts only the questions that carry the label it needs."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tutor.evaluation.answers import Answer
from tutor.evaluation.intervals import Estimate, bootstrap, share
from tutor.evaluation.questions import Question

Case = tuple[Question, Answer]


def is_right(question: Question, answer: Answer) -> bool:
    return not answer.declined and question.is_right_answer(answer.shown)


def ranking_figures(cases: Sequence[Case], stage: str) -> dict[str, Estimate | None]:
    ranks = [answer.ranks.get(stage) for question, answer in cases if question.evidence]
    return {
        "hit_at_1": share(rank == 1 for rank in ranks),
        "hit_at_5": share(rank is not None for rank in ranks),
        "mrr": bootstrap(1 / rank if rank else 0 for rank in ranks),
    }


def stage_figures(cases: Sequence[Case]) -> dict[str, Any]:
    stages = dict.fromkeys(stage for question, answer in cases if question.evidence for stage in answer.ranks)
    return {stage: ranking_figures(cases, stage) for stage in stages if stage != "shown"}


def figures(cases: Sequence[Case]) -> dict[str, Any]:
    answers = [answer for _, answer in cases]
    seconds = [answer.seconds["total"] for answer in answers if answer.seconds]
    return {
        "questions": len(cases),
        "declined": sum(answer.declined for answer in answers),
        **ranking_figures(cases, "shown"),
        "right": share(is_right(question, answer) for question, answer in cases if question.facts),
        "wrongly_declined": share(answer.declined for question, answer in cases if question.answerable),
        "rightly_declined": share(answer.declined for question, answer in cases if question.answerable is False),
        "median_words": bootstrap((len(answer.shown.split()) for answer in answers if not answer.declined), np.median),
        "median_seconds": bootstrap(seconds, np.median),
        "p95_seconds": bootstrap(seconds, partial(np.percentile, q=95)),
    }


def figures_by_kind(cases: Sequence[Case]) -> dict[str, Any]:
    kinds = sorted({question.kind for question, _ in cases})
    return {kind: figures([case for case in cases if case[0].kind == kind]) for kind in kinds}
