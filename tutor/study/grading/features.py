"""What the models and the word comparisons make of an answer, as named features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from tutor.models.encoders import Embedder
from tutor.models.loader import Models
from tutor.retrieval.scorers import Features
from tutor.study import words as comparing
from tutor.study.cards import QuizCard
from tutor.study.grading import swaps
from tutor.study.grading.cleaning import plain
from tutor.study.grading.near_copies import stand_ins
from tutor.study.grading.numbers import numbers_in
from tutor.study.grading.rules import closest_other_key, unmatched
from tutor.study.words import NEGATION, forms, overlap, words

_IN_ORDER = re.compile(r"\border\b|\bthen\b")
_UNRELATED, _ALIKE = 0.3, 0.8
"""Cosines between two words."""


@dataclass(frozen=True)
class Weighed:
    features: Features
    made: list[float]
    """For each point, from 0 to 1: how surely the answer makes it."""


def weigh(answer: str, card: QuizCard, models: Models) -> Weighed:
    question, key, mistake = plain(card.question), plain(card.key), plain(card.mistake)
    wordings = [[plain(text) for text in (point.text, *point.wordings)] for point in card.points]
    points, everything = [own[0] for own in wordings], " . ".join([key, *map(plain, card.wordings)])
    embedder, judge = models.embedder(), models.entailer().judge

    # Each point is judged in the wording that the answer comes closest to.
    given = [" ".join([question, *(point for point in points if point != own[0])]) for own in wordings]
    shares = [
        [_found(text, answer, known, embedder).mean() for text in own]
        for own, known in zip(wordings, given, strict=True)
    ]
    closest = [own[int(np.argmax(share))] for own, share in zip(wordings, shares, strict=True)]
    found, expected = np.array([max(share) for share in shares]), "; ".join(closest)
    follows_in_context, _ = judge([(f"{question} {answer}", point) for point in points])
    follows_in_context *= 1 - judge([(question, point) for point in points])[0]
    follows, contradicted = judge([(answer, wording) for wording in closest])
    backed, denied = judge([(f"{question} {text}", answer) for text in (key, expected, mistake)])
    made = np.max([found, follows, follows_in_context], axis=0)

    own, *others = embedder.embed([answer, key, expected, mistake, question])
    to_key, to_expected, to_mistake, to_question = (float(own @ other) for other in others)
    familiar = float(_found(answer, f"{everything} {question}", question, embedder).mean())
    said, keys = set(forms(answer)), (key, " ".join(points), expected)
    needed = set(forms(" ".join(points))) - said - set(forms(question))
    changes = {change for text in (key, *points, *closest) for change in stand_ins(answer, text)}
    spelt = {form: word for word, form in words(f"{everything} {answer}")}
    unlike = [
        1 - _vector(spelt.get(old, old), embedder) @ _vector(spelt.get(new, new), embedder)
        for old, new in changes
        if old in needed and new not in forms(" . ".join(map(plain, card.wordings)))
    ]
    replaces = max(unlike, default=0)
    features = {
        "words of the weakest point": found.min(),
        # In an answer that is otherwise in the key's words, a missing word is no mere change of wording.
        "copies, but leaves a word out": familiar**3 * (1 - found.min()),
        "a point is absent": made.min() < 0.5,
        "weakest point": made.min(),
        "points follow, with the question": _log_odds(follows_in_context).min(),
        "points follow": _log_odds(follows).min(),
        "a point is contradicted": _log_odds(contradicted).max(),
        "follows from the key": _log_odds(backed[:2]).mean(),
        "contradicts the key": _log_odds(denied[:2]).mean(),
        "follows from the mistake": _log_odds(backed[2]),
        "closer to the key than the mistake": max(to_key, to_expected) - to_mistake,
        "close to the question": to_question,
        "too short": min(0, np.log((1 + len(_new(answer, question))) / (1 + len(_new(expected, question))))),
        "words of the mistake": comparing.shared_pairs(answer, mistake, f"{everything} {question}"),
        "closer to another key": max(
            0, closest_other_key(answer, card) - max(overlap(said, set(forms(k))) for k in keys)
        ),
        "lacks a number": bool(unmatched(numbers_in(expected), numbers_in(f"{answer} ; {question}"))),
        "has another number": bool(unmatched(numbers_in(answer), numbers_in(f"{everything} ; {question}"))),
        "has an opposite": bool(comparing.opposites(answer, everything) and comparing.opposites(answer, key)),
        "adds a negation": bool(NEGATION.search(answer)) and not NEGATION.search(everything),
        "swaps numbers": all(swaps.swaps_numbers(answer, text) for text in (key, expected)),
        "replaces a word": replaces,
        "replaces a word, and does not follow": replaces * (1 - backed[:2].max()) > 0.3,
        "exchanges two points": familiar**2 * any(swaps.exchanges(answer, texts) for texts in (points, closest)),
        "reorders the key's words": (familiar > 0.9) * min(swaps.reversed_share(answer, text) for text in keys),
        "crosses subjects": min(2, swaps.crossed(answer, [" ".join(own) for own in wordings], question)),
        # A new order means little in new words, and much in the key's own.
        "mixes points": familiar**2 * all(swaps.interleaved(answer, texts) for texts in (points, closest)),
        "wrong order": bool(_IN_ORDER.search(f"{question} {everything}"))
        * min(swaps.reversed_share(answer, k) for k in keys),
    }
    return Weighed({name: float(value) for name, value in features.items()}, made.tolist())


def _new(text: str, question: str) -> list[tuple[str, str]]:
    """Its words that the question does not give away."""
    return [pair for pair in dict.fromkeys(words(text)) if pair[1] not in forms(question)] or words(text)


def _found(text: str, within: str, question: str, embedder: Embedder) -> np.ndarray:
    """For each new word of the text: 1 if `within` has it, and less if it has only a related word."""
    wanted, offered = _new(text, question), words(within)
    if not wanted or not offered:
        return np.zeros(1)
    cosines = (_vectors(wanted, embedder) @ _vectors(offered, embedder).T).max(axis=1)
    related = np.clip((cosines - _UNRELATED) / (_ALIKE - _UNRELATED), 0, 0.9) * [not w[0].isdigit() for w, _ in wanted]
    return np.maximum(related, [form in forms(within) for _, form in wanted])


def _vectors(pairs: Sequence[tuple[str, str]], embedder: Embedder) -> np.ndarray:
    return np.array([_vector(word, embedder) for word, _ in pairs])


@lru_cache(maxsize=5000)
def _vector(word: str, embedder: Embedder) -> np.ndarray:
    return embedder.embed([word])[0]


def _log_odds(chances: np.ndarray) -> np.ndarray:
    chances = np.clip(chances, 0.001, 0.999)
    return np.log(chances / (1 - chances))
