"""Scores a set of answers, and accounts for every question that gets no score."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tutor.evaluation.answers import Answer
from tutor.evaluation.intervals import bootstrap
from tutor.evaluation.questions import Question

if TYPE_CHECKING:
    from tutor.evaluation.judging.metrics import Metrics

_OF_ANSWER, _OF_CONTEXT = ("faithfulness", "answer_relevancy"), ("context_precision", "context_recall")
METRICS = _OF_ANSWER + _OF_CONTEXT
Scores = dict[str, Any]
"""Under each metric a number, or else the reason why there is none; and the `unsupported` sentences."""


def score(metrics: "Metrics", question: Question, answer: Answer, answerer: str) -> Scores:
    asked, passages = question.question, answer.passages
    scores: Scores = {"unsupported": []}
    if answer.declined:
        scores |= dict.fromkeys(_OF_ANSWER, "declined")
    else:
        scores["answer_relevancy"] = metrics.answer_relevancy(asked, answer.text).value
        if answer.answerer != answerer:  # a quote's perfect score must not be credited to a model
            scores["faithfulness"] = "quoted instead"
        else:
            faithfulness = metrics.faithfulness(asked, answer.text, passages)
            scores |= {"faithfulness": faithfulness.value, "unsupported": faithfulness.unsupported}

    if question.answerable is False:
        scores |= dict.fromkeys(_OF_CONTEXT, "not covered")
    elif not question.reference:
        scores |= dict.fromkeys(_OF_CONTEXT, "no reference")
    elif not passages:
        scores |= dict.fromkeys(_OF_CONTEXT, 0.0)
    else:
        scores["context_precision"] = metrics.context_precision(asked, question.reference, passages).value
        scores["context_recall"] = metrics.context_recall(asked, question.reference, passages).value
    return {name: "unscored" if value is None else value for name, value in scores.items()}


def summarise(scores: Sequence[Scores]) -> dict[str, Any]:
    return {
        metric: {
            "mean": bootstrap(own[metric] for own in scores if not isinstance(own[metric], str)),
            "left_out": dict(Counter(own[metric] for own in scores if isinstance(own[metric], str))),
        }
        for metric in METRICS
    }
