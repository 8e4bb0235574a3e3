"""Question sets, and what counts as a right passage and a right answer."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tutor.config import MAX_MESSAGE_CHARACTERS
from tutor.errors import TutorError
from tutor.ingest.book import bare
from tutor.storage import read_json_lines


@dataclass(frozen=True)
class Question:
    id: Any
    question: str
    history: list[str] = field(default_factory=list)
    kind: str = "unlabelled"
    answerable: bool | None = None
    evidence: list[str] = field(default_factory=list)
    facts: list[list[str]] = field(default_factory=list)
    reference: str = ""

    def is_right_passage(self, text: str) -> bool:
        """It holds any one evidence quote."""
        return any(bare(quote) in bare(text) for quote in self.evidence)

    def is_right_answer(self, answer: str) -> bool:
        """It holds one alternative from every group of facts."""
        return all(any(fact.lower() in answer.lower() for fact in group) for group in self.facts)


def _texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


_FIELDS = {
    "question": (lambda value: isinstance(value, str) and value.strip(), "some text"),
    "history": (_texts, "a list of the learner's earlier messages"),
    "kind": (lambda value: isinstance(value, str), "text"),
    "answerable": (lambda value: isinstance(value, bool), "true or false"),
    "evidence": (_texts, "a list of quotations"),
    "facts": (lambda value: isinstance(value, list) and all(map(_texts, value)), "a list of lists of text"),
    "reference": (lambda value: isinstance(value, str), "text"),
}


def read_questions(path: Path) -> list[Question]:
    """Only `question` is required."""
    questions = []
    for number, row in read_json_lines(path):
        given: dict[str, Any] = {"question": None} | {name: row[name] for name in _FIELDS if row.get(name) is not None}
        for name, value in given.items():
            is_valid, expected = _FIELDS[name]
            if not is_valid(value):
                raise TutorError(f'{path}, line {number}: "{name}" must be {expected}.')
        if max(map(len, [row["question"], *(row.get("history") or [])])) > MAX_MESSAGE_CHARACTERS:
            raise TutorError(f"{path}, line {number}: a message is over {MAX_MESSAGE_CHARACTERS:,} characters.")
        questions.append(_without_blank_labels(Question(row.get("id", number), **given)))
    if not questions:
        raise TutorError(f"{path} holds no questions.")
    return questions


def _without_blank_labels(question: Question) -> Question:
    """Every text holds an empty one, so a blank label would count any passage or answer as right."""
    groups = [[fact for fact in group if fact.strip()] for group in question.facts]
    evidence = [quote for quote in question.evidence if bare(quote)]
    return replace(question, evidence=evidence, facts=[group for group in groups if group])
