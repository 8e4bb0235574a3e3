"""Tells a list of keywords from a terse answer, and from a list of names that the question asks for."""

import re

from tutor.retrieval.terms import STOP_WORDS
from tutor.study.cards import QuizCard
from tutor.study.notation import plain
from tutor.study.words import forms

# A join is a word of grammar, which says how the others relate. These stop words say nothing of the kind.
_NO_JOINS = {"and", "or", "why", "d", "t", "mean", "show", "explain", "give", "know", "really", "exactly"}
_JOINS = STOP_WORDS - _NO_JOINS | {"not", "no", "cannot", "without", "vs", "per", "via", "become"}
_WEAK_JOINS = {"only", "more", "less", "fewer", "after", "before", "over", "each", "every"}
"""Enough in a short answer only."""
_CODE = re.compile(r"[=+*@<>(\[]")
_ITEM_BREAK = re.compile(r"[,;:→]|(?<!\d)/|\. |\band\b|\bor\b|\bthen\b")
_WANTS_REASONS = re.compile(r"\bwhy\b|\bdiffer|\bcompare", re.I)
_SHORT, _LONG = 5, 6


def is_keyword_list(answer: str, card: QuizCard) -> bool:
    """Words with nothing to say how they relate."""
    names = [word for word in _words(answer) if not word[0].isdigit()]
    is_quoted = answer.lower() in plain(card.key).lower() or card.has_wording(answer)
    if len(names) < 3 or _CODE.search(answer) or is_quoted or _gives_the_names(answer, card):
        return False
    items = [words for item in _ITEM_BREAK.split(answer) if (words := _words(item))]
    if len(items) > 2:
        has_a_clause = any(len(item) > 1 and _is_joined(" ".join(item)) for item in items)
        return len(_words(answer)) < 2 * len(items) and not has_a_clause
    return _is_one_run_of_keywords(answer, items, card)


def _is_one_run_of_keywords(answer: str, items: list[list[str]], card: QuizCard) -> bool:
    """Four or more of the card's words with no join or comma, unless they are one of its own phrases."""
    longest = max(items, key=len, default=[])
    if _is_joined(answer) or len(longest) < 4 or (len(items) == 2 and min(map(len, items)) > 1):
        return False
    said = set(forms(" ".join(longest)))
    phrases = [set(forms(plain(text))) for text in card.wordings if not _is_joined(text)]
    is_one_phrase = len(card.points) == 1 and len(said) <= 4 and any(len(said - phrase) <= 1 for phrase in phrases)
    return _share_in(said, f"{card.question} {card.key}") >= 0.7 and not is_one_phrase


def _gives_the_names(answer: str, card: QuizCard) -> bool:
    """Whether the points' shortest wordings, which come first, are a list of names, and the answer keeps to them."""
    shortest = ", ".join((*point.wordings, point.text)[0] for point in card.points)
    shortest = re.sub(r"\b(an?|the)\b", "", shortest)
    items = [item for item in _ITEM_BREAK.split(shortest) if item.strip()]
    is_list = len(items) >= 3 and len(_words(shortest)) <= 2.2 * len(items) and not _is_joined(shortest)
    keeps_to_them = _share_in(set(forms(answer)), " ".join(card.wordings)) >= 0.6
    return is_list and keeps_to_them and not _WANTS_REASONS.search(card.question)


def _is_joined(text: str) -> bool:
    words = _words(text)
    joins = _JOINS | _WEAK_JOINS if len(words) <= _SHORT else _JOINS
    if len(words) > _LONG:
        words = words[1:-1]  # a word at either end joins none of the many between
    return any(word in joins or word.endswith(("n't", "'s", "'re")) for word in words)


def _words(text: str) -> list[str]:
    return [word for word in re.findall(r"[\w.'-]*\w", text.lower()) if word != "and"]


def _share_in(said: set[str], text: str) -> float:
    return len(said & set(forms(plain(text)))) / (len(said) or 1)
