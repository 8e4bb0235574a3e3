"""Answers the requests that ragas would send to a large model, with the local judge and embedder."""

import json
from typing import Any

from ragas.embeddings.base import BaseRagasEmbedding
from ragas.llms.base import InstructorBaseRagasLLM

from tutor.evaluation.judging.claims import claims
from tutor.evaluation.judging.local import LocalJudge
from tutor.models.encoders import Embedder


class StandIn(InstructorBaseRagasLLM):
    def __init__(self, judge: LocalJudge) -> None:
        self._judge = judge

    def generate(self, prompt: str, response_model: Any) -> Any:
        """A ragas prompt ends with its input as JSON, and the reply's type says which step it is."""
        given = json.loads(prompt.rpartition("\ninput: ")[2].removesuffix("\nOutput: "))
        step = {
            "StatementGeneratorOutput": self._statements,
            "NLIStatementOutput": self._verdicts,
            "AnswerRelevanceOutput": self._question,
            "ContextPrecisionOutput": self._usefulness,
            "ContextRecallOutput": self._attributions,
        }[response_model.__name__]
        return response_model(**step(given))

    async def agenerate(self, prompt: str, response_model: Any) -> Any:
        return self.generate(prompt, response_model)

    def _statements(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"statements": claims(given["answer"])}

    def _verdicts(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"statements": self._judged(given["statements"], given["context"], "verdict")}

    def _attributions(self, given: dict[str, Any]) -> dict[str, Any]:
        return {"classifications": self._judged(claims(given["answer"]), given["context"], "attributed")}

    def _usefulness(self, given: dict[str, Any]) -> dict[str, Any]:
        is_useful = any(self._judge.supports(given["context"], claim) for claim in claims(given["answer"]))
        return {"reason": "", "verdict": int(is_useful)}

    def _question(self, given: dict[str, Any]) -> dict[str, Any]:
        said = claims(given["response"])
        return {"question": self._judge.question_for(" ".join(said)) if said else "", "noncommittal": int(not said)}

    def _judged(self, statements: list[str], context: str, field: str) -> list[dict[str, Any]]:
        return [
            {"statement": claim, "reason": "", field: int(self._judge.supports(context, claim))} for claim in statements
        ]


class Embeddings(BaseRagasEmbedding):
    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        self._embedder = embedder

    def embed_text(self, text: str, **_: Any) -> list[float]:
        return self._embedder.embed([text])[0].tolist()

    async def aembed_text(self, text: str, **_: Any) -> list[float]:
        return self.embed_text(text)
