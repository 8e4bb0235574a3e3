"""Cuts an answer into claims, and picks the few sentences of the passages that each claim is held against."""

import re
from functools import lru_cache

from tutor.answering.evidence import Piece, pieces_of
from tutor.records import Passage
from tutor.retrieval.terms import terms

_PREMISE_WORDS = 110
_PREMISE_SENTENCES = 4
_SOURCE = r"(?:the )?(?:(?:given|provided) )?(?:passages?|context|text|information)"
# The "s 1 and 2" of "passages 1 and 2".
_PASSAGE_NUMBERS = re.compile(r"(?<=\b[Pp]assage)s? \d(?:(?:,| and|, and) \d)*\b")
_SAYS = r"(?:state|mention|say|note|explain|suggest|highlight|discuss|describe|indicate|recommend)s?"
# "According to the context,", "The passage states that", "However,".
_ATTRIBUTION = re.compile(
    rf"\b(?:based on|according to|as (?:\w+ )?in) (?:the information \w+ in )?{_SOURCE}(?: provided| given)?[,:]?"
    rf"|\({_SOURCE}[^()]{{0,30}}\)|\b{_SOURCE} (?:also )?{_SAYS}\b(?: that)?|^(?:step \d+|passage):"
    r"|^(?:however|therefore|additionally|overall|in summary),"
    r"|\b(?:it['’]s|it is) (?:important to note|worth noting) that",
    re.I,
)
# "I don't know", "The text does not mention it".
_REFUSAL = re.compile(
    r"\b(?:I|we) (?:do not|don['’]t|cannot|can['’]t) (?:know|answer|say|provide|find|have)"
    r"|\b(?:unable|not possible) to (?:answer|provide|determine)|\bno (?:\w+ )?(?:information|mention)\b"
    r"|\b(?:passages?|context|text)\b[^.]{0,30}(?:\bnot|n['’]t) (?:\w+ly )?(?:contain|provide|mention|say|specify)"
    r"|\bnot (?:\w+ly )?(?:mentioned|provided|specified|stated)(?: in|\.)|\bnone of the (?:\w+ )?passages",
    re.I,
)
_COURTESY = re.compile(r"(?:sure|certainly|I hope|let me know|enjoy|I['’]m sorry|I apologi[sz]e)\b", re.I)
_ASIDE = re.compile(r"\*{1,2}[^*]+\*{1,2}")  # a paragraph that is all in italics or bold
_OMISSION = re.compile(r"(?<=\s)…(?=\s)")  # the mark between two parts of an excerpt


def is_refusal(sentence: str) -> bool:
    return bool(_REFUSAL.search(sentence))


def claims(answer: str) -> list[str]:
    """Its sentences, table rows and statements of code, less those that say nothing of the subject."""
    found = [piece for piece in _pieces(_OMISSION.sub("", answer)) if _asserts(piece)]
    return list(dict.fromkeys(claim for claim in map(_plain, found) if terms(claim)))


def _plain(piece: Piece) -> str:
    """Without the likes of "according to passage 2", which no passage could support."""
    return _ATTRIBUTION.sub("", _PASSAGE_NUMBERS.sub("", piece.standalone)).strip()


def _asserts(piece: Piece) -> bool:
    if piece.block.kind in ("code", "table"):
        return True
    is_aside = piece.block.kind == "heading" or (piece.block.kind == "paragraph" and _ASIDE.fullmatch(piece.block.body))
    text = piece.standalone
    return not (is_aside or text.endswith((":", "?")) or is_refusal(text) or _COURTESY.match(text))


@lru_cache(maxsize=64)
def sentences_of(context: str) -> list[str]:
    return [_plain(piece) for piece in _pieces(context) if piece.standalone]


def premise(claim: str, context: str) -> str:
    """Sentences are taken for the claim's words that they add, and given back in the passages' order."""
    sentences = sentences_of(context)
    wanted = set(terms(claim))
    shared = [wanted.intersection(terms(sentence)) for sentence in sentences]
    left = [position for position, words in enumerate(shared) if words]
    chosen: list[int] = []
    while left and len(chosen) < _PREMISE_SENTENCES:
        # A word that an earlier choice has already brought counts for little.
        best = max(left, key=lambda position: len(shared[position] & wanted) + len(shared[position]) / 4)
        left.remove(best)
        if not chosen or sum(len(sentences[position].split()) for position in [*chosen, best]) <= _PREMISE_WORDS:
            chosen.append(best)
            wanted -= shared[best]
    return " ".join(sentences[position] for position in sorted(chosen))


def _pieces(markdown: str) -> tuple[Piece, ...]:
    return pieces_of(Passage("", (), markdown))
