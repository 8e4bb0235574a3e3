"""Finds the small change in an answer that is otherwise a copy of the key. One word can reverse a claim."""

from difflib import SequenceMatcher
from itertools import product

from tutor.study.words import clauses, forms, opposite

_NEAR_COPY = 0.6
_SURROUNDINGS = 3
_NEGATIONS = {("not",), ("no",), ("never",)}
Change = tuple[tuple[str, ...], tuple[str, ...]]
"""Some words of the key, and those that the answer has instead."""


def stand_ins(answer: str, key: str) -> set[tuple[str, str]]:
    """Pairs of a key's word and the answer's word that stands in its place, going by the words around them."""
    said, wanted = forms(answer), forms(key)
    ends = {clause[-1] for clause in clauses(key)}

    def matching(here: int, there: int, step: int) -> int:
        """How many neighbours on one side are the same in both."""
        for count in range(_SURROUNDINGS):
            here, there = here + step, there + step
            if not (0 <= here < len(said) and 0 <= there < len(wanted) and said[here] == wanted[there]):
                return count
        return _SURROUNDINGS

    def fits(here: int, there: int) -> bool:
        both_end = here >= len(said) - 2 and wanted[there] in ends
        return matching(here, there, -1) + matching(here, there, 1) + both_end >= _SURROUNDINGS

    places = product(range(len(said)), range(len(wanted)))
    return {(wanted[there], said[here]) for here, there in places if said[here] != wanted[there] and fits(here, there)}


def negates(answer: str, keys: list[str]) -> bool:
    """Whether the copy adds or drops a "not"."""
    added_or_dropped = [old or new for key in keys for old, new in _changes(answer, key) if not (old and new)]
    return bool(_NEGATIONS & set(added_or_dropped)) and _negations(answer) not in map(_negations, keys)


def reverses(answer: str, key: str) -> bool:
    """Whether the copy has another number or an opposite, or exchanges two words."""
    same_length = [(old, new) for old, new in _changes(answer, key) if len(old) == len(new)]
    pairs = {pair for old, new in same_length for pair in zip(old, new, strict=True)}
    reordered = _only_reorders(answer, key)
    return any(
        (old[0].isdigit() and new[0].isdigit()) or opposite(old) == new or (new, old) in pairs
        for old, new in pairs
        if not (reordered and new in forms(key) and old in forms(answer))
    )


def _changes(answer: str, key: str) -> list[Change]:
    """None unless the answer is nearly a copy."""
    said, wanted = forms(answer), forms(key)
    matcher = SequenceMatcher(None, wanted, said, autojunk=False)
    changes = [(wanted[a:b], said[c:d]) for tag, a, b, c, d in matcher.get_opcodes() if tag != "equal"]
    return changes if matcher.ratio() >= _NEAR_COPY else []


def _negations(text: str) -> int:
    return sum((form,) in _NEGATIONS for form in forms(text))


def _only_reorders(answer: str, key: str) -> bool:
    """Whole clauses or list items may change places, if the words inside each keep their order."""

    def is_within(clause: tuple[str, ...], other: tuple[str, ...]) -> bool:
        remaining = iter(other)
        return all(form in remaining for form in clause if form in forms(key))

    return all(any(is_within(clause, other) for other in clauses(key)) for clause in clauses(answer))
