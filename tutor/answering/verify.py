"""Checks a sentence that a model wrote against the passages, before the learner sees it."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from itertools import pairwise, takewhile
from operator import eq

from tutor.answering.evidence import Piece
from tutor.models.encoders import Entailer
from tutor.retrieval.terms import STOP_WORDS, WORD, terms

_PREMISES = 3
_SWAP_SURROUNDINGS = 3
_MIN_ENTAILMENT = 0.9
_MIN_SHARED_TERMS = 0.8
_NUMBER = re.compile(
    r"(?<![\w.])[-−]?\d+(?:[.,]\d+)*(?:e[-−]?\d+)?%?"
    r"|\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|twenty|hundred|thousand|million|half|twice)\b"
)
_IDENTIFIER = re.compile(
    r"\b\w+(?:[._]\w{2,})+|\b\w+(?=\()|\b\w+[A-Z][\w]*(?:-[A-Z]+)*|\b[A-Za-z]+\d\w*|(?<=\s)[B-HJ-Z]\b"
)
_FORMULA = re.compile(r"`([^`]+)`|(\S+\s*[-−+]?[=<>≈]\s*[^\s,;]*[^\s,;.](?:\s[-−+*/·@]\s[^\s,;]*[^\s,;.])*)")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|without|nothing|neither)\b|n['’]t\b")


class Verifier:
    def __init__(self, entailer: Callable[[], Entailer]) -> None:
        """The entailment model is loaded only when a sentence is not a plain copy."""
        self._entailer = entailer

    def support(self, sentence: str, pieces: Sequence[Piece]) -> list[Piece]:
        """The one or two pieces that the sentence follows from, or none."""
        for piece in pieces:
            if _squeezed(sentence) in (_squeezed(piece.text), _squeezed(piece.standalone)):
                return [piece]
        if _swaps_a_word(sentence, " ".join(piece.standalone for piece in pieces)):
            return []
        neighbours = [[a, b] for a, b in pairwise(pieces) if a.passage == b.passage]
        groups = [[piece] for piece in pieces] + neighbours
        premises = [(" ".join(piece.standalone for piece in group), group) for group in groups]
        verdict = self.best_premise(sentence, [text for text, _ in premises])
        return [] if verdict is None else premises[verdict][1]

    def best_premise(self, sentence: str, premises: Sequence[str]) -> int | None:
        """The position of a premise that has the sentence's details and entails it."""
        shared = [_shared_terms(sentence, premise) for premise in premises]
        close = [
            position
            for position in sorted(range(len(premises)), key=lambda position: -shared[position])
            if shared[position] >= _MIN_SHARED_TERMS and _has_details(premises[position], sentence)
        ][:_PREMISES]
        if not close:
            return None
        entails, _ = self._entailer().judge([(premises[position], sentence) for position in close])
        passed = (p for p, chance in zip(close, entails, strict=True) if chance >= _MIN_ENTAILMENT)
        return next((position for position in passed if _keeps_order(sentence, premises[position])), None)


def _has_details(premise: str, sentence: str) -> bool:
    """Entailment models are careless with numbers, names and formulas, so those must match exactly."""
    names = {name.lower() for name in re.findall(r"[\w.-]*\w", premise) + re.findall(r"\w+", premise)}
    return (
        _numbers(sentence) <= _numbers(premise)
        and all(name.lower() in names for name in _IDENTIFIER.findall(sentence))
        and all(_squeezed(code or formula) in _squeezed(premise) for code, formula in _FORMULA.findall(sentence))
        and (not _NEGATION.search(sentence.lower()) or bool(_NEGATION.search(premise.lower())))
    )


def _keeps_order(sentence: str, premise: str) -> bool:
    """Swapping two names or numbers keeps every word and fools the entailment model, yet reverses the claim."""
    remaining = iter(_landmarks(premise))
    return all(mark in remaining for mark in dict.fromkeys(_landmarks(sentence)))


def _swaps_a_word(sentence: str, passage: str) -> bool:
    """Whether one of the passage's words stands where, going by the words around it, the passage has another."""
    claim, text = WORD.findall(sentence.lower()), WORD.findall(passage.lower())

    def surroundings(here: int, there: int) -> int:
        sides = [(claim[:here][::-1], text[:there][::-1]), (claim[here + 1 :], text[there + 1 :])]
        return sum(sum(takewhile(bool, map(eq, ours, theirs))) for ours, theirs in sides)

    for here, word in enumerate(claim):
        if word in text and word not in STOP_WORDS:
            # A word that only moved a step or two ("sigmoid's derivative") has not taken another's place.
            near = [word in text[max(0, there - 2) : there + 3] for there in range(len(text))]
            fits = [(surroundings(here, there), near[there]) for there, other in enumerate(text) if terms(other)]
            fit, is_same_word = max(fits, default=(0, True))
            if fit >= _SWAP_SURROUNDINGS and not is_same_word:
                return True
    return False


def _landmarks(text: str) -> list[str]:
    found = sorted([*_IDENTIFIER.finditer(text), *_NUMBER.finditer(text)], key=lambda match: match.start())
    return [_squeezed(match[0]).replace(",", "") for match in found]


def _numbers(text: str) -> set[str]:
    return {number.replace(",", "").replace("−", "-") for number in _NUMBER.findall(text.lower())}


def _shared_terms(sentence: str, premise: str) -> float:
    own = set(terms(sentence))
    return len(own & set(terms(premise))) / len(own) if own else 0.0


def _squeezed(text: str) -> str:
    """Without spaces, emphasis or a final stop, but with every sign and operator."""
    return re.sub(r"\s|`|\*\*|\.$", "", unicodedata.normalize("NFC", text).lower().replace("−", "-").strip())
