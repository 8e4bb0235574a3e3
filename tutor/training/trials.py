"""Lets a model answer, to find its mistakes and to score it."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from tutor.answering.evidence import Piece
from tutor.answering.model import whole_sentences
from tutor.answering.verify import Verifier
from tutor.evaluation.questions import Question
from tutor.models.local import LocalWriter
from tutor.records import Report
from tutor.retrieval.terms import terms
from tutor.storage import read_json_lines, write_json_lines
from tutor.training.examples import Example

_SAVE_EVERY = 10


@dataclass(frozen=True)
class Score:
    questions: int
    lacks_facts: int
    unsupported: int
    """Answers with a sentence that the verifier would drop."""
    wrong: int
    """Either of the two."""
    words: int
    """The median length."""


def answers_of(load: Callable[[], LocalWriter], examples: list[Example], log: Path, report: Report) -> list[str]:
    """Answers are saved as they come, so an interrupted trial goes on where it stopped."""
    rows = [row for _, row in read_json_lines(log)] if log.exists() else []
    if unanswered := examples[len(rows) :]:
        writer = load()
        for example in unanswered:
            rows.append({"answer": "".join(writer.write(example.messages, Event())).strip()})
            if len(rows) % _SAVE_EVERY == 0 or len(rows) == len(examples):
                write_json_lines(log, rows)
                report(f"{log.stem}: {len(rows)} of {len(examples)}")
    return [row["answer"] for row in rows]


def score(cases: list[tuple[Question, Example]], answers: list[str], verifier: Verifier) -> Score:
    lacking, unsupported = [], []
    for (question, example), answer in zip(cases, answers, strict=True):
        lacking.append(not question.is_right_answer(answer))
        written = whole_sentences([answer], example.pieces)
        unsupported.append(not all(verifier.support(sentence, example.pieces) for sentence in written))
    lengths = sorted(len(answer.split()) for answer in answers)
    wrong = sum(lacks or invents for lacks, invents in zip(lacking, unsupported, strict=True))
    return Score(len(cases), sum(lacking), sum(unsupported), wrong, lengths[len(lengths) // 2])


def is_mistake(answer: str, example: Example) -> bool:
    """It alters the passage, or leaves out part of the right answer. Saying a little more is no mistake."""
    lines = {line.strip() for line in answer.split("\n")}
    right = {piece.standalone for piece in example.answer}
    return not right <= lines <= {piece.standalone for piece in example.pieces}


def rearranged(answer: list[Piece], chance: random.Random) -> str:
    """The right answer with two of its words swapped: the kind of mistake that word overlap cannot catch."""
    lines = [piece.standalone.split() for piece in answer]
    words = max(lines, key=len)
    places = list({word: place for place, word in enumerate(words) if terms(word)}.values())
    if len(places) < 2:
        return ""
    first, second = chance.sample(places, 2)
    words[first], words[second] = words[second], words[first]
    return "\n".join(" ".join(line) for line in lines)
