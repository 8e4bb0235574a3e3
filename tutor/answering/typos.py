"""Mends typos in the words that commands are made of, so that "quizz me" and "run optoin A" are understood."""

import re
from functools import cache

from tutor.ingest.book import load_book
from tutor.retrieval.spelling import Speller

_COMMAND_WORDS = """capstone check entropy example export help hint memory option options please progress project quiz
reference run section show simpler skip solution start step stop summarise summarize summary"""
_LONGEST_COMMAND = 200
_WORD = re.compile(r"(?<!\S)[A-Za-z]+(?=[,.:!?]*(?!\S))")


def mended(message: str) -> str:
    if len(message) > _LONGEST_COMMAND:
        return message
    known, speller = _vocabulary()
    return _WORD.sub(lambda word: word[0] if word[0].lower() in known else speller.correct(word[0]), message)


@cache
def _vocabulary() -> tuple[set[str], Speller]:
    """The book's own words are never typos: "rnn" is one letter from "run"."""
    text = " ".join(passage.searchable for passage in load_book().passages).lower()
    return set(re.findall(r"[a-z]+", text)), Speller([_COMMAND_WORDS])
