"""Makes a typed answer ready for grading: without chatter, typos or shorthand."""

import re
from functools import cache
from itertools import takewhile

from tutor.ingest.book import load_book
from tutor.retrieval.spelling import Speller
from tutor.study.cards import book_cards
from tutor.study.notation import plain

_UNSURE = (
    r"(?:i(?:'?m| am)? )?(?:really |honestly |just )?(?:not (?:\w+ |100% )?(?:sure|certain)|unsure|dunno|idk|"
    r"(?:do ?n[o']?t|can ?n?[o']?t) (?:really |quite )?(?:know|remember|recall)|(?:have )?no (?:idea|clue)|"
    r"have ?n[o']?t (?:read|learn[te]d?)|"
    r"(?:have )?forg[eo]t(?:ten)?(?= it\b| this| that| the (?:rest|other)|\W*$)|give up)"
)
GIVES_UP = re.compile(rf"(?<!you )(?<!it )\b{_UNSURE}\b|^\W*(pass|skip|beats me)\W*$", re.I)
# Doubt beside an attempt is only a hedge.
_HEDGE = re.compile(
    rf"\b{_UNSURE}\W+(?:but|maybe|perhaps)\b|\bnot (?:\w+ |100% )?sure[,.:]|(?<=\w)[,.(]* (?:but |though )?"
    r"(?:i'?m )?not (?:\w+ |100% )?sure(?: though| tho)?\W*$|\b(?:i (?:could|might|may) be wrong|don'?t quote me)\b",
    re.I,
)
# Words that say nothing about the subject.
_CHATTER = re.compile(
    r"\b(?:i (?:think|believe|guess|reckon|suppose|remember|recall)(?: that)?|i(?:'d| would) say|"
    r"(?:i'?m )?(?:pretty|fairly|quite) (?:sure|certain)(?: that)?|if i (?:remember|recall)(?: right| correctly)?|"
    r"if i'?m not (?:wrong|mistaken)|from (?:what i remember|memory)|(?:my|the) (?:answer|guess) is|"
    r"let me (?:think|see)|or something(?: like that)?|"
    r"i know this(?: one)?|the book says|off the top of my head|hope that'?s right|is that right|"
    r"iirc|afaik|imo|tbh|lol|haha|u+m+|u+h+|h+m+|erm|o+h+|ah|ok|okay|yeah|yep|basically|honestly|maybe|probably|thanks)\b"
    r"|^\W*(?:(?:so|well|right|easy|but)\b[,!]|so\b(?= ?,))|\b(?:right|no)\?+\s*$|\s[:;]-?[)D](?!\S)",
    re.I,
)
_STACKED_PUNCTUATION = re.compile(r"(?:\s*[,.!?])*([,.!?])(?=\s|$)")
_PART = re.compile(r"(?<=[,;.!?]) | (?=but\b)")


def tidy(answer: str) -> str:
    """Without hedges and chatter, or the punctuation that they leave behind."""
    text = _STACKED_PUNCTUATION.sub(r"\1", _CHATTER.sub(" ", _HEDGE.sub(" ", plain(answer))))
    return " ".join(text.split()).lstrip(",.!?:; ").rstrip(",!?:; ")


def attempt_in(answer: str) -> str:
    """What comes before the learner gives up, as in "it saves memory, can't remember the rest"."""
    return " ".join(takewhile(lambda part: not GIVES_UP.search(part), _PART.split(answer))).rstrip(",; ")


def without_typos(answer: str) -> str:
    return _speller().correct(answer)


@cache
def _speller() -> Speller:
    texts = [passage.text for passage in load_book().passages]
    texts += [text for card in book_cards().values() for text in (card.key, *card.wordings)]
    plurals = [f"{name}s" for name in set(re.findall(r"\b[A-Z]{2,}\b", " ".join(texts)))]  # "rnns" is not "runs"
    return Speller(["idk dunno", *texts, *plurals])
