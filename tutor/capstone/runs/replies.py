"""Turns runs and accounts into the chat's events."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from tutor.answering.answerer import Draft
from tutor.answering.citing import cite
from tutor.answering.contents import plain_words
from tutor.answering.evidence import pieces_of
from tutor.capstone.runs.accounts import Account
from tutor.ingest.book import load_book
from tutor.records import Event, Reply, Status, Text
from tutor.retrieval.query import Topic
from tutor.sandbox.process import NeedsConfirmation
from tutor.turns import Turn

Result = TypeVar("Result")
CONFIRM = "yes, run it without isolation"
_STREAMED_CHARACTERS = 6000  # the page is redrawn for each piece


def streamed(output: Generator[str, None, Result], status: str, shown: bool = True) -> Generator[Event, None, Result]:
    """Shows output as an indented block, which no text inside it can close."""
    yield Status(status)
    room, opening = _STREAMED_CHARACTERS if shown else 0, "\n\n    "
    with closing(output):
        while True:
            try:
                text = next(output)
            except StopIteration as end:
                return end.value
            if room > 0:
                yield Text(opening + text[:room].replace("\n", "\n    "))
                room, opening = room - len(text), ""
                if room <= 0:
                    yield Status(f"{status}. The rest of the output is shown at the end")


def needs_confirmation(error: NeedsConfirmation) -> Reply:
    return Reply(f"{error} Nothing has run. If you trust this code, say “{CONFIRM}”.", suggestions=(CONFIRM,))


def confirms(message: str) -> bool:
    return plain_words(message) in (plain_words(CONFIRM), "yes")


def reply_of(account: Account, turn: Turn, suggestions: Sequence[str] = (), files: Sequence[Path] = ()) -> Reply:
    """Cites what the account quotes, and makes that the topic of any follow-up."""
    support = [
        piece
        for quote in [*account.relies_on, *account.quotes]
        for piece in pieces_of(quote.passage)
        if piece.block == quote.block and piece.text in quote.text
    ]
    if support:
        turn.conversation.topic = Topic.of(support[0].passage)
    reply = cite(Draft(account.markdown, "quote", support), (), load_book(), explain_fold=False)
    # Faults elsewhere in those passages have no bearing on a run, and would bury its result.
    sources = tuple(replace(source, errata=()) for source in reply.sources)
    return replace(reply, sources=sources, suggestions=tuple(suggestions), files=tuple(files))
