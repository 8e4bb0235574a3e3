"""The model answerer: a language model writes, and only sentences that pass verification are shown."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from tutor.answering.answerer import Draft, Request
from tutor.answering.evidence import Piece, pieces_of
from tutor.answering.quote import LEANS_ON_PREVIOUS, QuoteAnswerer
from tutor.answering.verify import Verifier
from tutor.errors import ModelError
from tutor.ingest.blocks import sentences
from tutor.models.writers import Messages, Writer
from tutor.records import Event, Status, Text

_INSTRUCTION = "Answer the question in one to three short sentences. Use only the passage, and keep its words."
_MAX_DROPPED = 2


def prompt(question: str, pieces: Iterable[Piece]) -> Messages:
    passage = "\n".join(piece.standalone for piece in pieces)
    return [
        {"role": "system", "content": _INSTRUCTION},
        {"role": "user", "content": f"Passage:\n{passage}\n\nQuestion: {question}"},
    ]


class ModelAnswerer:
    def __init__(self, writer: Callable[[], Writer], verifier: Verifier) -> None:
        self._writer, self._verifier = writer, verifier

    def answer(self, request: Request) -> Generator[Event, None, Draft]:
        quoted = yield from QuoteAnswerer().answer(request)
        pieces = reading(quoted.support)
        kept: list[str] = []
        support: list[Piece] = []
        written: list[tuple[str, bool]] = []
        yield Status("Writing an answer from this passage")
        try:
            with closing(self._writer().write(prompt(request.search.query.text, pieces), request.stop)) as stream:
                for sentence in whole_sentences(stream):
                    if request.stop.is_set() or sentence in kept or len(written) - len(kept) >= _MAX_DROPPED:
                        break
                    # "It" means nothing, or the wrong thing, once the sentence before it is gone.
                    dangles = LEANS_ON_PREVIOUS.match(sentence) and not (written and written[-1][1])
                    grounds = [] if dangles else self._verifier.support(sentence, pieces)
                    written.append((sentence, bool(grounds)))
                    if grounds:
                        kept.append(sentence)
                        support += grounds
                        yield Text(f"{sentence} ")
        except ModelError as error:
            return replace(quoted, notice=f"{error} This is the book's own wording instead.")
        if request.stop.is_set():
            return replace(quoted, notice="Stopped. This is the book's own wording.")
        if request.evidence[0].piece not in support:  # what is left does not reach the point
            notice = "Too little of the model's answer could be verified, so this is the book's own wording."
            return replace(quoted, notice=notice, written=tuple(written))
        return Draft(" ".join(kept), "model", list(dict.fromkeys(support)), written=tuple(written))


def reading(quoted: list[Piece]) -> list[Piece]:
    """What the model may read: the quoted passages' prose, but only the quoted lines of a listing."""
    return [
        piece
        for passage in dict.fromkeys(piece.passage for piece in quoted)
        for piece in pieces_of(passage)
        if piece in quoted or piece.block.kind != "code"
    ]


def whole_sentences(chunks: Iterable[str]) -> Iterator[str]:
    """Each sentence as soon as the next begins. An unfinished last one is dropped."""
    pending = ""
    for chunk in chunks:
        *lines, pending = (pending + chunk).split("\n")
        finished = [sentence for line in lines for sentence in sentences(line)]
        if len(parts := sentences(pending)) > 1 and pending.count("`") % 2 == 0:
            finished += parts[:-1]
            pending = pending[pending.rindex(parts[-1]) :]
        yield from (re.sub(r"^([-*•]|\d+[.)]) +", "", sentence) for sentence in finished)
    if pending.rstrip().endswith((".", "!", "?", "”", "`", ")")):
        yield from sentences(pending)
