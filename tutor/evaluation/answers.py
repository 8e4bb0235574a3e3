"""Puts a question set to the tutor or to the stock stack, and keeps what each said."""

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, replace

from tutor.config import Settings
from tutor.conversation import Tutor
from tutor.evaluation.journal import Journal
from tutor.evaluation.judging.claims import is_refusal
from tutor.evaluation.progress import Track
from tutor.evaluation.provenance import tutor_fingerprint
from tutor.evaluation.questions import Question
from tutor.evaluation.stock import FOLDER, StockStack
from tutor.ingest.blocks import sentences
from tutor.records import Reply
from tutor.storage import fingerprint

DEPTH = 5
"""How far down each ranking is read: a learner is shown five passages."""


@dataclass(frozen=True)
class Answer:
    shown: str
    """All that the learner reads, with errata and citations."""
    text: str
    """The answer itself, which is what a judge reads."""
    declined: bool
    answerer: str
    passages: list[str]
    ranks: dict[str, int | None]
    """Where each stage put the first right passage. None if not in the first five."""
    draft: list[tuple[str, bool]] = field(default_factory=list)
    seconds: dict[str, float] = field(default_factory=dict)

    def before_verification(self) -> "Answer":
        """What the learner would have read if nothing had been checked."""
        if not self.draft:
            return replace(self, seconds={})
        text = "\n\n".join(sentence for sentence, _ in self.draft)
        return replace(self, shown=text, text=text, answerer="model", draft=[], seconds={})


def tutor_answers(tutor: Tutor, answerer: str, questions: Sequence[Question], track: Track) -> list[Answer]:
    journal = Journal(tutor.settings.home / "reports" / "answers" / f"{tutor_fingerprint(tutor)}.jsonl")

    def answer(question: Question) -> Answer:
        key = fingerprint(answerer, question.question, question.history, question.evidence)
        return Answer(**journal.recall(key, lambda: vars(_ask(tutor, answerer, question))))

    return [answer(question) for question in track(questions)]


def _ask(tutor: Tutor, answerer: str, question: Question) -> Answer:
    conversation = tutor.resume(question.history)
    before = copy(conversation)
    *_, reply = tutor.reply(question.question, conversation, answerer)
    assert isinstance(reply, Reply)
    # The likes of "summarise S7" are answered without a search.
    rankings = (reply.rankings or tutor.search(question.question, before).rankings) if question.evidence else {}
    passages = [source.passage for source in reply.sources]
    ranks = {
        stage: _first_right(question, (passage.text for passage in ranked[:DEPTH]))
        for stage, ranked in {**rankings, "shown": passages}.items()
    }
    texts = [f"# {passage.section or passage.document}\n\n{passage.text}" for passage in passages]
    draft = list(reply.draft)
    return Answer(reply.markdown, reply.text, reply.declined, reply.answerer, texts, ranks, draft, reply.seconds)


def stock_answers(stock: StockStack, settings: Settings, questions: Sequence[Question], track: Track) -> list[Answer]:
    """Those to the development questions are shipped. They carry no timings: `tutor bench` measures speed."""
    name = f"answers-{stock.fingerprint}.jsonl"
    journal = Journal(settings.cache / "evaluation" / f"stock-{name}", FOLDER / name)

    def write(question: str) -> dict[str, object]:
        rankings = stock.search(question)
        text = "".join(stock.answer(question, rankings))
        return {"rankings": {stage: rows[:DEPTH] for stage, rows in rankings.items()}, "answer": text}

    def answer(question: Question) -> Answer:
        saved = journal.recall(question.question, lambda: write(question.question))
        text, rankings = saved["answer"].strip(), saved["rankings"]
        ranks = {stage: _first_right(question, (stock.chunks[row] for row in rows)) for stage, rows in rankings.items()}
        ranks["shown"] = ranks["cross_encoder"]
        return Answer(text, text, _declines(text), "stock", stock.context(rankings), ranks)

    return [answer(question) for question in track(questions)]


def _declines(text: str) -> bool:
    """The stock stack can only say so in words."""
    return not text or is_refusal(sentences(text)[0])


def _first_right(question: Question, texts: Iterable[str]) -> int | None:
    return next((rank for rank, text in enumerate(texts, start=1) if question.is_right_passage(text)), None)
