"""The model answerer: a language model writes, and only sentences that pass verification are shown."""

import re
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby

from tutor.answering.answerer import Draft, Request
from tutor.answering.context import LEANS_ON_PREVIOUS, completed, with_context
from tutor.answering.evidence import Piece
from tutor.answering.excerpt import excerpt
from tutor.answering.prompt import prompt, reading
from tutor.answering.quote import QuoteAnswerer, set_out
from tutor.answering.verify import Verifier
from tutor.errors import ModelError
from tutor.ingest.blocks import sentences
from tutor.models.writers import Writer
from tutor.records import Event, Status, Text

_MAX_DROPPED = 2
_MIN_SHARE_OF_EVIDENCE = 0.55


class ModelAnswerer:
    def __init__(self, writer: Callable[[], Writer], verifier: Verifier) -> None:
        self._writer, self._verifier = writer, verifier

    def answer(self, request: Request) -> Generator[Event, None, Draft]:
        quoted = yield from QuoteAnswerer().answer(request)
        cited = {piece.passage for piece in quoted.support}
        others = (item.piece for item in request.evidence if item.piece.passage in cited)
        pieces = reading(quoted.support, (piece for piece in others if piece.block.kind != "heading"))
        yield Status("Writing an answer from this passage")
        try:
            written = yield from self._write(request, pieces)
        except ModelError as error:
            return replace(quoted, notice=f"{error} This is the book's own wording instead.")
        if request.stop.is_set():
            return replace(quoted, notice="Stopped. This is the book's own wording.")
        draft = _assemble(written, request)
        if _weight(draft.support, request) <= _MIN_SHARE_OF_EVIDENCE * _weight(quoted.support, request):
            notice = "The model's verified sentences missed too much, so this is the book's own wording."
            return replace(quoted, notice=notice, written=draft.written)
        return draft

    def _write(self, request: Request, pieces: list[Piece]) -> Generator[Event, None, dict[str, list[Piece]]]:
        """Each sentence written, with the pieces that support it: none if it was dropped."""
        written: dict[str, list[Piece]] = {}
        grounds: list[Piece] = []
        messages = prompt(request.search.query.text, (piece.standalone for piece in pieces))
        with closing(self._writer().write(messages, request.stop)) as stream:
            for sentence in whole_sentences(stream, pieces):
                if request.stop.is_set() or sentence in written:
                    break
                # A reworded "it" means nothing, or the wrong thing, once the sentence before it is gone.
                dangles = LEANS_ON_PREVIOUS.match(sentence) and not grounds and not _is_copy(sentence, pieces)
                grounds = written[sentence] = [] if dangles else self._verifier.support(sentence, pieces)
                if grounds:
                    yield Text(f"{excerpt(grounds)}\n\n" if _is_best_quoted(sentence, grounds) else f"{sentence} ")
                elif sum(not found for found in written.values()) >= _MAX_DROPPED:
                    break
        return written


def _assemble(written: dict[str, list[Piece]], request: Request) -> Draft:
    """Copied lines are set as the book sets them, with what they need to be understood."""
    kept = [(sentence, grounds) for sentence, grounds in written.items() if grounds]
    paragraphs, support = [], []
    for is_quoted, run in groupby(kept, key=lambda pair: _is_best_quoted(*pair)):
        own = dict(run)
        pieces = [piece for grounds in own.values() for piece in grounds]
        if is_quoted:
            pieces = completed([needed for piece in pieces for needed in with_context(piece)])
            paragraphs.append(set_out(pieces, request) if len(own) == len(kept) else excerpt(pieces))
        else:
            paragraphs.append(" ".join(own))
        support += pieces
    verdicts = tuple((sentence, bool(grounds)) for sentence, grounds in written.items())
    return Draft("\n\n".join(paragraphs), "model", list(dict.fromkeys(support)), written=verdicts)


def _is_best_quoted(sentence: str, grounds: list[Piece]) -> bool:
    """The book's own text is shown for a copy, for part of one, and for code, which no rewording leaves runnable."""
    return any(sentence in piece.standalone or piece.block.kind == "code" for piece in grounds)


def _is_copy(sentence: str, pieces: Sequence[Piece]) -> bool:
    return any(sentence == piece.standalone for piece in pieces)


def _weight(pieces: list[Piece], request: Request) -> float:
    return sum(item.chance for item in request.evidence if item.piece in pieces)


def whole_sentences(chunks: Iterable[str], pieces: Sequence[Piece] = ()) -> Iterator[str]:
    """Each sentence as soon as the next begins. A copied piece counts as one; an unfinished one is dropped."""

    def split(line: str) -> list[str]:
        if _is_copy(line.strip(), pieces):
            return [line.strip()]
        return sentences(re.sub(r"^\s*([-*•]|\d+[.)]) +", "", line))

    pending = ""
    for chunk in chunks:
        *lines, pending = (pending + chunk).split("\n")
        yield from (sentence for line in lines for sentence in split(line))
        may_be_copy = any(piece.standalone.startswith(pending.strip()) for piece in pieces)
        if len(parts := split(pending)) > 1 and pending.count("`") % 2 == 0 and not may_be_copy:
            yield from parts[:-1]
            pending = pending[pending.rindex(parts[-1]) :]
    if _is_copy(pending.strip(), pieces) or pending.rstrip().endswith((".", "!", "?", "”", "`", ")")):
        yield from split(pending)
