"""Examples of the skill to be taught: answer from the given passage, briefly, in its own sentences."""

import json
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tutor.answering.evidence import Piece, pieces_of, quotes
from tutor.answering.prompt import prompt, reading
from tutor.errors import TutorError
from tutor.evaluation.questions import Question
from tutor.models.writers import Messages
from tutor.records import Passage
from tutor.retrieval.index import Index
from tutor.retrieval.terms import terms
from tutor.storage import read_text

_HELD_OUT_EVERY = 4
_ANSWER_WORDS = 65
_FEWEST_SENTENCE_WORDS, _MOST_SENTENCE_WORDS = 8, 40


@dataclass(frozen=True)
class Example:
    question: str
    pieces: list[Piece]
    answer: list[Piece]
    mistake: str = ""

    @property
    def messages(self) -> Messages:
        return prompt(self.question, (piece.standalone for piece in self.pieces))

    @property
    def completion(self) -> str:
        return "\n".join(piece.standalone for piece in self.answer)


def held_out_sections(index: Index) -> set[str]:
    """Never trained on, so that the figures show whether the skill carries over."""
    sections = list(dict.fromkeys(passage.heading for passage in index.book.passages))
    return set(sections[2::_HELD_OUT_EVERY])


def from_cards(index: Index, chance: random.Random) -> Iterator[Example]:
    held_out = held_out_sections(index)
    for passage, numbers in index.cards_of.items():
        for card in (index.book.cards[number] for number in numbers if passage.heading not in held_out):
            quoted = _quoted(card.support, passage)
            for ask in [card.question, *card.asks] if quoted else []:
                yield _example(ask, quoted, chance, card.mistake)


def from_added(index: Index, chance: random.Random, count: int) -> Iterator[Example]:
    """Added material has no cards, so a sentence is asked for by its three rarest words."""
    added = index.passages[len(index.book.passages) :]
    for passage in chance.sample(added, min(count, len(added))):
        sentences = [
            piece
            for piece in pieces_of(passage)
            if piece.block.kind == "paragraph"
            and _FEWEST_SENTENCE_WORDS <= len(piece.text.split()) <= _MOST_SENTENCE_WORDS
        ]
        for piece in chance.sample(sentences, min(1, len(sentences))):
            words = [word for word in dict.fromkeys(piece.text.split()) if word.isalpha() and terms(word)]
            rarest = sorted(words, key=lambda word: -index.keywords.rarity(terms(word)[0]))[:3]
            yield _example(f"What does it say about {', '.join(rarest)}?", [piece], chance)


def from_squad(path: Path, chance: random.Random) -> list[Example]:
    """SQuAD's questions, answered by the sentence that holds the span which people marked."""
    try:
        articles = json.loads(read_text(path))["data"]
        marked = [
            (Passage("SQuAD", (article["title"],), paragraph["context"]), item["question"], item["answers"][0]["text"])
            for article in articles
            for paragraph in article["paragraphs"]
            for item in paragraph["qas"]
            if item["answers"]
        ]
    except (ValueError, RecursionError, LookupError, TypeError) as error:
        raise TutorError(f"{path} is not a SQuAD file (.json or .json.gz): {error}") from error
    holding = [(question, [p for p in pieces_of(text)[1:] if span in p.text]) for text, question, span in marked]
    return [
        _example(question, pieces, chance)
        for question, pieces in holding
        if len(pieces) == 1 and len(pieces[0].text.split()) <= _MOST_SENTENCE_WORDS
    ]


def for_testing(index: Index, questions: list[Question]) -> list[tuple[Question, Example]]:
    """Questions on the held-out sections, each with a reading that holds its answer."""
    chance, held_out = random.Random(0), held_out_sections(index)
    cases = []
    for question in (question for question in questions if not question.history):
        for passage in (passage for passage in index.book.passages if passage.heading in held_out):
            quoted = _quoted(question.evidence, passage)
            if quoted and question.is_right_answer(" ".join(piece.standalone for piece in quoted)):
                cases.append((question, _example(question.question, quoted, chance)))
                break
    return chance.sample(cases, len(cases))


def _quoted(quotations: list[str], passage: Passage) -> list[Piece]:
    """The first quotations' pieces that make a short answer."""
    found = [piece for quotation in quotations for piece in pieces_of(passage) if quotes(quotation, piece)]
    kept: list[Piece] = []
    for piece in dict.fromkeys(found):
        if not kept or sum(len(other.standalone.split()) for other in [*kept, piece]) <= _ANSWER_WORDS:
            kept.append(piece)
    return kept


def _example(question: str, answer: list[Piece], chance: random.Random, mistake: str = "") -> Example:
    """The other sentences differ each time, so that a passage cannot be learnt by heart."""
    others = list(pieces_of(answer[0].passage)[1:])
    pieces = reading(answer, chance.sample(others, len(others)))
    return Example(question, pieces, [piece for piece in pieces if piece in answer], mistake)
