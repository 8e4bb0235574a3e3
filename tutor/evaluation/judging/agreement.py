"""How well the judge and the chat's verifier each agree with the people who labelled RAGTruth."""

import random
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tutor.answering.verify import Verifier
from tutor.config import VERIFIER
from tutor.errors import TutorError
from tutor.evaluation.intervals import bootstrap
from tutor.evaluation.judging.claims import claims, sentences_of
from tutor.evaluation.progress import tracker
from tutor.models.loader import Models
from tutor.storage import first_file, read_json_lines

if TYPE_CHECKING:
    from tutor.evaluation.judging.metrics import Metrics

SAMPLE = 300
_CREDIT = "RAGTruth: Niu et al. (2024), MIT licence; part of its question-answering task, labelled by people."
Row = dict[str, Any]


def read_halves(path: Path) -> tuple[list[Row], list[Row]]:
    """Answers for tuning and answers for measuring, shuffled. No question has answers in both."""
    path = first_file(path, "qa.jsonl.gz", "qa.jsonl") if path.is_dir() else path
    lines = read_json_lines(path, source_id=str, question=str, passages=list, response=str, labels=list)
    rows = [row for _, row in lines]
    sources = sorted({row["source_id"] for row in rows})
    random.Random(0).shuffle(sources)
    random.Random(0).shuffle(rows)
    tuning = set(sources[: len(sources) // 2])
    return [row for row in rows if row["source_id"] in tuning], [row for row in rows if row["source_id"] not in tuning]


def measure(rows: Sequence[Row], metrics: "Metrics", models: Models) -> dict[str, Any]:
    """An answer is flagged if any one of its claims is found unsupported."""
    if len({bool(row["labels"]) for row in rows}) < 2:
        raise TutorError("The measured half of the data needs answers both with and without labelled faults.")
    verifier = Verifier(models.entailer)
    by_judge, by_verifier, unscored = [], [], 0
    for row in tracker(models.report, "Judging labelled answers")(rows):
        passages = list(map(str, row["passages"]))
        score = metrics.faithfulness(row["question"], row["response"], passages)
        unscored += score.value is None
        by_judge.append(bool(score.unsupported))
        groups = list(map(sentences_of, passages))
        premises = [text for group in groups for text in [*group, *map(" ".join, pairwise(group))]]
        by_verifier.append(any(verifier.best_premise(claim, premises) is None for claim in claims(row["response"])))
    return {
        "answers": len(rows),
        "faulty": sum(bool(row["labels"]) for row in rows),
        "judge": {"name": metrics.judge.name, "unscored": unscored, **agreement(rows, by_judge)},
        "verifier": {"name": VERIFIER, **agreement(rows, by_verifier)},
        "credit": _CREDIT,
    }


def agreement(rows: Sequence[Row], flagged: Sequence[bool]) -> dict[str, Any]:
    """Answers to one question are alike, so the intervals resample whole questions."""
    tables = {row["source_id"]: np.zeros((2, 2)) for row in rows}  # counts, by [is faulty, is flagged]
    for row, flag in zip(rows, flagged, strict=True):
        tables[row["source_id"]][int(bool(row["labels"])), int(flag)] += 1

    def rates(samples: np.ndarray, axis: int) -> np.ndarray:
        """For each sample: the share of sound answers passed, and of faulty answers caught."""
        totals = samples.sum(axis=axis)
        with np.errstate(invalid="ignore"):  # a resample can lack one kind
            return totals.diagonal(axis1=1, axis2=2) / totals.sum(axis=2)

    return {
        "balanced_accuracy": bootstrap(tables.values(), lambda samples, axis: rates(samples, axis).mean(axis=1)),
        "sound_passed": bootstrap(tables.values(), lambda samples, axis: rates(samples, axis)[:, 0]),
        "faulty_caught": bootstrap(tables.values(), lambda samples, axis: rates(samples, axis)[:, 1]),
    }
