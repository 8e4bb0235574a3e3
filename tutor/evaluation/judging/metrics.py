"""The four RAGAS metrics, computed by the ragas library with either judge."""

import asyncio
import logging
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from ragas.metrics.collections import AnswerRelevancy, ContextPrecision, ContextRecall, Faithfulness

from tutor.evaluation.journal import Journal
from tutor.evaluation.judging.local import LocalJudge
from tutor.evaluation.judging.server import ServerJudge
from tutor.evaluation.judging.stand_in import Embeddings, StandIn
from tutor.models.loader import Models
from tutor.storage import fingerprint


@dataclass(frozen=True)
class Score:
    value: float | None
    """None if the judge gave nothing usable."""
    unsupported: list[str] = field(default_factory=list)


class _Faithfulness(Faithfulness):
    """Keeps the verdicts. Ragas divides by however many come back, so one too few would raise the score."""

    unsupported: list[str]

    async def _create_verdicts(self, statements: list[str], context: str) -> Any:
        verdicts = await super()._create_verdicts(statements, context)
        if len(verdicts.statements) != len(statements):
            verdicts.statements = []
        self.unsupported = [verdict.statement for verdict in verdicts.statements if not verdict.verdict]
        return verdicts


class Metrics:
    def __init__(self, judge: LocalJudge | ServerJudge, models: Models) -> None:
        self.judge = judge
        self._loop = asyncio.Runner()  # one for the whole run, because a server's connections belong to it
        self._thread = ThreadPoolExecutor(1)  # the caller's thread may have a loop running, as a notebook's does
        llm = StandIn(judge) if isinstance(judge, LocalJudge) else judge.llm()
        self._faithfulness = _Faithfulness(llm)
        self._relevancy = AnswerRelevancy(llm, Embeddings(models.embedder()))
        self._precision, self._recall = ContextPrecision(llm), ContextRecall(llm)
        self._served = Journal(models.settings.cache / "evaluation" / "served-judges.jsonl")
        logging.getLogger("instructor").setLevel(logging.CRITICAL)  # it logs each bad reply in full

    def faithfulness(self, question: str, answer: str, contexts: list[str]) -> Score:
        return self._score(
            self._faithfulness, user_input=question, response=answer, retrieved_contexts=_apart(contexts)
        )

    def answer_relevancy(self, question: str, answer: str) -> Score:
        return self._score(self._relevancy, user_input=question, response=answer)

    def context_precision(self, question: str, reference: str, contexts: list[str]) -> Score:
        return self._score(
            self._precision, user_input=question, reference=reference, retrieved_contexts=_apart(contexts)
        )

    def context_recall(self, question: str, reference: str, contexts: list[str]) -> Score:
        return self._score(self._recall, user_input=question, reference=reference, retrieved_contexts=_apart(contexts))

    def _score(self, metric: Any, **inputs: Any) -> Score:
        def run() -> dict[str, Any]:
            metric.unsupported = []
            value = self._thread.submit(self._loop.run, metric.ascore(**inputs)).result().value
            return vars(Score(None if math.isnan(value) else value, metric.unsupported))

        if not all(inputs.values()):
            return Score(None)
        if isinstance(self.judge, LocalJudge):  # it saves its own verdicts
            return Score(**run())
        key = fingerprint(self.judge.endpoint, self.judge.name, metric.name, inputs)
        try:
            return Score(**self._served.recall(key, run))
        except Exception as error:  # a reply that cannot be read surfaces as any of three libraries' errors
            self.judge.stop_if_down(error)
            return Score(None)


def _apart(contexts: list[str]) -> list[str]:
    """Ragas joins passages with one newline, which would run their paragraphs together."""
    return [f"{context}\n" for context in contexts]
