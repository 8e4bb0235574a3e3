"""Fill-in-the-blank cards, made from the sentences of the learner's own material."""

import re
from collections.abc import Iterator

from tutor.answering.context import LEANS_ON_PREVIOUS
from tutor.answering.evidence import Piece, pieces_of
from tutor.records import Passage
from tutor.retrieval.keywords import KeywordIndex
from tutor.retrieval.terms import terms
from tutor.storage import fingerprint
from tutor.study.cards import Point, QuizCard

BLANK = "_____"
BLANK_PROMPT = "Fill in the blank:"
_SENTENCE_WORDS = range(6, 46)
# A whole number or a whole word of four letters or more.
_CANDIDATE = re.compile(r"(?<![\w.,'’-])(?:\d+(?:[.,]\d+)*(?:e-?\d+)?|[^\W\d_][\w-]{2,}\w)(?![\w'’-]|[.,]\d)")
_NOT_PLAIN_STATEMENT = re.compile(r"[`$|?]|://|__")
_BOLD = re.compile(r"\*\*([^*:]{3,40})\*\*")
_AFTER_ARTICLE = re.compile(r"\b(?:an?|the|of|called|as|its|with|by|in) $", re.I)


def card_prefix(passage: Passage) -> str:
    """How the ids of its cards begin. They last for as long as the passage's text does."""
    return f"blank-{fingerprint(passage.text)}"


def prefix_of(card_id: str) -> str:
    return card_id.rsplit("-", 2)[0]


def blank_cards(passage: Passage, keywords: KeywordIndex) -> Iterator[QuizCard]:
    for piece in pieces_of(passage):
        sentence = " ".join(piece.text.replace("**", "").split())
        is_prose = piece.block.kind in ("paragraph", "item") and not _NOT_PLAIN_STATEMENT.search(sentence)
        stands_alone = len(sentence.split()) in _SENTENCE_WORDS and not LEANS_ON_PREVIOUS.match(sentence)
        if is_prose and stands_alone and (missing := _worth_recalling(sentence, piece, keywords)):
            question = f"{BLANK_PROMPT} {sentence[: missing.start()]}{BLANK}{sentence[missing.end() :]}"
            name = f"{card_prefix(passage)}-{piece.place[0]}-{piece.place[1]}"
            yield QuizCard(name, question, missing[0], (Point(missing[0]),), (piece,), is_blank=True)


def _worth_recalling(sentence: str, piece: Piece, keywords: KeywordIndex) -> re.Match[str] | None:
    """A term in bold, a number, a name or else a rare noun. Never one that the rest of the card shows."""
    bold = [match for term in _BOLD.findall(piece.text) if (match := re.search(re.escape(term), sentence))]

    def is_hidden(match: re.Match[str]) -> bool:
        rest = f"{BLANK_PROMPT} {piece.passage.document} {sentence[: match.start()]} {sentence[match.end() :]}"
        return (
            bool(terms(match[0]))
            and match[0].lower() not in rest.lower()
            and not set(terms(match[0])) & set(terms(rest))
        )

    def worth(match: re.Match[str]) -> tuple[bool, bool, bool, float, int]:
        word, before = match[0], sentence[: match.start()]
        is_name = word[0].isdigit() or (bool(before) and word[0].isupper())
        is_noun = bool(_AFTER_ARTICLE.search(before)) and not word.endswith(("ly", "ed", "est"))
        return match in bold, is_name, is_noun, keywords.rarity(terms(word)[0]), len(word)

    return max(filter(is_hidden, [*bold, *_CANDIDATE.finditer(sentence)]), key=worth, default=None)
