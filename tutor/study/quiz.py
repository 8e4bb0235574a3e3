"""A quiz in progress, and what the learner reads at each step. The chat and the terminal both drive it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from tutor.answering.answerer import Draft
from tutor.answering.citing import cite
from tutor.answering.excerpt import excerpt
from tutor.ingest.book import load_book
from tutor.models.loader import Models
from tutor.records import Reply
from tutor.study import reviews
from tutor.study.cards import QuizCard, label_of, section_of
from tutor.study.grading.grader import MAX_ANSWER_CHARACTERS, Grade, grade
from tutor.study.words import forms

DEFAULT_COUNT = 10
_WORD = re.compile(r"\w+(?:[.,]\d+|-\d+)*")
_HEADLINES = {"right": "Right.", "partly": "Partly right.", "wrong": "Wrong."}


@dataclass
class Quiz:
    """Plain values only, so that it can be stored with its conversation."""

    cards: list[str] = field(default_factory=list)
    position: int = 0
    hinted: bool = False
    verdicts: list[str] = field(default_factory=list)
    last_review: int = 0

    @property
    def is_open(self) -> bool:
        return self.position < len(self.cards)

    def prompt(self, card: QuizCard) -> str:
        place = label_of(section_of(card.passage)) or card.passage.document
        return f"**Question {self.position + 1} of {len(self.cards)}** · {place}\n\n{card.question}"

    def answer(self, card: QuizCard, answer: str, models: Models, home: Path) -> Grade:
        graded, section = grade(answer, card, models), section_of(card.passage)
        kept = answer[:MAX_ANSWER_CHARACTERS]
        self.last_review = reviews.record(home, card.id, section, card.question, kept, graded.verdict, self.hinted)
        self.verdicts.append(graded.verdict)
        self.move_on()
        return graded

    def move_on(self) -> None:
        self.position, self.hinted = self.position + 1, False

    def stop(self) -> None:
        self.position = len(self.cards)

    def hint(self, card: QuizCard) -> str:
        """The points, with only the start of each word that the question does not have."""
        self.hinted = True

        def mask(word: re.Match[str]) -> str:
            text = word[0]
            if set(forms(text)) <= set(forms(card.question)) and not text.isupper() and not text[0].isdigit():
                return text
            shown = 0 if text[0].isdigit() else (len(text) + 1) // 3
            return text[:shown].ljust(len(text), "_")

        outline = "\n".join(f"- `{_WORD.sub(mask, point.text)}`" for point in card.points)
        return f"**Hint:** a full answer goes like this.\n\n{outline}"

    def overrule(self, home: Path, verdict: str = "") -> str:
        """With no verdict given, right becomes wrong and anything else becomes right."""
        if not self.verdicts:
            return "There is no verdict to overrule yet."
        verdict = verdict or ("wrong" if self.verdicts[-1] == "right" else "right")
        reviews.overrule(home, self.last_review, verdict)
        self.verdicts[-1] = verdict
        return f"Your last answer now counts as **{_HEADLINES[verdict].lower()[:-1]}**."

    def summary(self) -> str:
        right, answered = self.verdicts.count("right"), len(self.verdicts)
        score = f" {right} of {answered} right." if answered else ""
        advice = " Your next quiz starts with what you missed." if right < answered else ""
        return f"**Quiz over.**{score}{advice}"


def feedback(card: QuizCard, graded: Grade) -> Reply:
    parts = [f"**{_HEADLINES[graded.verdict]}** {graded.reason}".strip()]
    if graded.missed and not card.is_blank:
        parts[0] += f" You missed: {' '.join(graded.missed)}"
    if card.is_blank:
        parts.append(f"**Key:** {card.key}")
    elif card.from_book:
        parts.append(f"**Key** (the tutor's wording): {card.key}")
    else:
        parts.append(f"**Key** (not from the book, which asks this but gives no answer): {card.key}")
    if card.from_book and (shown := [piece for piece in card.support if not piece.is_solution]):
        parts.append("\n".join(f"> {line}" for line in excerpt(shown).split("\n")))
    return cite(Draft("\n\n".join(parts), "quote", list(card.support)), (), load_book(), explain_fold=False)
