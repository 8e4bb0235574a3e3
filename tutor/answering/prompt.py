"""What a language model is given to read. Training uses the very same prompt."""

from collections.abc import Iterable

from tutor.answering.evidence import Piece
from tutor.models.writers import Messages

READING_WORDS = 110
_INSTRUCTION = "Answer briefly, using only the passage's own words."


def prompt(question: str, lines: Iterable[str]) -> Messages:
    passage = "\n".join(lines)
    return [
        {"role": "system", "content": _INSTRUCTION},
        {"role": "user", "content": f"Passage:\n{passage}\n\nQuestion: {question}"},
    ]


def reading(needed: list[Piece], others: Iterable[Piece]) -> list[Piece]:
    """The needed pieces, and as many others as keep the prompt short, in the book's order."""
    pieces = dict.fromkeys(needed)
    for piece in others:
        if sum(len(kept.text.split()) for kept in [*pieces, piece]) <= READING_WORDS and not piece.is_solution:
            pieces[piece] = None
    passages = list(dict.fromkeys(piece.passage for piece in pieces))
    return sorted(pieces, key=lambda piece: (passages.index(piece.passage), piece.place))
